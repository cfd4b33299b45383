# Tekton's controller makes whatever pod a run describes, so it gets no grant, and one would not count.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tekton-on-build-nodes
  namespace: ci
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tolerate-build-nodes }
subjects:
  # The runs' service account, asked when the controller creates their TaskRuns and pods.
  - { kind: ServiceAccount, name: pipeline, namespace: ci }
  # An EventListener's, which creates the runs.
  - { kind: ServiceAccount, name: triggers, namespace: ci }
