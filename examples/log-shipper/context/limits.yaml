apiVersion: v1
kind: LimitRange
metadata:
  name: defaults
  namespace: batch
spec:
  limits:
    - type: Container
      defaultRequest: { memory: 128Mi }
