# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: Only Trellis's targets are reported, whatever their job is called
    interval: 1m
    input_series:
      - {series: 'up{job="trellis", instance="compose"}', values: 0x10}
      - {series: 'up{job="pods", instance="labelled", app_kubernetes_io_name="trellis"}', values: 0x10}
      - {series: 'up{job="pods", instance="seen"}', values: 1 0x9}
      - {series: 'trellis_ready{job="pods", instance="seen"}', values: 1 stale}
      - {series: 'up{job="pods", instance="another-program"}', values: 0x10}
      - {series: 'up{job="pods", instance="healthy"}', values: 1x10}
      - {series: 'trellis_ready{job="pods", instance="healthy"}', values: 1x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: TrellisAbsent, exp_alerts: []}
      - eval_time: 10m
        alertname: TrellisDown
        exp_alerts:
          - exp_labels: {severity: critical, job: trellis, instance: compose}
            exp_annotations: {summary: compose does not answer}
          - exp_labels: {severity: critical, job: pods, instance: labelled, app_kubernetes_io_name: trellis}
            exp_annotations: {summary: labelled does not answer}
          - exp_labels: {severity: critical, job: pods, instance: seen}
            exp_annotations: {summary: seen does not answer}

  - name: Pods that are gone are reported
    interval: 1m
    input_series:
      - {series: 'trellis_ready{job="pods", instance="gone"}', values: 1 stale}
    alert_rule_test:
      - eval_time: 10m
        alertname: TrellisAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No instance of Trellis is being scraped}
