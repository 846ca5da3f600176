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
  # These are about the keys, not about Trellis. No metric names a key, so each says where to find them.
  - name: trellis-keys
    rules:
      - alert: TrellisManyAnomalies
        # A model that fits raises under one in 5,000 events, so a large fleet always has a few.
        expr: >
          sum by (model) (increase(trellis_alerts_total{kind="anomaly"}[15m]))
          > 5 + sum by (model) (increase(trellis_steps_total[15m])) / 1000
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.model }} has more anomalies than chance explains; `trellis tail alerts` names the keys"}
      - alert: TrellisKeysSilent
        expr: sum by (model) (trellis_keys_silent) > 0
        for: 5m
        labels: {severity: info}
        annotations: {summary: "{{ $labels.model }} has silent keys: {{ $value }}; the dashboard lists them"}
      - alert: TrellisMostKeysSilent
        expr: sum by (model) (trellis_keys_silent) > sum by (model) (trellis_sequences_open) / 2
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "Most keys of {{ $labels.model }} are silent; check what writes their events"}
      - alert: TrellisKeysFailing
        # Name your own models' bad states here.
        expr: sum by (model, state) (trellis_keys_announced{state="failing"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.model }} has {{ $labels.state }} keys: {{ $value }}; the dashboard lists them"}
