# A run as kapp deploys it.
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata:
  name: release-41
  namespace: ci
  labels:
    kapp.k14s.io/app: '1700000041'
  annotations:
    kapp.k14s.io/identity: v1;ci/tekton.dev/PipelineRun/release-41;tekton.dev/v1
spec:
  pipelineRef: { name: release }
