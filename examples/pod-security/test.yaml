apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: pod-security }
spec:
  policies: [policies]
  cases:
    - name: the exporter may read its node
      object: manifests/node-metrics.yaml
      expect: { allowed: true, matched: true }
    - name: its label earns nothing in another namespace
      object: manifests/packet-capture.yaml
      expect: { allowed: false, rule: hostPathVolumes }
    - name: each capability is named
      object: manifests/packet-capture.yaml
      expect: { allowed: false, message: 'container tcpdump must not have NET_ADMIN, NET_RAW' }
