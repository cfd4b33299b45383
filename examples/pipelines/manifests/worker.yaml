# A pod as the pipeline's operator makes it.
apiVersion: v1
kind: Pod
metadata:
  name: edges-worker
  namespace: data
  labels:
    data.example.com/pipeline: edges
spec:
  containers:
    - name: worker
      image: registry.example.com/edges:2.1
