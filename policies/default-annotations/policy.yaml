apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: default-annotations }
spec:
  description: Gives pods and Services the annotations that they lack.

  paramsSchema:
    type: object
    properties:
      pod: &annotations
        description: Annotations for pods. An unquoted true or 443 becomes the string.
        type: object
        propertyNames: { x-format: annotationKey }
        additionalProperties: { type: [string, number, boolean] }
        default: {}
      service:
        <<: *annotations
        description: Annotations for Services.

  # Another policy might deny what is added, and nothing may block the removal of a finalizer.
  when: oldObject == null || sets.contains(finalizers(object), finalizers(oldObject))

  functions:
    finalizers(holder): jsonPath(holder, '$.metadata.finalizers[*]')
    asText(given): given.transformMap(key, value, string(value))

  rules:
    - name: pod
      match: { kinds: [Pod] }
      mutate:
        default: { metadata: { annotations: '{{ asText(params.pod) }}' } }

    - name: service
      match: { kinds: [Service] }
      mutate:
        default: { metadata: { annotations: '{{ asText(params.service) }}' } }
