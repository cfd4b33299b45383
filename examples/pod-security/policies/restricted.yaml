apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: restricted
spec:
  use: pod-security
  params: { level: restricted }
---
# One check, lifted for one workload and its pods. The other seventeen still hold for it.
apiVersion: tollgate.dev/v1
kind: Exception
metadata:
  name: node-metrics
spec:
  policy: restricted
  rules: [hostPathVolumes]
  match:
    namespaces: [monitoring]
    selector: { matchLabels: { app: node-metrics } }
  reason: It reads the node's /sys.
