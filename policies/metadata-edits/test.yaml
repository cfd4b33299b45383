apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: metadata-edits }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: metadata-edits }
      spec:
        use: metadata-edits
        match: { kinds: [Pipeline.data.example.com, ClusterRole] }
        params: { users: [operator], groups: [platform-*], keys: [team, example.com/*] }
  cases:
    - name: a creation is not judged
      object: &old
        apiVersion: data.example.com/v1
        kind: Pipeline
        metadata: &meta
          name: edges
          namespace: data
          labels: { team: vision, tier: gold }
          annotations: { note: a }
          finalizers: [example.com/a, example.com/b]
          ownerReferences: [{ apiVersion: v1, kind: ConfigMap, name: parent, uid: '1' }]
      expect: &unmatched { allowed: true, matched: false }
    - { name: nor is a deletion, operation: DELETE, oldObject: *old, expect: *unmatched }
    - name: the listed keys may be added, changed and removed
      oldObject: *old
      object: { <<: *old, metadata: { <<: *meta, labels: { tier: gold }, annotations: { note: a, example.com/x: b } } }
      expect: &allowed { allowed: true, matched: true, warnings: [] }
    - name: the spec is not this policy's business, nor is kubectl's record of it
      oldObject: *old
      object:
        <<: *old
        metadata: { <<: *meta, annotations: { note: a, kubectl.kubernetes.io/last-applied-configuration: '{}' } }
        spec: { parallelism: 2 }
      expect: *allowed
    - name: what the server manages is ignored
      oldObject: *old
      object:
        <<: *old
        metadata:
          <<: *meta
          uid: '2'
          resourceVersion: '7'
          generation: 2
          creationTimestamp: '2027-01-01T00:00:00Z'
          deletionTimestamp: '2027-01-02T00:00:00Z'
          deletionGracePeriodSeconds: 0
          managedFields: [{ manager: kubectl }]
      expect: *allowed
    - name: an empty field is an absent one
      oldObject: { <<: *old, metadata: { name: edges, namespace: data, labels: null } }
      object:
        {
          <<: *old,
          metadata: { name: edges, namespace: data, ownerReferences: [], finalizers: null, generateName: '' },
        }
      expect: *allowed
    - name: a finalizer may be removed (kyverno/kyverno#8815)
      oldObject: *old
      object: { <<: *old, metadata: { <<: *meta, finalizers: [example.com/b] } }
      expect: *allowed
    - name: but not swapped for another
      oldObject: *old
      object: &swapped { <<: *old, metadata: { <<: *meta, finalizers: [example.com/c] } }
      expect: &deniesFinalizer
        allowed: false
        rule: finalizers
        message: example.com/c may not be added to metadata.finalizers
    - name: an owner may not be removed
      oldObject: *old
      object: &orphan { <<: *old, metadata: { <<: *meta, ownerReferences: [] } }
      expect: &deniesOwner { allowed: false, rule: fields, message: metadata.ownerReferences may not change }
    - { name: or added, oldObject: *orphan, object: *old, expect: *deniesOwner }
    - name: nor may any other field change, on a cluster-scoped object either
      oldObject: &role { apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: reader } }
      object: { <<: *role, metadata: { name: reader, generateName: reader- } }
      expect: { allowed: false, rule: fields, message: metadata.generateName }
    - name: a label that is not listed may not change
      oldObject: *old
      object: { <<: *old, metadata: { <<: *meta, labels: { team: vision, tier: free } } }
      expect: &deniesTier { allowed: false, rule: labels, message: the label tier may not change }
    - { name: or go, oldObject: *old, object: { <<: *old, metadata: { <<: *meta, labels: null } }, expect: *deniesTier }
    - name: an annotation that is not listed may not come, even empty
      oldObject: *old
      object: { <<: *old, metadata: { <<: *meta, annotations: { note: a, other: '' } } }
      expect: { allowed: false, rule: annotations, message: the annotation other }
    - {
        name: a listed user is exempt,
        user: operator,
        oldObject: *old,
        object: *swapped,
        expect: &exempt { allowed: true },
      }
    - { name: so is a listed group, groups: [platform-eu], oldObject: *old, object: *swapped, expect: *exempt }
    - name: and the garbage collector
      user: system:serviceaccount:kube-system:generic-garbage-collector
      oldObject: *old
      object: *orphan
      expect: *exempt
    - {
        name: a group with a listed user's name is not,
        groups: [operator],
        oldObject: *old,
        object: *swapped,
        expect: *deniesFinalizer,
      }
    - name: nor is an add-on's controller in kube-system
      user: system:serviceaccount:kube-system:aws-load-balancer-controller
      oldObject: *old
      object: *swapped
      expect: *deniesFinalizer
    - {
        name: nor a deputy's,
        user: 'system:serviceaccount:ci:job-controller',
        oldObject: *old,
        object: *swapped,
        expect: *deniesFinalizer,
      }
    - {
        name: other kinds are not judged,
        oldObject: { <<: *old, kind: Repo },
        object: { <<: *swapped, kind: Repo },
        expect: *unmatched,
      }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: metadata-edits-of-any-key }
spec:
  policies:
    - { apiVersion: tollgate.dev/v1, kind: Policy, metadata: { name: metadata-edits }, spec: { use: metadata-edits } }
  cases:
    - name: without `keys`, any label and annotation may change
      oldObject: &old { apiVersion: v1, kind: ConfigMap, metadata: { name: a, labels: { a: b } } }
      object: { <<: *old, metadata: { name: a, annotations: { example.com/c: d } } }
      expect: { allowed: true, matched: true }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: metadata-edits-beside-mutations }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: metadata-edits }
      spec: { use: metadata-edits, params: { keys: [team] } }
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: defaults }
      spec: { rules: [{ name: tier, mutate: { default: { metadata: { annotations: { tier: gold } } } } }] }
  cases:
    - name: what another policy adds is not the requester's edit
      oldObject: &old { apiVersion: v1, kind: Service, metadata: { name: a } }
      object: { <<: *old, metadata: { name: a, labels: { team: vision } } }
      expect: { allowed: true, warnings: [], values: { $.metadata.annotations: [{ tier: gold }] } }
    - name: another value under that key is
      oldObject: *old
      object: &free { <<: *old, metadata: { name: a, annotations: { tier: free } } }
      expect: &deniesTier { allowed: false, rule: annotations, message: the annotation tier }
    - { name: and so is giving up a value for the default, oldObject: *free, object: *old, expect: *deniesTier }
    - name: a key that another policy adds does not block the removal of a finalizer (kyverno/kyverno#8815)
      oldObject: { <<: *old, metadata: { name: a, finalizers: [example.com/a] } }
      object: *old
      expect: { allowed: true, patched: true, warnings: [] }
