apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: metadata-edits }
spec:
  description: Lets an update change nothing in an object's metadata but its labels and annotations.
  match: { operations: [UPDATE] }

  paramsSchema:
    type: object
    properties:
      keys:
        description: The labels and annotations that may be added, changed or removed. * is any text.
        type: array
        items: &name { type: string, minLength: 1 }
        default: ['*']
      users: { description: Users who are exempt., type: array, items: *name, default: [] }
      groups: { description: Groups whose members are exempt., type: array, items: *name, default: [] }

  when:
    - '!request.userInfo.username.matchesGlob(params.users)'
    - '!request.userInfo.groups.exists(group, group.matchesGlob(params.groups))'
    - '!variables.byKubernetes'

  variables:
    managedByServer: >-
      ['uid', 'resourceVersion', 'generation', 'managedFields', 'selfLink', 'creationTimestamp', 'deletionTimestamp',
       'deletionGracePeriodSeconds']
    # What other policies would add to any update is not the requester's edit.
    byPolicies: mutatedOldObject().metadata
    byKubernetes: >-
      requestedBy(['system:apiserver', 'system:kube-controller-manager', 'system:kube-scheduler', 'system:nodes']) ||
      request.userInfo.username.startsWith('system:serviceaccount:kube-system:') &&
        request.userInfo.username.substring(size('system:serviceaccount:kube-system:')) in variables.controllers
    # By name, since add-ons have accounts in kube-system too.
    controllers: >-
      ['attachdetach-controller', 'bootstrap-signer', 'certificate-controller', 'clusterrole-aggregation-controller',
       'cronjob-controller', 'daemon-set-controller', 'deployment-controller', 'disruption-controller',
       'endpoint-controller', 'endpointslice-controller', 'endpointslicemirroring-controller',
       'ephemeral-volume-controller', 'expand-controller', 'generic-garbage-collector', 'horizontal-pod-autoscaler',
       'job-controller', 'legacy-service-account-token-cleaner', 'namespace-controller', 'node-controller',
       'persistent-volume-binder', 'pod-garbage-collector', 'pv-protection-controller', 'pvc-protection-controller',
       'replicaset-controller', 'replication-controller', 'resource-claim-controller', 'resourcequota-controller',
       'root-ca-cert-publisher', 'route-controller', 'service-account-controller', 'service-cidrs-controller',
       'service-controller', 'statefulset-controller', 'ttl-after-finished-controller', 'ttl-controller',
       'volumeattributesclass-protection-controller']

  functions:
    changed(before, after): before.merge(after).filter(key, before[?key] != after[?key])
    # To the API server, an empty field is an absent one.
    filled(metadata): metadata.transformMap(field, value, !(value in [null, '', []]), value)

  rules:
    - name: fields
      forEach: changed(filled(oldObject.metadata), filled(object.metadata))
      validate: item in ['labels', 'annotations', 'finalizers'] || item in variables.managedByServer
      at: object.metadata[?item]
      message: metadata.{{ item }} may not change, since only labels and annotations are editable

    - name: finalizers
      description: One may always be removed, or nothing could finish being deleted.
      forEach: $.metadata.finalizers[*]
      validate: item in jsonPath(oldObject, '$.metadata.finalizers[*]')
      message: '{{ item }} may not be added to metadata.finalizers, since only labels and annotations are editable'

    - name: labels
      forEach: changed(oldLabels, labels)
      validate: item.matchesGlob(params.keys) || labels[?item] == variables.byPolicies.?labels[?item]
      at: object.metadata.?labels[?item]
      message: the label {{ item }} may not change, since the editable keys are {{ params.keys }}

    - name: annotations
      description: kubectl rewrites its own annotation with each apply, whatever was edited.
      forEach: changed(oldAnnotations, annotations)
      validate: >-
        item.matchesGlob(params.keys) || item == 'kubectl.kubernetes.io/last-applied-configuration' ||
        annotations[?item] == variables.byPolicies.?annotations[?item]
      at: object.metadata.?annotations[?item]
      message: the annotation {{ item }} may not change, since the editable keys are {{ params.keys }}
