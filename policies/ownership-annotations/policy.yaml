apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: ownership-annotations }
spec:
  description: Keeps kapp's mark of ownership from being overwritten by controllers that copy a parent's annotations.

  paramsSchema:
    type: object
    properties:
      identityKey:
        description: The annotation that holds v1;NAMESPACE/GROUP/KIND/NAME;APIVERSION.
        type: string
        x-format: annotationKey
        pattern: '(^|/)[^/]{1,50}$' # leaves room for the unique key's ID
        default: kapp.k14s.io/identity
      labels:
        description: The labels that are restored with it.
        type: array
        items: { type: string, x-format: labelKey }
        default: [kapp.k14s.io/app, kapp.k14s.io/association]
      owners:
        description: Users and groups whose updates are never undone.
        type: array
        items: { type: string, minLength: 1 }
        default: []

  # An object whose name is yet to be generated cannot be named by an identity.
  when: object.metadata.?name.orValue('') != ''

  variables:
    # The API version is left out, since one object can be written through several.
    self: >-
      'v1;' + [object.metadata.?namespace.orValue(''), request.kind.group, request.kind.kind, object.metadata.name]
        .join('/') + ';'
    identity: annotations[?params.identityKey].orValue('')

  functions:
    namesItself(identity): type(identity) == string && identity.startsWith(variables.self)
    uniqueKeyValues(keys): keys.transformList(key, value, key.startsWith(params.identityKey + '.'), value)
    ownIdentities(keys): ([?keys[?params.identityKey]] + uniqueKeyValues(keys)).filter(value, namesItself(value))

  rules:
    - name: restore
      description: The object is owned, but this update would leave its plain key naming another, or none.
      match: { operations: [UPDATE] }
      variables:
        own: ownIdentities(oldAnnotations) + ownIdentities(annotations)
      when: size(variables.own) > 0 && !namesItself(variables.identity) && !requestedBy(params.owners)
      mutate:
        set:
          metadata:
            annotations: { '{{ params.identityKey }}': '{{ variables.own[0] }}' }
            labels: '{{ oldLabels.transformMap(key, value, key in params.labels, value) }}'

    - name: unique-key
      description: A parent's unique key has another ID, so a copy of it lands beside this one.
      when: namesItself(variables.identity) && !(variables.identity in uniqueKeyValues(annotations))
      variables:
        id: sha256(variables.self).substring(0, 12)
      mutate:
        set:
          metadata:
            annotations: { '{{ params.identityKey }}.{{ variables.id }}': '{{ variables.identity }}' }
