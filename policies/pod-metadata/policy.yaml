apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: pod-metadata }
spec:
  description: Lets a custom resource give labels and annotations, and no other metadata, to its pods.

  paramsSchema:
    type: object
    required: [group, version, kind, podLabel]
    properties:
      group: { description: The resource's API group., type: string, x-format: apiGroup }
      version: { description: The API version in which a pod's resource is read., type: string, x-format: apiVersion }
      kind: { description: The resource's kind., type: string, minLength: 1 }
      path:
        description: The JSONPath of the block that holds labels and annotations.
        type: string
        x-format: jsonPath
        default: $.spec.metadata
      podLabel: { description: The label by which a pod names its resource., type: string, x-format: labelKey }

  variables:
    blocks: jsonPath(object, params.path)
    podsResource: lookup(params.group + '/' + params.version, params.kind, request.namespace, labels[params.podLabel])
    # These say who manages an object. On a pod they would have that tool claim it, or prune it.
    ownershipKeys: >-
      ['kapp.k14s.io/*', 'argocd.argoproj.io/tracking-id', 'kubectl.kubernetes.io/last-applied-configuration']

  functions:
    entries(block, field): 'type(block) == map && type(block[?field].orValue(null)) == map ? block[field] : {}'
    everyEntry(field): >-
      variables.blocks.map(block,
        entries(block, field).transformList(key, value, {'key': key, 'value': value, 'holder': block[field]})).flatten()
    # Each of these gives the reasons why no pod could carry an entry.
    labelFaults(key, value): >-
      format.qualifiedName().validate(key).orValue([]) +
        (type(value) == string ? format.labelValue().validate(value).orValue([]) : ['the value must be a string'])
    annotationFaults(key, value): >-
      format.qualifiedName().validate(key.lowerAscii()).orValue([]) +
        (type(value) == string ? [] : ['the value must be a string'])

  rules:
    - name: shape
      match: &resource { kinds: ['{{ params.kind }}.{{ params.group }}'] }
      forEach: variables.blocks
      variables:
        isMap: >-
          type(item) == map && ['labels', 'annotations'].all(field, type(item[?field].orValue(null)) in [map, null_type])
        bytes: entries(item, 'annotations').transformList(key, value, type(value) == string, size(bytes(key + value))).sum()
      validate: variables.isMap && variables.bytes <= 256 * 1024
      at: item
      message: >-
        {{ variables.isMap ? 'no pod could carry more than 256 KiB of annotations'
          : params.path + ' must be a map, and so must its labels and annotations' }}

    - name: fields
      match: *resource
      forEach: variables.blocks.filter(block, type(block) == map)
      variables:
        others: item.filter(field, !(field in ['labels', 'annotations']) && item[field] != null)
      validate: size(variables.others) == 0
      at: item[variables.others[0]]
      message: >-
        {{ params.path }} may not have {{ variables.others.join(', ') }}: only labels and annotations are editable

    - name: labels
      match: *resource
      forEach: everyEntry('labels')
      validate: size(labelFaults(item.key, item.value)) == 0
      at: item.holder[item.key]
      message: "no pod could carry the label {{ item.key }}: {{ labelFaults(item.key, item.value).join(', ') }}"

    - name: annotations
      match: *resource
      forEach: everyEntry('annotations')
      validate: size(annotationFaults(item.key, item.value)) == 0
      at: item.holder[item.key]
      message: "no pod could carry the annotation {{ item.key }}: {{ annotationFaults(item.key, item.value).join(', ') }}"

    - name: copy
      description: >-
        Only Pods get them, since a template would hold on to today's values. An entry that was stored before this
        policy, and that no pod could carry, is passed over.
      match: { kinds: [Pod], operations: [CREATE] }
      when: request.kind.kind == 'Pod' && params.podLabel in labels
      forEach: jsonPath(variables.podsResource.orValue({}), params.path)
      variables:
        labels: >-
          entries(item, 'labels').transformMap(key, value,
            !key.matchesGlob(variables.ownershipKeys) && size(labelFaults(key, value)) == 0, value)
        annotations: >-
          entries(item, 'annotations').transformMap(key, value,
            !key.matchesGlob(variables.ownershipKeys) && size(annotationFaults(key, value)) == 0, value)
      mutate:
        default: { metadata: { labels: '{{ variables.labels }}', annotations: '{{ variables.annotations }}' } }
