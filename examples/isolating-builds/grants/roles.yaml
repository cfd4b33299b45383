# A role for each taint. The bindings beside this file say who holds it, and in which namespace.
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
# With no resourceNames, a rule gives every name. That includes `*`, which `{operator: Exists}` needs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: tolerate-every-taint
rules:
  - apiGroups: [tollgate.dev]
    resources: [tolerations]
    verbs: [create]
