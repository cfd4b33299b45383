apiVersion: batch/v1
kind: Job
metadata:
  name: transcode
  namespace: batch
spec:
  template:
    spec:
      restartPolicy: Never
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: example.com/gpu, operator: Exists }
              - matchExpressions:
                  - { key: example.com/cores, operator: Gt, values: ['15'] }
      containers:
        - name: ffmpeg
          image: registry.example.com/transcode:3.2
