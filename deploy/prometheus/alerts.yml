groups:
  - name: trellis
    rules:
      - alert: TrellisDown
        # A target is Trellis by its job, by its pod's label, or by the metrics that it has had.
        expr: >
          up == 0 and on (job, instance)
          (up{job="trellis"} or up{app_kubernetes_io_name="trellis"} or last_over_time(trellis_ready[1d]))
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer"}
      - alert: TrellisAbsent
        # Kubernetes removes the target with the pod, so no `up` is left to be 0.
        expr: absent(trellis_ready)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No instance of Trellis is being scraped"}
      - alert: TrellisNotReady
        expr: trellis_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} is not processing; /ready says why"}
      - alert: TrellisFallingBehind
        expr: max by (topic) (trellis_consumer_lag) > 100000 and max by (topic) (deriv(trellis_consumer_lag[5m])) >= 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The lag on {{ $labels.topic }} is large and not shrinking"}
      - alert: TrellisRejecting
        expr: sum(rate(trellis_rejected_total[5m])) > 0.01 * sum(rate(trellis_events_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "Over 1% of the input is rejected; `trellis tail rejected` shows why"}
      - alert: TrellisThreadsFailing
        expr: delta(kafka_streams_threads_failed[15m]) > 2
        labels: {severity: warning}
        annotations: {summary: "Stream threads on {{ $labels.instance }} keep being replaced"}
      - alert: TrellisClassifierBelowBaseline
        expr: >
          avg by (model) (trellis_classifier_accuracy{predictor="model"}) < avg by (model) (trellis_classifier_accuracy{predictor="majority"})
          and sum by (model) (trellis_classifier_judged) > 1000
        for: 1h
        labels: {severity: info}
        annotations: {summary: "{{ $labels.model }} is less accurate than always naming the most frequent class"}
