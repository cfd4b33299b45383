# Builds run on their own nodes. They may ask for a faster disk there, and for nothing else.
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: builds
spec:
  use: build-isolation
  params:
    buildNamespaces: [ci]
    pools:
      - name: builds
        taint: { key: example.com/dedicated, value: builds, effect: NoSchedule }
        nodeSelector: { example.com/pool: builds }
        refinable: [example.com/disk]
