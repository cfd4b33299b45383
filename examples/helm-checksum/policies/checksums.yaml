apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: checksums
spec:
  use: config-checksum
