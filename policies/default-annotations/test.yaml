apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: default-annotations }
spec:
  policies:
    - apiVersion: tollgate.dev/v1
      kind: Policy
      metadata: { name: default-annotations }
      spec:
        use: default-annotations
        params:
          pod: { example.com/scrape: true, example.com/port: 8080 }
          service: { example.com/weight: 0.5, example.com/format: '{{ .Name }}', example.com/id: 9007199254740993 }
  cases:
    - name: a pod gets the pod's annotations, as strings (open-policy-agent/library#25)
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata: { generateName: web-, annotations: null }
        spec: &spec { containers: [{ name: c, image: 'busybox:1.36' }] }
      expect:
        allowed: true
        values: { $.metadata.annotations: [&forPods { example.com/scrape: 'true', example.com/port: '8080' }] }
    - name: its own values win, an empty one too
      object: { <<: *pod, metadata: { name: web, annotations: { example.com/scrape: 'false', example.com/port: '' } } }
      expect: &untouched { allowed: true, patched: false }
    - name: a workload gets them on its template, and not on itself
      object: &deployment
        apiVersion: apps/v1
        kind: Deployment
        metadata: { name: web }
        spec: &deploymentSpec
          selector: { matchLabels: { app: web } }
          template: { metadata: { labels: { app: web } }, spec: *spec }
      expect:
        { allowed: true, values: { $.spec.template.metadata.annotations: [*forPods], $.metadata.annotations: [] } }
    - name: so does a custom one (kyverno/kyverno#16477)
      object: { <<: *deployment, apiVersion: argoproj.io/v1alpha1, kind: Rollout }
      expect: { allowed: true, values: { $.spec.template.metadata.annotations: [*forPods] } }
    - name: scaling an older workload rolls no pods
      oldObject: *deployment
      object: { <<: *deployment, spec: { <<: *deploymentSpec, replicas: 3 } }
      expect: *untouched
    - name: a Deployment's ReplicaSet is left alone (open-policy-agent/gatekeeper#2963)
      object:
        <<: *deployment
        kind: ReplicaSet
        metadata:
          name: web-1
          ownerReferences: [{ apiVersion: apps/v1, kind: Deployment, name: web, uid: '1', controller: true }]
      expect: *untouched
    - name: a Service gets the Service's, each exactly as written
      object: &service { apiVersion: v1, kind: Service, metadata: { name: web }, spec: { ports: [{ port: 80 }] } }
      expect: &completed
        allowed: true
        values:
          $.metadata.annotations:
            - &forServices {
                example.com/weight: '0.5',
                example.com/format: '{{ .Name }}',
                example.com/id: '9007199254740993',
              }
    - name: once
      object: &annotated { <<: *service, metadata: { name: web, annotations: *forServices } }
      expect: *untouched
    - { name: and again when an update drops them, oldObject: *annotated, object: *service, expect: *completed }
    - name: nothing is added while a finalizer is removed (kyverno/kyverno#8815)
      oldObject: { <<: *pod, metadata: { name: web, finalizers: [example.com/a] } }
      object: { <<: *pod, metadata: { name: web } }
      expect: *untouched
    - name: a Service of another group gets none
      object: { <<: *service, apiVersion: serving.knative.dev/v1 }
      expect: { matched: false }
