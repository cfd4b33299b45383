apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: pipelines }
spec:
  policies: [policies]
  context: [context]
  cases:
    - name: a worker gets its pipeline's labels and annotations
      object: manifests/worker.yaml
      expect:
        allowed: true
        values:
          $.metadata.labels.team: [vision]
          $.metadata.annotations: [{ example.com/cost-centre: '42' }]
    - name: a pipeline can give its pods nothing else
      object: manifests/montage.yaml
      expect: { allowed: false, policy: pipeline-pods, message: may not have namespace }
    - name: a user cannot put a finalizer on a pipeline
      oldObject: context/edges.yaml
      object: &held
        apiVersion: data.example.com/v1
        kind: Pipeline
        metadata: { name: edges, namespace: data, finalizers: [data.example.com/drain] }
      expect: { allowed: false, policy: pipeline-edits, rule: finalizers }
    - name: its operator can
      user: system:serviceaccount:data:pipeline-operator
      oldObject: context/edges.yaml
      object: *held
      expect: { allowed: true }
