{{- if .Values.crds.install }}
{{- range $kind, $type := dict
  "Policy" (dict "plural" "policies" "columns" (dict "Use" "use" "Action" "action"))
  "Workload" (dict "plural" "workloads" "columns" (dict "Group" "group" "Kind" "kind"))
  "Exception" (dict "plural" "exceptions" "columns" (dict "Policy" "policy" "Expires" "expires"))
}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ $type.plural }}.tollgate.dev
  labels: {{- include "tollgate.labels" $ | nindent 4 }}
  annotations:
    # Deleting a CRD deletes its objects.
    helm.sh/resource-policy: keep
spec:
  group: tollgate.dev
  scope: Cluster
  names: { kind: {{ $kind }}, plural: {{ $type.plural }}, singular: {{ lower $kind }}, categories: [tollgate] }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      additionalPrinterColumns:
        {{- range $title, $field := $type.columns }}
        - { name: {{ $title }}, type: string, jsonPath: .spec.{{ $field }} }
        {{- end }}
        - { name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason' }
        - { name: Age, type: date, jsonPath: .metadata.creationTimestamp }
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            # With a schema here the API server could drop a misspelt field in silence. Tollgate refuses it by name.
            spec:
              description: "`policy schema {{ $kind }}` prints the fields. Tollgate checks them at admission."
              type: object
              x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              properties:
                conditions:
                  description: Ready tells whether this version is in force, and gives the errors if not.
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status]
                    properties:
                      type: { type: string }
                      status: { type: string }
                      reason: { type: string }
                      message: { type: string }
                      observedGeneration: { type: integer, format: int64 }
                      lastTransitionTime: { type: string, format: date-time }
                lastGood:
                  description: The spec that is in force while the newest one has errors.
                  type: array
                  maxItems: 1
                  items: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
---
# Without a type of this name, `kubectl auth can-i create tolerations.tollgate.dev/KEY` asks about another resource.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tolerations.tollgate.dev
  labels: {{- include "tollgate.labels" . | nindent 4 }}
spec:
  group: tollgate.dev
  scope: Namespaced
  names: { kind: Toleration, plural: tolerations, singular: toleration }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: A virtual resource. The right to create one named after a taint is the right to tolerate it.
          type: object
          x-kubernetes-validations:
            - { rule: "false", message: a Toleration exists only as a name in RBAC rules and cannot be stored }
{{- end }}
