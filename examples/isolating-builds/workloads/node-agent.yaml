apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
  namespace: monitoring
spec:
  selector:
    matchLabels: { app: node-agent }
  template:
    metadata:
      labels: { app: node-agent }
    spec:
      serviceAccountName: node-agent
      tolerations:
        - operator: Exists
      containers:
        - { name: agent, image: registry.example.com/node-agent:2.1 }
