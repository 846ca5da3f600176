apiVersion: 1
providers:
  - {name: trellis, type: file, options: {path: /etc/grafana/provisioning/dashboards}}
