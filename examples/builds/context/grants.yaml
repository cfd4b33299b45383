# Dana may use the build nodes from the namespace ci. Nobody has given her the payment nodes.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tolerate-build-nodes
rules:
  - apiGroups: [tollgate.dev]
    resources: [tolerations]
    verbs: [create]
    resourceNames: [example.com/dedicated=builds]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tolerate-build-nodes
  namespace: ci
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: tolerate-build-nodes
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: dana
