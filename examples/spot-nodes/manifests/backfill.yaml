# Denied, where it would otherwise stay Pending for ever.
apiVersion: batch/v1
kind: Job
metadata:
  name: backfill
  namespace: batch
spec:
  template:
    spec:
      restartPolicy: Never
      nodeSelector:
        karpenter.sh/capacity-type: on-demand
      containers:
        - name: backfill
          image: registry.example.com/backfill:1.0
