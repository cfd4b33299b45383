# Adds a sidecar, and the volume that it shares, to the pods that ask for it.
apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: log-shipper
spec:
  match:
    kinds: [Pod]
    selector:
      matchLabels: { example.com/ship-logs: 'true' }
  rules:
    - name: sidecar
      mutate:
        append:
          spec:
            containers:
              - name: log-shipper
                image: registry.example.com/log-shipper:2.1.0
                resources:
                  limits: { memory: 64Mi }
            volumes:
              - { name: logs, emptyDir: {} }
    - name: mount
      forEach: $.spec.containers[*]
      mutate:
        target: item
        append:
          volumeMounts:
            - { name: logs, mountPath: /var/log/app }
