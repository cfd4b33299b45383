apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-metrics
  namespace: monitoring
spec:
  selector:
    matchLabels: { app: node-metrics }
  template:
    metadata:
      labels: { app: node-metrics }
    spec:
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: exporter
          image: registry.example.com/node-metrics:1.8
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: sys, mountPath: /host/sys, readOnly: true }]
      volumes:
        - name: sys
          hostPath: { path: /sys }
