apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: build-isolation }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: build-isolation }
      spec:
        use: build-isolation
        params:
          buildNamespaces: [farm-*]
          allowedLabels: [kueue.example.com/flavor]
          pools:
            - { name: shared, taint: { key: builds, value: shared }, nodeSelector: { pool: shared }, refinable: [disk] }
            - { name: release, taint: { key: builds, value: release }, nodeSelector: { pool: release } }
            - {
                name: secure,
                taint: { key: secure, effect: NoExecute },
                nodeSelector: { pool: secure, sealed: 'true' },
              }
          assign:
            - { namespaces: [sandbox], pool: null }
            - { namespaceSelector: { matchLabels: { tier: secure } }, pool: secure }
            - { users: [releaser], namespaces: [ci], pool: release }
            - { pool: shared }
  context:
    - { apiVersion: v1, kind: Namespace, metadata: { name: vault, labels: { tier: secure } } }
    - {
        apiVersion: v1,
        kind: Namespace,
        metadata: { name: east, annotations: { openshift.io/node-selector: 'region=east, pool=shared' } },
      }
    - {
        apiVersion: v1,
        kind: Namespace,
        metadata: { name: apps, annotations: { openshift.io/node-selector: pool=apps } },
      }
    - { apiVersion: v1, kind: Namespace, metadata: { name: anywhere, annotations: { openshift.io/node-selector: '' } } }
    - { apiVersion: v1, kind: Node, metadata: { name: shared-1, labels: { pool: shared } } }
    - { apiVersion: v1, kind: Node, metadata: { name: apps-1, labels: { pool: apps } } }
    - {
        apiVersion: node.k8s.io/v1,
        kind: RuntimeClass,
        metadata: { name: gvisor },
        handler: runsc,
        scheduling: { nodeSelector: { runtime: gvisor } },
      }
    - {
        apiVersion: node.k8s.io/v1,
        kind: RuntimeClass,
        metadata: { name: apps },
        handler: runc,
        scheduling: { nodeSelector: { pool: apps } },
      }
  cases:
    # What is a build
    - name: an OpenShift build is placed
      object: &build
        apiVersion: v1
        kind: Pod
        metadata: &meta { name: b, namespace: ci, labels: &labels { openshift.io/build.name: b } }
        spec: &spec { containers: &containers [{ name: c, image: 'busybox:1.36' }] }
      expect: &inShared
        allowed: true
        values:
          $..tolerations[?(@.key=='builds')]:
            [&sharedToleration { key: builds, operator: Equal, value: shared, effect: NoSchedule }]
          $..nodeSelector: [{ pool: shared }]
    - {
        name: a Shipwright build,
        object: { <<: *build, metadata: { <<: *meta, labels: { buildrun.shipwright.io/name: b } } },
        expect: *inShared,
      }
    - {
        name: a Tekton pod,
        object: { <<: *build, metadata: { <<: *meta, labels: { tekton.dev/taskRun: b } } },
        expect: *inShared,
      }
    - {
        name: any pod of a build namespace,
        object: { <<: *build, metadata: { name: p, namespace: farm-1 } },
        expect: *inShared,
      }
    - {
        name: no other pod,
        object: { <<: *build, metadata: { name: p, namespace: ci } },
        expect: { allowed: true, patched: false },
      }
    - name: a TaskRun gets a podTemplate
      object:
        {
          apiVersion: tekton.dev/v1,
          kind: TaskRun,
          metadata: &run { generateName: r-, namespace: ci },
          spec: { taskRef: { name: t } },
        }
      expect:
        {
          allowed: true,
          values:
            { $.spec.podTemplate: [&shared { nodeSelector: { pool: shared }, tolerations: [*sharedToleration] }] },
        }
    - name: a PipelineRun gets one under taskRunTemplate
      object: { apiVersion: tekton.dev/v1, kind: PipelineRun, metadata: *run, spec: { pipelineRef: { name: p } } }
      expect:
        { allowed: true, values: { $.spec: [{ pipelineRef: { name: p }, taskRunTemplate: { podTemplate: *shared } }] } }
    - name: and an older one where that version has it
      object: { apiVersion: tekton.dev/v1beta1, kind: PipelineRun, metadata: *run, spec: { pipelineRef: { name: p } } }
      expect: { allowed: true, values: { $.spec: [{ pipelineRef: { name: p }, podTemplate: *shared }] } }
    - name: one task cannot leave the pool
      object:
        {
          apiVersion: tekton.dev/v1,
          kind: PipelineRun,
          metadata: *run,
          spec: { taskRunSpecs: [{ podTemplate: { nodeSelector: { pool: apps } } }] },
        }
      expect: { allowed: false, rule: node-selector }

    # Which pool
    - name: a namespace's labels pick the pool, whose taint need have no value
      object: { <<: *build, metadata: { <<: *meta, namespace: vault } }
      expect:
        allowed: true
        values:
          $.spec.tolerations[?(@.key=='secure')]: [{ key: secure, operator: Equal, effect: NoExecute }]
          $.spec.nodeSelector: [{ pool: secure, sealed: 'true' }]
    - name: a user picks the pool
      user: releaser
      object: *build
      expect:
        &inRelease {
          allowed: true,
          values: { $..nodeSelector: [{ pool: release }], "$..tolerations[?(@.key=='builds')].value": [release] },
        }
    - {
        name: only where all of the entry holds,
        user: releaser,
        object: { <<: *build, metadata: { <<: *meta, namespace: web } },
        expect: *inShared,
      }
    - name: nobody picks a pool by writing its placement
      object: &released
        <<: *build
        spec:
          &releaseSpec {
            <<: *spec,
            nodeSelector: { pool: release },
            tolerations: [{ key: builds, value: release, effect: NoSchedule }],
          }
      expect: { allowed: false, rule: node-selector, message: 'must select pool=shared, but it selects pool=release' }
    - name: a deputy's build keeps the pool that it comes with
      user: &tekton system:serviceaccount:tekton-pipelines:tekton-pipelines-controller
      object: *released
      expect: { allowed: true, patched: false }
    - name: but half a placement is none
      user: *tekton
      object: { <<: *build, spec: { <<: *spec, nodeSelector: { pool: release } } }
      expect: { allowed: false, rule: node-selector }
    - { name: and one without is placed, user: *tekton, object: *build, expect: *inShared }
    - name: what a workload controller makes is not judged again
      user: system:serviceaccount:kube-system:job-controller
      object: { <<: *build, spec: { <<: *spec, nodeSelector: { pool: release } } }
      expect: { allowed: true, patched: false }
    - name: a build keeps its pool when someone else updates it
      oldObject: &deployment
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: b, namespace: ci }
        spec:
          {
            selector: &selector { matchLabels: *labels },
            template: { metadata: &template { labels: *labels }, spec: *releaseSpec },
          }
      object:
        <<: *deployment
        spec:
          {
            selector: *selector,
            template:
              {
                metadata: *template,
                spec: { <<: *releaseSpec, containers: &newer [{ name: c, image: 'busybox:1.37' }] },
              },
          }
      expect: { allowed: true, patched: false }
    - name: also when the update leaves the placement out
      oldObject: *deployment
      object:
        {
          <<: *deployment,
          spec: { selector: *selector, template: { metadata: *template, spec: { containers: *newer } } },
        }
      expect: *inRelease
    - name: an update is no way into another pool
      oldObject:
        &sharedDeployment {
          <<: *deployment,
          spec: { selector: *selector, template: { metadata: *template, spec: { <<: [*spec, *shared] } } },
        }
      object: *deployment
      expect: { allowed: false, message: pool shared }
    - {
        name: except into one's own,
        user: releaser,
        oldObject: *sharedDeployment,
        object: *deployment,
        expect: { allowed: true, patched: false },
      }

    # What it adds
    - name: a placed build is left as it is (kyverno/kyverno#7327)
      object:
        {
          <<: *build,
          spec:
            {
              <<: *spec,
              nodeSelector: { pool: shared },
              tolerations: [{ key: builds, value: shared, effect: NoSchedule }],
            },
        }
      expect: { allowed: true, patched: false }
    - name: a toleration of the same key for another effect stays beside the pool's (kyverno/kyverno#7327)
      object: { <<: *build, spec: { <<: *spec, tolerations: [{ key: builds, value: shared, effect: NoExecute }] } }
      expect: { allowed: true, values: { "$.spec.tolerations[?(@.key=='builds')].effect": [NoExecute, NoSchedule] } }
    - name: a ReplicaSet that claims an owner is not placed, and so is refused (open-policy-agent/gatekeeper#2963)
      object:
        apiVersion: apps/v1
        kind: ReplicaSet
        metadata:
          {
            name: b,
            namespace: ci,
            ownerReferences: [{ apiVersion: apps/v1, kind: Deployment, name: b, uid: u, controller: true }],
          }
        spec: { selector: *selector, template: { metadata: *template, spec: *spec } }
      expect: { allowed: false, rule: toleration, patched: false }

    # What a build may choose
    - name: affinity may refine, and one term that fits is enough (kubernetes-sigs/karpenter#1337)
      object:
        <<: *build
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - &elsewhere { matchExpressions: [{ key: pool, operator: NotIn, values: [shared] }] }
                  - matchExpressions: [{ key: disk, operator: In, values: [fast] }]
      expect: { allowed: true }
    - name: but may not rule the pool out
      object:
        {
          <<: *build,
          spec:
            {
              <<: *spec,
              affinity:
                {
                  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [*elsewhere] } },
                },
            },
        }
      expect: { allowed: false, rule: affinity, message: 'pool NotIn [shared]' }
    - name: nor choose by another label, in any term
      object:
        <<: *build
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{ key: disk, operator: Exists }]
                  - &host { matchExpressions: [{ key: kubernetes.io/hostname, operator: In, values: [shared-1] }] }
      expect: { allowed: false, rule: refinable-affinity, message: kubernetes.io/hostname }
    - name: nor prefer by one
      object:
        {
          <<: *build,
          spec:
            {
              <<: *spec,
              affinity:
                {
                  nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference: *host }] },
                },
            },
        }
      expect: { allowed: false, rule: refinable-affinity }
    - name: nor choose by a node's fields
      object:
        <<: *build
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{ matchFields: [{ key: metadata.name, operator: In, values: [apps-1] }] }]
      expect: { allowed: false, message: metadata.name }
    - name: one pool's refinable labels are not another's
      user: releaser
      object: { <<: *build, spec: { <<: *spec, nodeSelector: { disk: fast } } }
      expect: { allowed: false, rule: refinable-selector, message: disk }
    - name: the administrator's labels are allowed
      object: { <<: *build, spec: { <<: *spec, nodeSelector: { kueue.example.com/flavor: spot } } }
      expect: { allowed: true }
    - {
        name: a node of the pool may be named,
        object: { <<: *build, spec: { <<: *spec, nodeName: shared-1 } },
        expect: { allowed: true },
      }
    - {
        name: one outside it may not,
        object: { <<: *build, spec: { <<: *spec, nodeName: apps-1 } },
        expect: { allowed: false, rule: node, message: apps-1 },
      }
    - {
        name: nor one that does not exist,
        object: { <<: *build, spec: { <<: *spec, nodeName: future } },
        expect: { allowed: false, rule: node },
      }

    # The administrator's own choices
    - name: what the namespace selects is not held against the build
      object:
        {
          <<: *build,
          metadata: &east { <<: *meta, namespace: east },
          spec: { <<: *spec, nodeSelector: { region: east } },
        }
      expect: { allowed: true }
    - name: another value of that label is
      object: { <<: *build, metadata: *east, spec: { <<: *spec, nodeSelector: { region: west } } }
      expect: { allowed: false, rule: refinable-selector }
    - {
        name: an empty namespace selector selects nothing,
        object: { <<: *build, metadata: { <<: *meta, namespace: anywhere } },
        expect: *inShared,
      }
    - name: a disjoint one is named, with the pool
      object: { <<: *build, metadata: { <<: *meta, namespace: apps } }
      expect: { allowed: false, rule: namespace, message: namespace apps rules out pool shared }
    - name: what a RuntimeClass selects is not held against it either
      object: { <<: *build, spec: { <<: *spec, runtimeClassName: gvisor, nodeSelector: { runtime: gvisor } } }
      expect: { allowed: true }
    - name: unless it rules out the pool
      object:
        {
          apiVersion: batch/v1,
          kind: Job,
          metadata: *run,
          spec: { template: { metadata: *template, spec: { <<: *spec, runtimeClassName: apps } } },
        }
      expect: { allowed: false, rule: runtime-class, message: RuntimeClass apps rules out pool shared }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: build-isolation-without-assign }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: build-isolation }
      spec:
        use: build-isolation
        params:
          { buildNamespaces: [ci], pools: [{ name: only, taint: { key: builds }, nodeSelector: { pool: builds } }] }
  cases:
    - name: every build gets the first pool
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: { name: b, namespace: ci },
          spec: { containers: [{ name: c, image: 'busybox:1.36' }] },
        }
      expect: { allowed: true, values: { $.spec.nodeSelector: [{ pool: builds }] } }
