apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: builds }
spec:
  policies: [policies]
  context: [context]
  cases:
    - name: a build is placed on its pool, and keeps its choice of disk
      user: dana
      object: manifests/image-build.yaml
      expect:
        allowed: true
        values:
          $.spec.template.spec.nodeSelector: [{ example.com/disk: nvme, example.com/pool: builds }]
    - name: the pool is closed to those without the grant
      user: guest
      object: manifests/image-build.yaml
      expect: { allowed: false, policy: tolerations, message: example.com/dedicated=builds }
    - name: the grant for the build nodes does not open the payment nodes
      user: dana
      object: manifests/sales-report.yaml
      expect: { allowed: false, policy: tolerations, message: example.com/dedicated=payments }
