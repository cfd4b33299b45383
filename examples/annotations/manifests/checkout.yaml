apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  selector:
    matchLabels: { app: checkout }
  template:
    metadata:
      labels: { app: checkout }
      annotations:
        prometheus.io/port: metrics # becomes 9102
        prometheus.io/schema: https # draws a warning
    spec:
      containers:
        - name: checkout
          image: registry.example.com/checkout:5.0
          ports: [{ name: metrics, containerPort: 9102 }]
