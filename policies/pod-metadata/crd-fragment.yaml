# The schema of the block, for a CustomResourceDefinition. With it the API server itself refuses or drops any other
# field, so long as the block does not have x-kubernetes-preserve-unknown-fields.
type: object
description: Metadata for the pods of this resource. Only labels and annotations are editable.
properties:
  labels:
    type: object
    description: Labels that new pods get, unless they have the key already.
    additionalProperties:
      type: string
      maxLength: 63
      pattern: ^(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?$
  annotations:
    type: object
    description: Annotations that new pods get, unless they have the key already.
    additionalProperties:
      type: string
