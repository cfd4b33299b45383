apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: config-checksum }
spec:
  policies:
    - { apiVersion: tollgate.dev/v1, kind: Policy, metadata: { name: config-checksum }, spec: { use: config-checksum } }
  context:
    - &configMap { apiVersion: v1, kind: ConfigMap, metadata: { name: a, namespace: shop }, data: { k: '1' } }
    - { <<: *configMap, metadata: { name: b, namespace: shop }, data: { text: é }, binaryData: { bin: AAE= } }
    - { <<: *configMap, metadata: { name: c, namespace: shop }, data: null }
    - { <<: *configMap, metadata: { name: d, namespace: shop }, data: { '9': null, '10': x, __proto__: p } }
    - { <<: *configMap, metadata: { name: a, namespace: labelled, labels: { chart: v2 }, annotations: { a: b } } }
    - { <<: *configMap, metadata: { name: a, namespace: binary }, data: {}, binaryData: { k: "MQ==\n" } }
    - &secret { apiVersion: v1, kind: Secret, metadata: { name: a, namespace: shop }, data: { k: MQ== } }
    - { <<: *secret, metadata: { name: b, namespace: shop }, data: { k: MQ==, old: a2VwdA== }, stringData: { k: new } }
    - { <<: *secret, metadata: { name: c, namespace: shop }, data: null }
    - { <<: *secret, metadata: { name: d, namespace: shop }, data: {}, stringData: { k: '4' } }
  cases:
    - name: the checksum is that of {"a":{"k":"MQ=="}}
      object: &deployment
        apiVersion: apps/v1
        kind: Deployment
        metadata: &meta { name: web, namespace: shop }
        spec: &spec
          selector: { matchLabels: &labels { app: web } }
          template: &template
            metadata: { labels: *labels }
            spec: &podSpec
              containers: [&c { name: c, image: 'busybox:1.36' }]
              volumes: [{ name: v, configMap: { name: a } }]
      expect: &stamped
        allowed: true
        warnings: []
        values:
          $.spec.template.metadata.annotations:
            - &current
              checksum.helm.kubernetes.io/configmap: 700c6420b41e7db877f3cf74c92008f364c87bb058be582be397c84c13464f2b
    - name: only content counts (open-telemetry/opentelemetry-helm-charts#2402)
      object: { <<: *deployment, metadata: { name: web, namespace: labelled } }
      expect: *stamped
    - name: binaryData is content like any other
      object: { <<: *deployment, metadata: { name: web, namespace: binary } }
      expect: *stamped
    - { name: a StatefulSet, object: { <<: *deployment, kind: StatefulSet }, expect: *stamped }
    - { name: a DaemonSet, object: { <<: *deployment, kind: DaemonSet }, expect: *stamped }
    - { name: not a ReplicaSet, object: { <<: *deployment, kind: ReplicaSet }, expect: &none { matched: false } }
    - { name: nor a Pod, object: { apiVersion: v1, kind: Pod, metadata: *meta, spec: *podSpec }, expect: *none }
    - name: every kind of reference counts, once, and what does not exist is left out
      object:
        <<: *deployment
        spec:
          <<: *spec
          template:
            <<: *template
            spec:
              volumes:
                - { name: u, configMap: { name: d } }
                - { name: v, secret: { secretName: d } }
                - { name: w, projected: { sources: [{ configMap: { name: c } }, { secret: { name: c } }] } }
                - { name: x, configMap: { name: d } }
                - { name: z, secret: { secretName: absent, optional: true } }
              initContainers:
                - <<: *c
                  name: init
                  env:
                    - { name: A, valueFrom: { configMapKeyRef: { name: b, key: text } } }
                    - { name: B, valueFrom: { secretKeyRef: { name: b, key: k } } }
              containers: [{ <<: *c, envFrom: [{ configMapRef: { name: a } }, { secretRef: { name: a } }] }]
      expect:
        allowed: true
        warnings: [plain digest]
        values:
          $.spec.template.metadata.annotations:
            - checksum.helm.kubernetes.io/configmap: 79b9c4122bf9b70eb560434d8d9a2db701fc1c8746b013e7cc2feb21a6df1f82
              checksum.helm.kubernetes.io/secret: 6ae0068474de995a0d7fada9dd0b9b8b306259a776b766511431d51d18d824f1
    - name: with nothing that exists there is no annotation
      object: { <<: *deployment, metadata: { name: web, namespace: empty } }
      expect: &untouched { allowed: true, patched: false }
    - name: and one that is left over goes
      object:
        <<: *deployment
        metadata: { name: web, namespace: empty }
        spec:
          <<: *spec
          template:
            <<: *template
            metadata:
              labels: *labels
              annotations: { <<: *current, checksum.helm.kubernetes.io/secret: stale, note: kept }
      expect: { allowed: true, values: { $.spec.template.metadata.annotations: [{ note: kept }] } }

    # Updates
    - name: applying an unchanged workload takes up the changed configuration
      oldObject: &stale
        <<: *deployment
        spec: &staleSpec
          <<: *spec
          template: &staleTemplate
            <<: *template
            metadata: { labels: *labels, annotations: { checksum.helm.kubernetes.io/configmap: stale } }
      object: *stale
      expect: *stamped
    - name: and rolls nothing when that is unchanged too
      oldObject: &fresh
        <<: *deployment
        spec: { <<: *spec, template: { <<: *template, metadata: { labels: *labels, annotations: *current } } }
      object: *fresh
      expect: *untouched
    - {
        name: a replacement without the annotation gets it back,
        oldObject: *fresh,
        object: *deployment,
        expect: *stamped,
      }
    - name: the Deployment controller's own note rolls nothing
      user: &controller system:serviceaccount:kube-system:deployment-controller
      oldObject: *stale
      object: { <<: *stale, metadata: { <<: *meta, annotations: { deployment.kubernetes.io/revision: '2' } } }
      expect: *untouched
    - name: a rollback that it carries out rolls the pods anyway
      user: *controller
      oldObject:
        <<: *stale
        spec: { <<: *staleSpec, template: { <<: *staleTemplate, spec: { containers: [*c] } } }
      object: *stale
      expect: *stamped
    - name: the removal of a finalizer rolls nothing
      oldObject: &held { <<: *stale, metadata: { <<: *meta, finalizers: [example.com/a, example.com/b] } }
      object: { <<: *stale, metadata: { <<: *meta, finalizers: [example.com/b] } }
      expect: *untouched
    - { name: nor does that of the last, oldObject: *held, object: *stale, expect: *untouched }
    - name: unless more changes with it
      oldObject: *held
      object: { <<: *stale, spec: { <<: *staleSpec, minReadySeconds: 5 } }
      expect: *stamped
    - { name: nor a write to status, resource: deployments/status, oldObject: *stale, object: *stale, expect: *none }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: config-checksum-without-secrets }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: config-checksum }
      spec: { use: config-checksum, params: { secrets: false } }
  context:
    - { apiVersion: v1, kind: Secret, metadata: { name: a, namespace: shop }, data: { k: MQ== } }
  cases:
    - name: Secrets can be left out
      object:
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web, namespace: shop }
        spec:
          selector: { matchLabels: { app: web } }
          template:
            metadata: { labels: { app: web } }
            spec: { containers: [{ name: c, image: 'busybox:1.36', envFrom: [{ secretRef: { name: a } }] }] }
      expect: { allowed: true, patched: false, warnings: [] }
