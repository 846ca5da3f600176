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

  - name: Anomalies are judged against the number of events, over all instances
    interval: 1m
    input_series:
      - {series: 'trellis_alerts_total{model="troubled", kind="anomaly", instance="a"}', values: 0+1x20}
      - {series: 'trellis_alerts_total{model="troubled", kind="anomaly", instance="b"}', values: 0+1x20}
      - {series: 'trellis_steps_total{model="troubled", instance="a"}', values: 0+1000x20}
      - {series: 'trellis_alerts_total{model="large", kind="anomaly", instance="a"}', values: 0+20x20}
      - {series: 'trellis_alerts_total{model="large", kind="silent", instance="a"}', values: 0+500x20}
      - {series: 'trellis_steps_total{model="large", instance="a"}', values: 0+100000x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: TrellisManyAnomalies
        exp_alerts:
          - exp_labels: {severity: warning, model: troubled}
            exp_annotations: {summary: "troubled has more anomalies than chance explains; `trellis tail alerts` names the keys"}

  - name: Silent and failing keys are summed over instances, and a short spell is passed over
    interval: 1m
    input_series:
      - {series: 'trellis_keys_silent{model="pumps", instance="a"}', values: 1x10}
      - {series: 'trellis_keys_silent{model="pumps", instance="b"}', values: 2x10}
      - {series: 'trellis_sequences_open{model="pumps", instance="a"}', values: 100x10}
      - {series: 'trellis_keys_silent{model="cut-off", instance="a"}', values: 9x10}
      - {series: 'trellis_sequences_open{model="cut-off", instance="a"}', values: 10x10}
      - {series: 'trellis_keys_silent{model="brief", instance="a"}', values: 0x8 1 1}
      - {series: 'trellis_keys_announced{model="pumps", state="failing", instance="a"}', values: 2x10}
      - {series: 'trellis_keys_announced{model="pumps", state="running", instance="a"}', values: 98x10}
    alert_rule_test:
      - eval_time: 10m
        alertname: TrellisKeysSilent
        exp_alerts:
          - exp_labels: {severity: info, model: pumps}
            exp_annotations: {summary: "pumps has silent keys: 3; the dashboard lists them"}
          - exp_labels: {severity: info, model: cut-off}
            exp_annotations: {summary: "cut-off has silent keys: 9; the dashboard lists them"}
      - eval_time: 10m
        alertname: TrellisMostKeysSilent
        exp_alerts:
          - exp_labels: {severity: warning, model: cut-off}
            exp_annotations: {summary: Most keys of cut-off are silent; check what writes their events}
      - eval_time: 10m
        alertname: TrellisKeysFailing
        exp_alerts:
          - exp_labels: {severity: warning, model: pumps, state: failing}
            exp_annotations: {summary: "pumps has failing keys: 2; the dashboard lists them"}
