apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: annotations }
spec:
  policies: [policies]
  cases:
    - name: a pod is scraped by default, at the number of the port that it names
      object: manifests/checkout.yaml
      expect:
        allowed: true
        warnings: ['did you mean prometheus.io/scheme?']
        values:
          $.spec.template.metadata.annotations['prometheus.io/scrape']: ['true']
          $.spec.template.metadata.annotations['prometheus.io/port']: ['9102']
    - name: a value that Prometheus would ignore is refused
      object: manifests/checkout-service.yaml
      expect: { allowed: false, policy: prometheus, rule: scrape }
    - name: when Tekton copies the Pipeline's marks over the run's, they are put back
      user: system:serviceaccount:tekton-pipelines:tekton-pipelines-controller
      oldObject: manifests/release-run.yaml
      object:
        apiVersion: tekton.dev/v1
        kind: PipelineRun
        metadata:
          name: release-41
          namespace: ci
          labels: { kapp.k14s.io/app: '1700000001' }
          annotations: { kapp.k14s.io/identity: v1;ci/tekton.dev/Pipeline/release;tekton.dev/v1 }
        spec: { pipelineRef: { name: release } }
      expect:
        allowed: true
        values:
          $.metadata.labels: [{ kapp.k14s.io/app: '1700000041' }]
          $.metadata.annotations['kapp.k14s.io/identity']: [v1;ci/tekton.dev/PipelineRun/release-41;tekton.dev/v1]
