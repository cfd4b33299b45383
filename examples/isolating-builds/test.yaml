apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: isolating-builds }
spec:
  policies: [policies]
  context:
    - grants
    # Argo CD and Tekton usually hold wide rights. These must open nothing.
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata: { name: deputies }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
      subjects:
        - { kind: ServiceAccount, name: argocd-application-controller, namespace: argocd }
        - { kind: ServiceAccount, name: tekton-pipelines-controller, namespace: tekton-pipelines }
  cases:
    - name: a developer's run is placed on the pool
      user: dana
      groups: [developers]
      object: workloads/pipeline-run.yaml
      expect:
        allowed: true
        values:
          $.spec.taskRunTemplate.podTemplate.nodeSelector: [&pool { example.com/pool: builds }]
          $.spec.taskRunTemplate.podTemplate.tolerations[*]:
            [&toleration { key: example.com/dedicated, operator: Equal, value: builds, effect: NoSchedule }]
    - name: someone outside the group cannot start one
      user: guest
      object: workloads/pipeline-run.yaml
      expect: &closed { allowed: false, policy: tolerations, message: example.com/dedicated=builds }
    - name: the grant holds in no other namespace
      user: dana
      groups: [developers]
      object:
        apiVersion: v1
        kind: Pod
        metadata: { name: stowaway, namespace: shop }
        spec: &placed
          containers: &containers [{ name: main, image: registry.example.com/builder:1 }]
          nodeSelector: *pool
          tolerations: [*toleration]
      expect: *closed

    - name: the platform team's DaemonSet runs on every node, and its controller needs no grant
      user: pat
      groups: [platform]
      object: workloads/node-agent.yaml
      expect: { allowed: true, matched: true }
    - name: a developer's does not
      user: dana
      groups: [developers]
      object: workloads/node-agent.yaml
      expect: { allowed: false, policy: tolerations, message: every taint }

    - name: a Tekton trigger may start a run
      user: system:serviceaccount:ci:triggers
      object: workloads/pipeline-run.yaml
      expect: { allowed: true, patched: true }
    - name: Tekton may make a pod for the pipeline's service account
      user: &tekton system:serviceaccount:tekton-pipelines:tekton-pipelines-controller
      object:
        apiVersion: v1
        kind: Pod
        metadata: &task { name: storefront-1-build-pod, namespace: ci, labels: { tekton.dev/taskRun: build } }
        spec: { <<: *placed, serviceAccountName: pipeline }
      expect: { allowed: true, matched: true }
    - name: but for no other, whatever its own rights
      user: *tekton
      object: { apiVersion: v1, kind: Pod, metadata: *task, spec: *placed }
      expect: { allowed: false, policy: tolerations, message: 'system:serviceaccount:ci:default' }

    - name: Argo CD may apply a workload whose service account has the grant
      user: &argo system:serviceaccount:argocd:argocd-application-controller
      object: workloads/buildkit.yaml
      expect: { allowed: true, values: { $.spec.template.spec.nodeSelector: [*pool] } }
    - name: and the agents' DaemonSet
      user: *argo
      object: workloads/node-agent.yaml
      expect: { allowed: true, matched: true }
    - name: but nothing else in Git reaches the pool, whatever Argo CD's own rights
      user: *argo
      object: { apiVersion: v1, kind: Pod, metadata: { name: stowaway, namespace: shop }, spec: *placed }
      expect: { allowed: false, policy: tolerations, message: 'system:serviceaccount:shop:default' }

    - name: Kueue may admit a build, and add its flavor's label
      user: &kueue system:serviceaccount:kueue-system:kueue-controller-manager
      oldObject: &queued
        apiVersion: batch/v1
        kind: Job
        metadata: { name: nightly, namespace: ci, labels: { kueue.x-k8s.io/queue-name: builds } }
        spec:
          suspend: true
          template: { spec: { <<: *placed, restartPolicy: Never } }
      object: &admitted
        <<: *queued
        spec:
          suspend: false
          template:
            spec:
              <<: *placed
              restartPolicy: Never
              nodeSelector: { example.com/pool: builds, example.com/flavor: spot }
      expect: { allowed: true, matched: true, warnings: [] }
    - name: it cannot bring another namespace's Job to the pool
      user: *kueue
      oldObject:
        <<: *queued
        metadata: &elsewhere { name: nightly, namespace: shop }
        spec: { suspend: true, template: { spec: { containers: *containers, restartPolicy: Never } } }
      object: { <<: *admitted, metadata: *elsewhere }
      expect: *closed
