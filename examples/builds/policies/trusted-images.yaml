apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: trusted-images
spec:
  action: Warn
  match: { kinds: [Pod] }
  params: { registries: [registry.example.com/] }
  rules:
    - name: registry
      forEach: containers
      validate: params.registries.exists(r, item.image.startsWith(r))
      message: 'container {{ item.name }} pulls {{ item.image }}, which is not from a trusted registry'
