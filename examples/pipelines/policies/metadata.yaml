apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: pipeline-pods
spec:
  use: pod-metadata
  params:
    group: data.example.com
    version: v1
    kind: Pipeline
    path: $.spec.metadata
    podLabel: data.example.com/pipeline
---
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: pipeline-edits
spec:
  use: metadata-edits
  match: { kinds: [Pipeline.data.example.com] }
  params:
    users: [system:serviceaccount:data:pipeline-operator]
