apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: pod-metadata }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: pipelines }
      spec:
        use: pod-metadata
        params: { group: data.example.com, version: v1, kind: Pipeline, path: $.spec.metadata, podLabel: pipeline }
  context:
    - &edges
      apiVersion: data.example.com/v1
      kind: Pipeline
      metadata: { name: edges, namespace: data }
      spec:
        metadata:
          labels: { team: vision, pipeline: other, kapp.k14s.io/app: '1' }
          annotations:
            Example.com/Owner: 'Data & ~friends'
            kapp.k14s.io/identity: v1;data/data.example.com/Pipeline/edges;data.example.com/v1
            argocd.argoproj.io/tracking-id: edges
            kubectl.kubernetes.io/last-applied-configuration: '{}'
    - <<: *edges
      metadata: { name: older, namespace: data }
      spec: { metadata: { name: x, labels: { good: 'yes', bad: two words, count: 3, none: null }, annotations: [a] } }
    - { <<: *edges, metadata: { name: bare, namespace: data }, spec: { metadata: null } }
  cases:
    # The resource
    - { name: labels and annotations are accepted, object: *edges, expect: { allowed: true, patched: false } }
    - { name: the block is optional, object: { <<: *edges, spec: {} }, expect: { allowed: true } }
    - name: a null is an absent field, as Go clients write them
      object: { <<: *edges, spec: { metadata: { creationTimestamp: null, labels: null, annotations: null } } }
      expect: { allowed: true }
    - name: other fields are denied by name
      object: &named { <<: *edges, spec: { metadata: { finalizers: [], namespace: other } } }
      expect:
        allowed: false
        rule: fields
        message: 'may not have finalizers, namespace: only labels and annotations are editable'
    - name: another version of the API is no way round
      object: { <<: *named, apiVersion: data.example.com/v1beta1 }
      expect: { allowed: false, rule: fields }
    - name: nor is an update
      oldObject: *edges
      object: *named
      expect: { allowed: false, rule: fields }
    - name: a kind of that name in another group is not judged
      object: { <<: *named, apiVersion: tekton.dev/v1 }
      expect: { allowed: true, matched: false }
    - name: an older resource can still lose its finalizer (kyverno/kyverno#8815)
      oldObject: { <<: *named, metadata: { name: edges, namespace: data, finalizers: [example.com/hold] } }
      object: *named
      expect: { allowed: true, warnings: [only labels and annotations] }
    - {
        name: a block that is text,
        object: { <<: *edges, spec: { metadata: a } },
        expect: &shape { allowed: false, rule: shape },
      }
    - { name: labels that are a list, object: { <<: *edges, spec: { metadata: { labels: [a] } } }, expect: *shape }
    - name: a label's key
      object: { <<: *edges, spec: { metadata: { labels: { a/b/c: x } } } }
      expect: { allowed: false, rule: labels, message: the label a/b/c }
    - name: a label's value, and each bad label is named
      object: { <<: *edges, spec: { metadata: { labels: { a: two words, b: -x } } } }
      expect: { allowed: false, rule: labels, message: the label b }
    - name: a label that is a number
      object: { <<: *edges, spec: { metadata: { labels: { count: 3 } } } }
      expect: { allowed: false, rule: labels, message: 'the label count: the value must be a string' }
    - name: an annotation's key
      object: { <<: *edges, spec: { metadata: { annotations: { two words: x } } } }
      expect: { allowed: false, rule: annotations, message: the annotation two words }
    - name: an annotation that is not text
      object: { <<: *edges, spec: { metadata: { annotations: { enabled: true } } } }
      expect: { allowed: false, rule: annotations, message: the value must be a string }

    # Its pods
    - name: a new pod gets all but ownership keys, and its own keys win (open-policy-agent/library#25)
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata: { generateName: edges-, namespace: data, labels: &labels { pipeline: edges } }
        spec: &spec { containers: [{ name: c, image: 'busybox:1.36' }] }
      expect:
        allowed: true
        values:
          $.metadata.labels: [{ pipeline: edges, team: vision }]
          $.metadata.annotations: [{ Example.com/Owner: 'Data & ~friends' }]
    - name: an empty value is the pod's own too
      object:
        <<: *pod
        metadata:
          { name: p, namespace: data, labels: { <<: *labels, team: '' }, annotations: { Example.com/Owner: me } }
      expect: &untouched { allowed: true, patched: false }
    - name: what was stored before the policy, and no pod could carry, is passed over
      object: { <<: *pod, metadata: { name: p, namespace: data, labels: { pipeline: older } } }
      expect:
        allowed: true
        values: { $.metadata.labels: [{ pipeline: older, good: 'yes' }], $.metadata.annotations: [] }
    - name: a resource without a block
      object: { <<: *pod, metadata: { name: p, namespace: data, labels: { pipeline: bare } } }
      expect: *untouched
    - name: a resource in another namespace is not the pod's
      object: { <<: *pod, metadata: { name: p, namespace: web, labels: *labels } }
      expect: *untouched
    - name: a pod with an empty label
      object: { <<: *pod, metadata: { name: p, namespace: data, labels: { pipeline: '' } } }
      expect: *untouched
    - { name: a pod with no labels, object: { <<: *pod, metadata: { name: p, namespace: data } }, expect: *untouched }
    - name: a pod that exists is left alone
      oldObject: &running { <<: *pod, metadata: { name: p, namespace: data, labels: *labels } }
      object: *running
      expect: *untouched
    - name: a template is left alone, so that later pods get later values
      object:
        apiVersion: v1
        kind: ReplicationController
        metadata: { name: edges, namespace: data }
        spec: { template: { metadata: { labels: *labels }, spec: *spec } }
      expect: *untouched
