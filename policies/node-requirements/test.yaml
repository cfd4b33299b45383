apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: node-requirements }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: node-requirements }
      spec:
        use: node-requirements
        params:
          labels: { zone: a }
          requirements:
            - { key: cores, operator: Gt, values: [4] }
            - { key: gpu, operator: DoesNotExist }
          preferences: [{ weight: 10, key: arch, operator: In, values: [arm64] }]
  cases:
    - name: a pod without constraints gets one term, and the preferences
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata: { name: p }
        spec: &spec { containers: [{ name: c, image: 'busybox:1.36' }] }
      expect: &placed
        allowed: true
        values:
          $..nodeSelectorTerms[*]:
            - &required
              matchExpressions:
                - &zone { key: zone, operator: In, values: [a] }
                - &cores { key: cores, operator: Gt, values: ['4'] }
                - &gpu { key: gpu, operator: DoesNotExist }
          $..preferredDuringSchedulingIgnoredDuringExecution[*]:
            - &preferred {
                weight: 10,
                preference: { matchExpressions: [{ key: arch, operator: In, values: [arm64] }] },
              }
    - name: nothing is added twice (kyverno/kyverno#7327)
      object:
        <<: *pod
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [*required] }
              preferredDuringSchedulingIgnoredDuringExecution: [*preferred]
      expect: &untouched { allowed: true, patched: false }
    - name: a selector that agrees, or that only a preference is against
      object: { <<: *pod, spec: { <<: *spec, nodeSelector: { zone: a, cores: '8', arch: amd64 } } }
      expect: *placed
    - name: NotIn can use up a range
      object:
        <<: *pod
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - { key: cores, operator: Lt, values: ['6'] }
                      - { key: cores, operator: NotIn, values: ['5'] }
      expect: { allowed: false, message: 'cores Lt 6 and NotIn [5] conflicts with cores Gt 4' }
    - name: a workload's template
      object: &deployment
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: d }
        spec: { selector: { matchLabels: { app: d } }, template: { metadata: { labels: { app: d } }, spec: *spec } }
      expect: *placed
    - name: a Tekton run, whose template is made (kyverno/kyverno#16477)
      object:
        { apiVersion: tekton.dev/v1, kind: TaskRun, metadata: { generateName: r- }, spec: { taskRef: { name: t } } }
      expect: *placed
    - name: every term gets them, no term is added, and an empty one stays empty (NVIDIA/nvcf#1644)
      object:
        <<: *pod
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [&elsewhere { key: zone, operator: In, values: [b] }]
                  - {}
                  - matchFields: &node [&thisNode { key: metadata.name, operator: In, values: [node-1] }]
      expect:
        allowed: true
        values:
          $..nodeSelectorTerms[*]:
            - matchExpressions: [*elsewhere, *zone, *cores, *gpu]
            - {}
            - { <<: *required, matchFields: *node }
    - name: one feasible term is enough, and absence is a state (kubernetes-sigs/karpenter#1337)
      object:
        <<: *pod
        spec:
          <<: *spec
          affinity: &alternatives
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{ key: gpu, operator: Exists }]
                  - matchExpressions: [{ key: gpu, operator: NotIn, values: [a100] }, { key: disk, operator: Exists }]
      expect: { allowed: true }

    # Denials
    - name: a denial names the key and both sides
      object: &misplaced { <<: *pod, spec: &misplacedSpec { <<: *spec, nodeSelector: { zone: b } } }
      expect: { allowed: false, rule: feasible, message: 'zone In [b] conflicts with zone In [a]' }
    - name: a value that is no number is not greater than one
      object: { <<: *pod, spec: { <<: *spec, nodeSelector: { cores: many } } }
      expect: { allowed: false, message: 'cores In [many] conflicts with cores Gt 4' }
    - name: the selector counts in every term
      object: { <<: *pod, spec: { <<: *misplacedSpec, affinity: *alternatives } }
      expect: { allowed: false, message: gpu Exists conflicts with gpu DoesNotExist }
    - name: a pod that contradicts itself, on any label
      object:
        <<: *pod
        spec:
          <<: *spec
          nodeSelector: { disk: ssd }
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms: [{ matchExpressions: [{ key: disk, operator: NotIn, values: [ssd] }] }]
      expect: { allowed: false, message: 'disk In [ssd] and NotIn [ssd]' }
    - name: terms that match no node whatever its labels
      object:
        <<: *pod
        spec:
          <<: *spec
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  [{ matchExpressions: [] }, { matchFields: [*thisNode, { <<: *thisNode, operator: NotIn }] }]
      expect: { allowed: false, message: an empty term matches no node }

    # Updates
    - name: a running pod is not changed (open-policy-agent/gatekeeper#4121)
      oldObject: *pod
      object: { <<: *pod, spec: { containers: [{ name: c, image: 'busybox:1.37' }] } }
      expect: *untouched
    - { name: nor is an idle workload, oldObject: *deployment, object: *deployment, expect: *untouched }
    - name: an older pod that is out of place can still be relabelled
      oldObject: *misplaced
      object: { <<: *misplaced, metadata: { name: p, labels: { a: b } } }
      expect: { allowed: true, warnings: [zone] }

    # Karpenter
    - name: a Provisioner is held against itself alone
      object: &provisioner
        apiVersion: karpenter.sh/v1alpha5
        kind: Provisioner
        metadata: { name: default }
        spec: { labels: { zone: b }, requirements: [*elsewhere] }
      expect: { allowed: true, matched: true, patched: false }
    - { name: it needs neither field, object: { <<: *provisioner, spec: { labels: null } }, expect: *untouched }
    - name: its requirements may not contradict each other
      object: { <<: *provisioner, spec: { requirements: [*zone, *elsewhere] } }
      expect: { allowed: false, rule: provisioner, message: 'zone In [a] and In [b]' }
    - name: a NodePool has them in its template
      object:
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: { name: default }
        spec:
          template:
            metadata: { labels: { zone: a } }
            spec: { requirements: [{ <<: *elsewhere, minValues: 1 }] }
      expect: { allowed: false, rule: provisioner, message: 'zone In [a] conflicts with zone In [b]' }
---
apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: node-requirements-without-any }
spec:
  policies:
    - {
        apiVersion: tollgate.dev/v1,
        kind: Policy,
        metadata: { name: node-requirements },
        spec: { use: node-requirements },
      }
  cases:
    - name: with nothing to require, no term is added, since an empty one would match no node
      object:
        { apiVersion: v1, kind: Pod, metadata: { name: p }, spec: { containers: [{ name: c, image: 'busybox:1.36' }] } }
      expect: { allowed: true, patched: false }
