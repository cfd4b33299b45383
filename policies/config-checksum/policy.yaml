apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: config-checksum }
spec:
  description: Makes applying a workload roll its pods when, and only when, their ConfigMaps or Secrets have changed.
  match: { kinds: [Deployment, StatefulSet, DaemonSet] }

  paramsSchema:
    type: object
    properties:
      secrets:
        description: Whether Secrets are covered. Turn it off where Tollgate may not read them.
        type: boolean
        default: true
      controllers:
        description: Users and groups whose housekeeping on a workload must not roll its pods.
        type: array
        items: { type: string, minLength: 1 }
        default:
          - system:serviceaccount:kube-system:*-controller
          - system:serviceaccount:kube-system:generic-garbage-collector
          - system:serviceaccount:kube-system:horizontal-pod-autoscaler
          - system:kube-controller-manager

  when: oldPod == null || !(variables.isHousekeeping || variables.onlyRemovesFinalizers)

  variables:
    isHousekeeping: requestedBy(params.controllers) && pod.spec == oldPod.spec
    onlyRemovesFinalizers: >-
      !sets.contains(jsonPath(object, '$.metadata.finalizers[*]'), jsonPath(oldObject, '$.metadata.finalizers[*]')) &&
      object.spec == oldObject.spec && object.metadata.?labels == oldObject.metadata.?labels
    configMaps: >-
      contents('ConfigMap',
        jsonPath(pod, '$.spec.volumes[*].configMap.name') +
        jsonPath(pod, '$.spec.volumes[*].projected.sources[*].configMap.name') +
        jsonPath(containers, '$[*].env[*].valueFrom.configMapKeyRef.name') +
        jsonPath(containers, '$[*].envFrom[*].configMapRef.name'))
    secrets: >-
      contents('Secret',
        jsonPath(pod, '$.spec.volumes[*].secret.secretName') +
        jsonPath(pod, '$.spec.volumes[*].projected.sources[*].secret.name') +
        jsonPath(containers, '$[*].env[*].valueFrom.secretKeyRef.name') +
        jsonPath(containers, '$[*].envFrom[*].secretRef.name'))

  functions:
    # {NAME: {KEY: BASE64}}, for those that exist.
    contents(kind, names): >-
      names.distinct().map(name, lookup('v1', kind, request.namespace, name)).unwrapOpt()
        .transformMapEntry(_, found, {found.metadata.name: inBase64(found)})
    # A look-up gives an object as it is stored, where a Secret's stringData is part of its data.
    inBase64(found): >-
      found.kind == 'Secret' ? found.?data.orValue({})
        : found.?data.orValue({}).transformMap(key, text, base64.encode(bytes(text))).merge(found.?binaryData.orValue({}))
    plainOrKeyed(text): keyedDigest(text).orValue(sha256(text))

  rules:
    - name: configmap
      onIdleUpdate: true
      variables:
        checksum: 'size(variables.configMaps) == 0 ? dyn(null) : sha256(toJson(variables.configMaps))'
      mutate:
        set: { metadata: { annotations: { checksum.helm.kubernetes.io/configmap: '{{ variables.checksum }}' } } }

    - name: secret
      onIdleUpdate: true
      when: params.secrets
      variables:
        checksum: 'size(variables.secrets) == 0 ? dyn(null) : plainOrKeyed(toJson(variables.secrets))'
      mutate:
        set: { metadata: { annotations: { checksum.helm.kubernetes.io/secret: '{{ variables.checksum }}' } } }

    - name: digest-key
      action: Warn
      when: params.secrets
      validate: keyedDigest('').hasValue() || size(variables.secrets) == 0
      at: pod.metadata.?annotations[?'checksum.helm.kubernetes.io/secret']
      message: >-
        no digest key is set, so checksum.helm.kubernetes.io/secret is a plain digest, which lets whoever can read this
        {{ request.kind.kind }} or its pods test guesses at the Secrets' content. Set TOLLGATE_DIGEST_KEY
