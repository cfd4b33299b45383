apiVersion: data.example.com/v1
kind: Pipeline
metadata:
  name: edges
  namespace: data
spec:
  metadata:
    labels: { team: vision }
    annotations: { example.com/cost-centre: '42' }
