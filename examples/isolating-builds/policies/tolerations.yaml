# Nobody tolerates a taint without a grant for it.
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: tolerations
spec:
  use: toleration-rbac
  action: Deny
