# Agents run on every node. The grant is for whoever writes the DaemonSet: its controller is not asked.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: agents-on-every-node
  namespace: monitoring
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: tolerate-every-taint }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform }
  # Asked when Argo CD or Flux writes it.
  - { kind: ServiceAccount, name: node-agent, namespace: monitoring }
