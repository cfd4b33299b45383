# Denied. It has the label of the Exception, but is not in its namespace.
apiVersion: v1
kind: Pod
metadata:
  name: packet-capture
  namespace: shop
  labels: { app: node-metrics }
spec:
  hostNetwork: true
  securityContext:
    runAsNonRoot: true
    seccompProfile: { type: RuntimeDefault }
  containers:
    - name: tcpdump
      image: registry.example.com/tcpdump:4.99
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop: [ALL]
          add: [NET_ADMIN, NET_RAW]
      volumeMounts: [{ name: captures, mountPath: /captures }]
  volumes:
    - name: captures
      hostPath: { path: /var/tmp }
