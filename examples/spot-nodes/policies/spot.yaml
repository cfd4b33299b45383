apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: batch-on-spot
spec:
  use: node-requirements
  match: { namespaces: [batch] }
  params:
    labels: { karpenter.sh/capacity-type: spot }
    requirements:
      - { key: topology.kubernetes.io/zone, operator: In, values: [eu-1a, eu-1b] }
    preferences:
      - { weight: 20, key: kubernetes.io/arch, operator: In, values: [arm64] }
