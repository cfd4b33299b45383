apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: kapp-ownership
spec:
  use: ownership-annotations
  match: { kinds: [PipelineRun.tekton.dev, TaskRun.tekton.dev] }
