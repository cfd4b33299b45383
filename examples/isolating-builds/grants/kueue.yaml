# Kueue edits a Job's template when it admits the Job, and whoever edits a template needs all its grants.
# Bind it only in the namespaces that may use the pool.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kueue-on-build-nodes
  namespace: ci
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tolerate-build-nodes }
subjects:
  - { kind: ServiceAccount, name: kueue-controller-manager, namespace: kueue-system }
