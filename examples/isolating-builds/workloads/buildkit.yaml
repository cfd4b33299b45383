apiVersion: apps/v1
kind: Deployment
metadata:
  name: buildkit
  namespace: ci
spec:
  selector:
    matchLabels: { app: buildkit }
  template:
    metadata:
      labels: { app: buildkit }
    spec:
      serviceAccountName: buildkit
      containers:
        - { name: buildkit, image: registry.example.com/buildkit:0.20 }
