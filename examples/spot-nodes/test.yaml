apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: spot-nodes }
spec:
  policies: [policies]
  cases:
    - name: both of a job's alternatives are confined to spot nodes
      object: manifests/transcode.yaml
      expect:
        allowed: true
        values:
          $..nodeSelectorTerms[*].matchExpressions[?(@.key=='karpenter.sh/capacity-type')].values: [[spot], [spot]]
    - name: a job that insists on other nodes is told why
      object: manifests/backfill.yaml
      expect: { allowed: false, message: 'In [on-demand] conflicts with karpenter.sh/capacity-type In [spot]' }
