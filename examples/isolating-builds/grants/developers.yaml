# People who start builds by hand.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: developers-on-build-nodes
  namespace: ci
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tolerate-build-nodes }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: developers }
