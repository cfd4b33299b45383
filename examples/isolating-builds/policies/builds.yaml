# Every pod in the namespace ci is a build, and so is a Tekton run anywhere.
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: builds
spec:
  use: build-isolation
  action: Deny
  params:
    buildNamespaces: [ci]
    pools:
      - name: builds
        taint: { key: example.com/dedicated, value: builds, effect: NoSchedule }
        nodeSelector: { example.com/pool: builds }
        refinable: [example.com/disk]
    # What Kueue's ResourceFlavors add to a Job.
    allowedLabels: [example.com/flavor]
