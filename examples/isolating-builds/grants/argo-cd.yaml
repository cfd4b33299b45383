# Argo CD applies whatever is in Git, so its own rights do not count. The pod's service account is asked.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argo-cd-on-build-nodes
  namespace: ci
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tolerate-build-nodes }
subjects:
  - { kind: ServiceAccount, name: buildkit, namespace: ci }
