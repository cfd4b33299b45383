apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: toleration-rbac }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: toleration-rbac }
      spec: { use: toleration-rbac, params: { ignoredKeys: [example.com/spot] } }
  context:
    - {
        apiVersion: v1,
        kind: Node,
        metadata: { name: build },
        spec: { taints: [{ key: builds, value: ci, effect: NoSchedule }] },
      }
    - apiVersion: v1
      kind: Node
      metadata: { name: gpu-build }
      spec: { taints: [{ key: builds, value: ci, effect: NoSchedule }, { key: gpu, effect: NoExecute }] }
    - apiVersion: v1
      kind: Node
      metadata: { name: open }
      spec:
        taints:
          - { key: node.kubernetes.io/unschedulable, effect: NoSchedule }
          - { key: example.com/spot, effect: NoSchedule }
          - { key: builds, effect: PreferNoSchedule }
    - apiVersion: node.k8s.io/v1
      kind: RuntimeClass
      metadata: { name: builds }
      handler: runc
      scheduling: { tolerations: [{ key: builds, value: ci, effect: NoSchedule }] }
    - { apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: { name: plain }, handler: runc }
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      metadata: { name: builds }
      rules:
        [
          {
            apiGroups: [tollgate.dev],
            resources: [tolerations],
            verbs: [create],
            resourceNames: [builds=ci, example.com/gpu],
          },
        ]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: builds, namespace: ci }
      roleRef: &builds { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: builds }
      subjects: [{ kind: User, name: builder }, { kind: ServiceAccount, name: runner, namespace: ci }]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: RoleBinding
      metadata: { name: builds, namespace: playground }
      roleRef: *builds
      subjects: [{ kind: Group, name: 'system:authenticated' }]
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: admins }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
      subjects:
        [{ kind: User, name: admin }, { kind: ServiceAccount, name: kustomize-controller, namespace: flux-system }]
    - apiVersion: v1
      kind: Pod
      metadata: { name: of-runner, namespace: ci }
      spec: { serviceAccountName: runner, containers: &containers [{ name: c, image: 'busybox:1.36' }] }
  cases:
    # What a toleration needs
    - name: a pod that asks for nothing needs no grant, whatever Kubernetes adds (kubernetes/kubernetes#64616)
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: &meta { name: p, namespace: ci },
          spec: &plain { containers: *containers },
        }
      expect: { allowed: true, matched: true, patched: false, warnings: [] }
    - name: KEY=VALUE covers Equal
      user: builder
      object: &tolerating
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          &spec {
            containers: *containers,
            tolerations: &tolerations [{ key: builds, operator: Equal, value: ci, effect: NoSchedule }],
          }
      expect: { allowed: true }
    - name: a denial names the user, the toleration, the namespace and the rule to ask for
      user: guest
      object: *tolerating
      expect:
        allowed: false
        rule: tolerations
        message: >-
          guest may not tolerate builds=ci:NoSchedule in namespace ci. Ask for the RBAC rule
          {apiGroups: [tollgate.dev], resources: [tolerations], verbs: [create], resourceNames: ["builds=ci"]}
    - name: KEY=VALUE does not cover another value
      user: builder
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { containers: *containers, tolerations: [{ key: builds, value: release }] },
        }
      expect: { allowed: false, message: builds=release }
    - name: nor Exists, even with the value beside it
      user: builder
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { containers: *containers, tolerations: [{ key: builds, operator: Exists, value: ci }] },
        }
      expect: { allowed: false, message: 'resourceNames: ["builds"]' }
    - name: nor an operator of the future
      user: builder
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { containers: *containers, tolerations: [{ key: builds, operator: Gt, value: ci }] },
        }
      expect: { allowed: false }
    - name: KEY covers every value and operator
      user: builder
      object:
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          {
            containers: *containers,
            tolerations: [{ key: example.com/gpu, value: any }, { key: example.com/gpu, operator: Exists }],
          }
      expect: { allowed: true }
    - name: an empty key tolerates everything, also with an effect
      user: builder
      object: &everything
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec: { containers: *containers, tolerations: [{ key: '', operator: Exists, effect: NoSchedule }] }
      expect: { allowed: false, message: 'resourceNames: ["*"]' }
    - { name: cluster-admin holds every name, user: admin, object: *everything, expect: { allowed: true } }
    - {
        name: 'so does system:masters',
        user: root,
        groups: ['system:masters'],
        object: *everything,
        expect: { allowed: true },
      }
    - name: memory-pressure with NoSchedule is free
      object:
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          {
            containers: *containers,
            tolerations: [{ key: node.kubernetes.io/memory-pressure, operator: Exists, effect: NoSchedule }],
          }
      expect: { allowed: true }
    - name: not-ready is free with NoExecute only (kubernetes/kubernetes#64616)
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { containers: *containers, tolerations: [{ key: node.kubernetes.io/not-ready, operator: Exists }] },
        }
      expect: { allowed: false, message: node.kubernetes.io/not-ready }
    - name: a cordon is not free to pass
      object:
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          {
            containers: *containers,
            tolerations: [{ key: node.kubernetes.io/unschedulable, operator: Exists, effect: NoSchedule }],
          }
      expect: { allowed: false, message: unschedulable }

    # Ways round the scheduler
    - name: nodeName is judged like a toleration (kubernetes/kubernetes#114654)
      user: guest
      object: &named { apiVersion: v1, kind: Pod, metadata: *meta, spec: { containers: *containers, nodeName: build } }
      expect:
        {
          allowed: false,
          rule: node,
          message: 'guest may not put a pod on node build, which needs a toleration of builds=ci:NoSchedule, in namespace ci',
        }
    - { name: the grant for the taint covers it, user: builder, object: *named, expect: { allowed: true } }
    - name: every taint of the node needs its grant, also in a template
      user: builder
      object:
        {
          apiVersion: batch/v1,
          kind: Job,
          metadata: *meta,
          spec: { template: { spec: { containers: *containers, nodeName: gpu-build } } },
        }
      expect: { allowed: false, message: 'a toleration of gpu:NoExecute,' }
    - name: Kubernetes' own taints, ignored keys and preferences do not count
      object: { apiVersion: v1, kind: Pod, metadata: *meta, spec: { containers: *containers, nodeName: open } }
      expect: { allowed: true }
    - name: a node that does not exist needs every name
      user: builder
      object:
        &nowhere { apiVersion: v1, kind: Pod, metadata: *meta, spec: { containers: *containers, nodeName: future } }
      expect: { allowed: false, message: unknown node future }
    - { name: which an administrator has, user: admin, object: *nowhere, expect: { allowed: true } }
    - name: a Binding is judged through pods/binding
      resource: pods/binding
      object: &binding { apiVersion: v1, kind: Binding, metadata: *meta, target: { kind: Node, name: build } }
      expect: { allowed: false, rule: node, message: node build }
    - { name: and through bindings, resource: bindings, object: *binding, expect: { allowed: false, rule: node } }
    - {
        name: the grant covers a Binding,
        user: builder,
        resource: pods/binding,
        object: *binding,
        expect: { allowed: true },
      }
    - {
        name: the scheduler is not asked,
        user: 'system:kube-scheduler',
        resource: pods/binding,
        object: *binding,
        expect: { allowed: true },
      }
    - {
        name: nor is a kubelet for its mirror pods,
        user: 'system:node:build',
        groups: ['system:nodes'],
        object: *named,
        expect: { allowed: true },
      }
    - name: a RuntimeClass's tolerations need grants
      object: &classed
        apiVersion: batch/v1
        kind: CronJob
        metadata: *meta
        spec:
          {
            schedule: '@daily',
            jobTemplate: { spec: { template: { spec: { containers: *containers, runtimeClassName: builds } } } },
          }
      expect: { allowed: false, rule: runtime-class, message: 'RuntimeClass builds, which tolerates builds=ci' }
    - { name: which the builder has, user: builder, object: *classed, expect: { allowed: true } }
    - name: a RuntimeClass without any needs none
      object: { apiVersion: v1, kind: Pod, metadata: *meta, spec: { containers: *containers, runtimeClassName: plain } }
      expect: { allowed: true }
    - name: an extended resource needs its name, also as an init container's request
      object: &extended
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          {
            containers: *containers,
            initContainers: [{ name: i, image: 'busybox:1.36', resources: { requests: { example.com/gpu: 1 } } }],
          }
      expect: { allowed: false, rule: extended-resources, message: example.com/gpu }
    - { name: the grant for the key covers it, user: builder, object: *extended, expect: { allowed: true } }
    - name: Kubernetes' own resources and ignored keys need none
      object:
        apiVersion: v1
        kind: Pod
        metadata: *meta
        spec:
          containers:
            - {
                name: c,
                image: 'busybox:1.36',
                resources: { limits: { cpu: 1, hugepages-2Mi: 2Mi, kubernetes.io/batch-cpu: 1, example.com/spot: 1 } },
              }
      expect: { allowed: true }

    # Updates
    - name: a toleration cannot be added to a pending pod
      oldObject: { apiVersion: v1, kind: Pod, metadata: *meta, spec: *plain }
      object: *tolerating
      expect: { allowed: false }
    - name: a debug container in a tolerating pod needs the grant (defenseunicorns/pepr#381)
      resource: pods/ephemeralcontainers
      oldObject: *tolerating
      object:
        {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { <<: *spec, ephemeralContainers: [{ name: debug, image: 'busybox:1.36' }] },
        }
      expect: { allowed: false }
    - name: a restart needs none, and warns
      oldObject: &deployment
        apiVersion: apps/v1
        kind: Deployment
        metadata: *meta
        spec:
          &deploymentSpec {
            selector: &selector { matchLabels: &app { app: p } },
            template: { metadata: { labels: *app }, spec: *spec },
          }
      object:
        <<: *deployment
        spec:
          selector: *selector
          template:
            {
              metadata: { labels: *app, annotations: { kubectl.kubernetes.io/restartedAt: '2026-01-01T00:00:00Z' } },
              spec: *spec,
            }
      expect: { allowed: true, warnings: [builds=ci] }
    - name: any other change to the template needs every grant
      oldObject: *deployment
      object:
        {
          <<: *deployment,
          spec:
            { selector: *selector, template: { metadata: { labels: *app, annotations: { note: x } }, spec: *spec } },
        }
      expect: { allowed: false }
    - name: a rollback annotation needs every name
      user: builder
      oldObject: *deployment
      object:
        &rollback { <<: *deployment, metadata: { <<: *meta, annotations: { deprecated.deployment.rollback.to: '1' } } }
      expect: { allowed: false, rule: rollback, message: 'resourceNames: ["*"]' }
    - { name: on CREATE too, user: builder, object: *rollback, expect: { allowed: false, rule: rollback } }
    - name: and so does another revision
      user: builder
      oldObject: *rollback
      object: { <<: *deployment, metadata: { <<: *meta, annotations: { deprecated.deployment.rollback.to: '2' } } }
      expect: { allowed: false, rule: rollback }
    - {
        name: one that was already there does not,
        user: builder,
        oldObject: *rollback,
        object: *rollback,
        expect: { allowed: true, warnings: [] },
      }
    - {
        name: an administrator may roll back,
        user: admin,
        oldObject: *deployment,
        object: *rollback,
        expect: { allowed: true },
      }

    # Whose grant counts
    - name: a DaemonSet's pod is not judged again
      user: system:serviceaccount:kube-system:daemon-set-controller
      object: *everything
      expect: { allowed: true }
    - name: other accounts of kube-system are no controllers
      user: system:serviceaccount:kube-system:default
      object: *tolerating
      expect: { allowed: false }
    - name: the pod's service account does not help an ordinary user
      user: guest
      object: &asRunner { apiVersion: v1, kind: Pod, metadata: *meta, spec: { <<: *spec, serviceAccountName: runner } }
      expect: { allowed: false }
    - name: a deputy's rights do not leak to what it writes (kubernetes/kubernetes#93615)
      user: &flux system:serviceaccount:flux-system:kustomize-controller
      object: *deployment
      expect:
        {
          allowed: false,
          message: 'system:serviceaccount:ci:default (asked in place of system:serviceaccount:flux-system:kustomize-controller)',
        }
    - {
        name: nor to a rollback,
        user: *flux,
        oldObject: *deployment,
        object: *rollback,
        expect: { allowed: false, rule: rollback },
      }
    - { name: the pod's service account is asked, user: *flux, object: *asRunner, expect: { allowed: true } }
    - name: with all of its groups
      user: *flux
      object: { apiVersion: v1, kind: Pod, metadata: { name: p, namespace: playground }, spec: *spec }
      expect: { allowed: true }
    - {
        name: a deputy's Binding is judged by the pod that it binds,
        user: *flux,
        resource: pods/binding,
        object: *binding,
        expect: { allowed: false },
      }
    - name: which may hold the grant
      user: *flux
      resource: pods/binding
      object: { <<: *binding, metadata: { name: of-runner, namespace: ci } }
      expect: { allowed: true }

    # Custom resources
    - name: a TaskRun is judged by its author (kyverno/kyverno#16477)
      object: &taskRun
        apiVersion: tekton.dev/v1
        kind: TaskRun
        metadata: *meta
        spec:
          { taskRef: { name: t }, serviceAccountName: runner, podTemplate: &podTemplate { tolerations: *tolerations } }
      expect: { allowed: false, message: builds=ci }
    - name: and, when Tekton makes it, by the account that it names
      user: &tekton system:serviceaccount:tekton-pipelines:tekton-pipelines-controller
      object: *taskRun
      expect: { allowed: true }
    - name: one task of a PipelineRun cannot borrow another's account
      user: *tekton
      object:
        apiVersion: tekton.dev/v1
        kind: PipelineRun
        metadata: *meta
        spec:
          taskRunTemplate: { serviceAccountName: runner }
          taskRunSpecs:
            [
              { pipelineTaskName: a, podTemplate: *podTemplate },
              { pipelineTaskName: b, serviceAccountName: other, podTemplate: *podTemplate },
            ]
      expect: { allowed: false, message: 'system:serviceaccount:ci:other' }
    - name: an older PipelineRun is judged too
      object:
        {
          apiVersion: tekton.dev/v1beta1,
          kind: PipelineRun,
          metadata: *meta,
          spec: { taskRunSpecs: [{ taskPodTemplate: *podTemplate }] },
        }
      expect: { allowed: false }
    - name: a Rollout
      object: { apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: *meta, spec: *deploymentSpec }
      expect: { allowed: false }
    - name: a Workflow
      object: { apiVersion: argoproj.io/v1alpha1, kind: Workflow, metadata: *meta, spec: *podTemplate }
      expect: { allowed: false }
    - name: one template of a CronWorkflow
      object:
        {
          apiVersion: argoproj.io/v1alpha1,
          kind: CronWorkflow,
          metadata: *meta,
          spec: { workflowSpec: { templates: [{ name: a }, *podTemplate] } },
        }
      expect: { allowed: false }
    - name: a template inside a step
      object:
        {
          apiVersion: argoproj.io/v1alpha1,
          kind: Workflow,
          metadata: *meta,
          spec: { templates: [{ steps: [[{ name: s, inline: *podTemplate }]] }] },
        }
      expect: { allowed: false }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: toleration-rbac-configured }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: toleration-rbac }
      spec:
        use: toleration-rbac
        match: { kinds: [Pod] }
        params: { extendedResources: false, controllers: [operators, both], deputies: [both] }
  cases:
    - name: extended resources can be left alone
      object:
        apiVersion: v1
        kind: Pod
        metadata: &meta { name: p, namespace: ci }
        spec: { containers: [{ name: c, image: 'busybox:1.36', resources: { limits: { example.com/gpu: 1 } } }] }
      expect: { allowed: true, matched: true }
    - name: a controller may be known by its group
      user: someone
      groups: [operators]
      object:
        &tolerating {
          apiVersion: v1,
          kind: Pod,
          metadata: *meta,
          spec: { containers: [{ name: c, image: 'busybox:1.36' }], tolerations: [{ key: a }] },
        }
      expect: { allowed: true }
    - {
        name: the list replaces the default,
        user: 'system:serviceaccount:kube-system:job-controller',
        object: *tolerating,
        expect: { allowed: false },
      }
    - { name: whoever is on both lists is a deputy, user: both, object: *tolerating, expect: { allowed: false } }
    - name: narrowing to pods does not let a Binding through
      resource: pods/binding
      object: { apiVersion: v1, kind: Binding, metadata: *meta, target: { name: unknown } }
      expect: { allowed: false }
