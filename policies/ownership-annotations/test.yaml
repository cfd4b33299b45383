apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: ownership-annotations }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: ownership-annotations }
      spec: { use: ownership-annotations, params: { owners: [deployer, platform-*] } }
  cases:
    # What is owned
    - name: an owned object gets its unique key
      object: &created
        apiVersion: tekton.dev/v1
        kind: PipelineRun
        metadata: &createdMeta
          name: run
          namespace: ci
          labels: &labels { kapp.k14s.io/app: '2', kapp.k14s.io/association: v1.run }
          annotations: { kapp.k14s.io/identity: &own v1;ci/tekton.dev/PipelineRun/run;tekton.dev/v1 }
      expect: &marked
        allowed: true
        values:
          $.metadata.annotations: [&marks { kapp.k14s.io/identity: *own, kapp.k14s.io/identity.c797697f931b: *own }]
          $.metadata.labels: [*labels]
    - name: in whichever version of the API it is written
      object: { <<: *created, apiVersion: tekton.dev/v1beta1 }
      expect: *marked
    - name: once
      object: &owned { <<: *created, metadata: &meta { <<: *createdMeta, annotations: *marks } }
      expect: &untouched { allowed: true, patched: false }
    - {
        name: an identity with another name,
        object: { <<: *created, metadata: { <<: *meta, name: ru } },
        expect: *untouched,
      }
    - {
        name: another namespace,
        object: { <<: *created, metadata: { <<: *createdMeta, namespace: cd } },
        expect: *untouched,
      }
    - { name: another kind, object: { <<: *created, kind: TaskRun }, expect: *untouched }
    - { name: another group, object: { <<: *created, apiVersion: ci.example.com/v1 }, expect: *untouched }
    - name: an object with only a generateName owns nothing (kyverno/kyverno#4101)
      object:
        <<: *created
        metadata:
          generateName: run
          namespace: ci
          annotations: { kapp.k14s.io/identity: v1;ci/tekton.dev/PipelineRun/;tekton.dev/v1 }
      expect: *untouched
    - name: an object without annotations
      oldObject: &bare { <<: *created, metadata: { name: run, namespace: ci, annotations: null } }
      object: *bare
      expect: *untouched
    - name: a cluster-scoped object of the core group has neither namespace nor group
      oldObject:
        apiVersion: v1
        kind: Namespace
        metadata: { name: ci, annotations: { kapp.k14s.io/identity: &namespace v1;//Namespace/ci;v1 } }
      object: { apiVersion: v1, kind: Namespace, metadata: { name: ci } }
      expect: { allowed: true, values: { "$.metadata.annotations['kapp.k14s.io/identity']": [*namespace] } }

    # What is undone
    - name: a parent's marks, copied over its own
      oldObject: *owned
      object: &clobbered
        <<: *created
        metadata:
          <<: *meta
          labels: { kapp.k14s.io/app: '1', kapp.k14s.io/association: v1.build, tekton.dev/pipeline: build }
          annotations: &copied
            kapp.k14s.io/identity: &parent v1;ci/tekton.dev/Pipeline/build;tekton.dev/v1
            kapp.k14s.io/identity.0a0a0a0a0a0a: *parent
            note: copied
      expect:
        allowed: true
        values:
          $.metadata.annotations: [{ <<: *marks, kapp.k14s.io/identity.0a0a0a0a0a0a: *parent, note: copied }]
          $.metadata.labels: [{ <<: *labels, tekton.dev/pipeline: build }]
    - { name: the loss of all labels and annotations, oldObject: *owned, object: *bare, expect: *marked }
    - { name: the loss of the unique key alone, oldObject: *owned, object: *created, expect: *marked }
    - name: an overwrite from before the policy, by the unique key
      oldObject: &earlier
        <<: *created
        metadata: { <<: *meta, annotations: { <<: *marks, kapp.k14s.io/identity: *parent } }
      object: *earlier
      expect: *marked

    # What is not
    - name: a move to another app, whose plain key names the object
      oldObject: *owned
      object: { <<: *owned, metadata: { <<: *meta, labels: { kapp.k14s.io/app: '3' } } }
      expect: *untouched
    - name: a new API version in the identity, which the unique key follows
      oldObject: *owned
      object:
        <<: *owned
        metadata:
          <<: *meta
          annotations: { <<: *marks, kapp.k14s.io/identity: &next v1;ci/tekton.dev/PipelineRun/run;tekton.dev/v2 }
      expect: { allowed: true, values: { '$.metadata.annotations[*]': [*next, *next] } }
    - { name: an owner letting go, user: deployer, oldObject: *owned, object: *bare, expect: *untouched }
    - { name: an owner by group, groups: [platform-eu], oldObject: *owned, object: *earlier, expect: *untouched }
    - { name: the loss of an identity that was only a copy, oldObject: *clobbered, object: *bare, expect: *untouched }
    - { name: a deletion, operation: DELETE, oldObject: *owned, expect: { allowed: true, matched: false } }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: ownership-annotations-of-another-tool }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: ownership-annotations }
      spec:
        use: ownership-annotations
        params: { identityKey: example.com/id, labels: [example.com/release] }
  cases:
    - name: the keys are parameters
      oldObject:
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: a
          namespace: ci
          labels: { example.com/release: '1', kapp.k14s.io/app: '2' }
          annotations: { example.com/id: &own v1;ci//ConfigMap/a;v1 }
      object: { apiVersion: v1, kind: ConfigMap, metadata: { name: a, namespace: ci } }
      expect:
        allowed: true
        values:
          $.metadata.annotations['example.com/id']: [*own]
          $.metadata.labels: [{ example.com/release: '1' }]
