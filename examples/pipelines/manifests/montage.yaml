# Denied: a pipeline does not choose its pods' namespace.
apiVersion: data.example.com/v1
kind: Pipeline
metadata:
  name: montage
  namespace: data
spec:
  metadata:
    namespace: payments
    labels: { team: vision }
