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
      controllers:
        description: Kubernetes' own controllers, which are exempt too.
        type: array
        items: *name
        default:
          - system:serviceaccount:kube-system:*-controller
          - system:serviceaccount:kube-system:generic-garbage-collector
          - system:serviceaccount:kube-system:horizontal-pod-autoscaler
          - system:serviceaccount:kube-system:persistent-volume-binder
          - system:serviceaccount:kube-system:pod-garbage-collector
          - system:serviceaccount:kube-system:legacy-service-account-token-cleaner
          - system:serviceaccount:kube-system:root-ca-cert-publisher
          - system:apiserver
          - system:kube-controller-manager
          - system:kube-scheduler
          - system:nodes

  when:
    - '!requestedBy(params.controllers)'
    - '!request.userInfo.username.matchesGlob(params.users)'
    - '!request.userInfo.groups.exists(group, group.matchesGlob(params.groups))'

  variables:
    managedByServer: >-
      ['uid', 'resourceVersion', 'generation', 'managedFields', 'selfLink', 'creationTimestamp', 'deletionTimestamp',
       'deletionGracePeriodSeconds']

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
      validate: item.matchesGlob(params.keys)
      at: object.metadata.?labels[?item]
      message: the label {{ item }} may not change, since the editable keys are {{ params.keys }}

    - name: annotations
      description: kubectl rewrites its own annotation with each apply, whatever was edited.
      forEach: changed(oldAnnotations, annotations)
      validate: item.matchesGlob(params.keys) || item == 'kubectl.kubernetes.io/last-applied-configuration'
      at: object.metadata.?annotations[?item]
      message: the annotation {{ item }} may not change, since the editable keys are {{ params.keys }}
