# Allowed, with the sidecar: the API server copies a limit to the request.
apiVersion: v1
kind: Pod
metadata:
  name: api
  namespace: shop
  labels: { example.com/ship-logs: 'true' }
spec:
  containers:
    - name: api
      image: registry.example.com/api:1.4.2
      resources:
        limits: { cpu: 0.5, memory: 1024Mi }
---
# Allowed, with the sidecar: the namespace's LimitRange supplies the request.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: invoices
  namespace: batch
spec:
  schedule: 0 2 * * *
  jobTemplate:
    spec:
      template:
        metadata:
          labels: { example.com/ship-logs: 'true' }
        spec:
          restartPolicy: OnFailure
          containers:
            - name: invoices
              image: registry.example.com/invoices:3.0.1
---
# Denied: a cluster would accept the Deployment, and then refuse each of its pods.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
spec:
  selector:
    matchLabels: { app: search }
  template:
    metadata:
      labels: { app: search }
    spec:
      containers:
        - name: search
          image: registry.example.com/search:0.9.0
