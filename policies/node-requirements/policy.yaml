apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: node-requirements }
spec:
  description: Confines pods to the nodes that meet a set of requirements, and refuses those that no such node could run.
  match: { kinds: [Pod, Provisioner.karpenter.sh, NodePool.karpenter.sh] }

  paramsSchema:
    type: object
    x-format: nodeRequirements
    properties:
      labels:
        description: Labels that the node must have. Each is short for a requirement with In and one value.
        type: object
        propertyNames: &key { type: string, x-format: labelKey }
        additionalProperties: &value { type: [string, integer, boolean], x-format: labelValue }
        default: {}
      requirements:
        description: What else must hold of the node's labels.
        type: array
        default: []
        items: &requirement
          type: object
          x-format: nodeRequirement
          required: [key, operator]
          properties: &fields
            key: *key
            operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt] }
            values: { type: array, items: *value }
      preferences:
        description: What the scheduler should favour. These never deny.
        type: array
        default: []
        items:
          <<: *requirement
          properties: { <<: *fields, weight: { type: integer, minimum: 1, maximum: 100, default: 1 } }

  variables:
    required: requirements(params.labels).intersect(requirements(params.requirements))
    expressions: variables.required.expressions()
    nodeSelector: requirements(pod.spec.?nodeSelector.orValue({}))
    terms: >-
      jsonPath(pod, '$.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*]')
    # Terms are alternatives. For each, these are the reasons why no node could meet it.
    conflicts: >-
      size(variables.terms) == 0 ? [variables.nodeSelector.conflicts(variables.required)]
        : variables.terms.map(term, isEmpty(term) ? ['an empty term matches no node']
            : variables.nodeSelector.intersect(requirements(term)).conflicts(variables.required) +
              requirements(term.?matchFields.orValue([])).conflicts())
    feasible: variables.conflicts.exists(reasons, size(reasons) == 0)

  functions:
    isEmpty(term): size(jsonPath(term, '$.matchExpressions[*]') + jsonPath(term, '$.matchFields[*]')) == 0

  rules:
    - name: feasible
      validate: variables.feasible
      at: 'size(variables.terms) > 0 ? dyn(pod.spec.affinity.nodeAffinity) : pod.spec.nodeSelector'
      message: "no node could run this pod: {{ variables.conflicts.flatten().distinct().join('; ') }}"

    - name: every-term
      description: A term of their own would be one more alternative. An empty term, once filled, would be one too.
      when: [variables.feasible, '!isEmpty(item)']
      forEach: variables.terms
      mutate:
        target: item
        append: { matchExpressions: '{{ variables.expressions }}' }

    - name: first-term
      when: variables.feasible && size(variables.expressions) > 0
      mutate:
        default:
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms: [{ matchExpressions: '{{ variables.expressions }}' }]

    - name: preferences
      match: { kinds: [Pod] }
      forEach: params.preferences
      mutate:
        append:
          spec:
            affinity:
              nodeAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - weight: '{{ item.weight }}'
                    preference: { matchExpressions: '{{ requirements([item]).expressions() }}' }

    - name: provisioner
      match: { kinds: [Provisioner.karpenter.sh, NodePool.karpenter.sh] }
      variables:
        isPool: request.kind.kind == 'NodePool'
        labels: 'variables.isPool ? object.?spec.?template.?metadata.?labels : object.?spec.?labels'
        requirements: 'variables.isPool ? object.?spec.?template.?spec.?requirements : object.?spec.?requirements'
        contradictions: >-
          requirements(variables.labels.orValue({})).conflicts(requirements(variables.requirements.orValue([])))
      validate: size(variables.contradictions) == 0
      at: 'variables.isPool ? object.spec.template.spec.requirements : object.spec.requirements'
      message: >-
        no node could meet both the labels and the requirements of this {{ request.kind.kind }}:
        {{ variables.contradictions.join('; ') }}
