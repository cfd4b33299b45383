apiVersion: tekton.dev/v1
kind: PipelineRun
metadata:
  name: storefront-1
  namespace: ci
spec:
  pipelineRef: { name: storefront }
  taskRunTemplate:
    serviceAccountName: pipeline
