# One of Kubernetes' own policies. It sees Pods only, so a workload answers for the pods that it would make.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: memory-requests
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods] }
  validations:
    - expression: object.spec.containers.all(c, c.resources.?requests.?memory.hasValue())
      message: every container must request memory
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: memory-requests
spec:
  policyName: memory-requests
  validationActions: [Deny]
