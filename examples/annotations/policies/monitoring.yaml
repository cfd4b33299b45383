apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: monitor-by-default
spec:
  use: default-annotations
  match: { namespaces: [shop] }
  params:
    pod: { prometheus.io/scrape: true }
    service: { prometheus.io/probe: true }
---
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: prometheus
spec:
  use: prometheus-annotations
