apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: toleration-rbac }
spec:
  description: Makes every way onto a tainted node a permission that RBAC grants.
  match: { kinds: [Pod, Binding] }

  paramsSchema:
    type: object
    properties:
      ignoredKeys:
        description: Taint keys that anyone may tolerate.
        type: array
        items: { type: string, minLength: 1 }
        default: []
      extendedResources:
        description: Whether asking for an extended resource needs a grant. Turn it off where the ExtendedResourceToleration plugin is off.
        type: boolean
        default: true
      controllers:
        description: Users and groups that are not asked, since what they act on was judged when it was written.
        type: array
        items: { type: string, minLength: 1 }
        default:
          - system:serviceaccount:kube-system:cronjob-controller
          - system:serviceaccount:kube-system:daemon-set-controller
          - system:serviceaccount:kube-system:deployment-controller
          - system:serviceaccount:kube-system:job-controller
          - system:serviceaccount:kube-system:replicaset-controller
          - system:serviceaccount:kube-system:replication-controller
          - system:serviceaccount:kube-system:statefulset-controller
          - system:kube-controller-manager
          - system:kube-scheduler
          - system:nodes
          - system:node:*
      deputies:
        description: Users and groups that write what others tell them to. The pod's service account is asked in their place.
        type: array
        items: { type: string, minLength: 1 }
        default:
          - system:serviceaccount:tekton-pipelines:*
          - system:serviceaccount:openshift-pipelines:*
          - system:serviceaccount:argo:argo*
          - system:serviceaccount:argo-workflows:argo*
          - system:serviceaccount:argo-events:argo*
          - system:serviceaccount:argo-rollouts:argo*
          - system:serviceaccount:argocd:*
          - system:serviceaccount:openshift-gitops:*
          - system:serviceaccount:flux-system:*

  when: '!requestedBy(params.controllers) || variables.byDeputy'

  variables:
    byDeputy: requestedBy(params.deputies)
    isBinding: request.kind.kind == 'Binding'
    nodeName: "variables.isBinding ? object.target.name : given(subject.spec.?nodeName, '')"
    serviceAccount: >-
      'system:serviceaccount:' + request.namespace + ':' + (!variables.isBinding ? subject.serviceAccountName
        : lookup('v1', 'Pod', request.namespace, request.name).?spec.?serviceAccountName.orValue('default'))
    grantee: >-
      !variables.byDeputy ? request.userInfo : {
        'username': variables.serviceAccount,
        'groups': ['system:serviceaccounts', 'system:serviceaccounts:' + request.namespace, 'system:authenticated']
      }
    who: >-
      !variables.byDeputy ? request.userInfo.username
        : variables.serviceAccount + ' (asked in place of ' + request.userInfo.username + ')'

  functions:
    # A custom resource keeps the null that a template leaves in an empty field.
    given(field, otherwise): 'field.orValue(null) == null ? otherwise : field.value()'
    granted(name): >-
      authorizerOf(variables.grantee).group('tollgate.dev').resource('tolerations')
        .namespace(request.namespace).name(name).check('create').allowed()
    # A taint has the fields of the toleration that it calls for, so these take either.
    keyOf(t): "given(t.?key, '') == '' ? '*' : t.key"
    nameOf(t): >-
      keyOf(t) != '*' && given(t.?operator, '') in ['', 'Equal'] ? t.key + '=' + given(t.?value, '') : keyOf(t)
    isFree(t): >-
      given(t.?key, '') in params.ignoredKeys || keyOf(t) + ':' + given(t.?effect, '') in [
        'node.kubernetes.io/not-ready:NoExecute',
        'node.kubernetes.io/unreachable:NoExecute',
        'node.kubernetes.io/memory-pressure:NoSchedule'
      ]
    mayTolerate(t): isFree(t) || granted(keyOf(t)) || granted(nameOf(t))
    narrowest(t): "given(t.?value, '') == '' ? keyOf(t) : nameOf(t)"
    describe(t): "keyOf(t) == '*' ? 'every taint' : narrowest(t) + (given(t.?effect, '') == '' ? '' : ':' + t.effect)"
    askFor(names): >-
      'Ask for the RBAC rule {apiGroups: [tollgate.dev], resources: [tolerations], verbs: [create], resourceNames: ["'
        + names.join('", "') + '"]}'

  rules:
    - name: tolerations
      forEach: pod.spec.tolerations
      validate: mayTolerate(item)
      at: item
      message: >-
        {{ variables.who }} may not tolerate {{ describe(item) }} in namespace {{ request.namespace }}.
        {{ askFor([narrowest(item)]) }}

    - name: node
      description: The scheduler never sees a pod that names its node, so nothing else holds it against the taints.
      when: variables.nodeName != ''
      variables:
        node: lookup('v1', 'Node', '', variables.nodeName)
        # A node that is not there yet could come with any taint.
        taints: >-
          !variables.node.hasValue() ? [{}] : jsonPath(variables.node.value(), '$.spec.taints[*]').filter(t,
            t.effect in ['NoSchedule', 'NoExecute'] && !t.key.startsWith('node.kubernetes.io/'))
        refused: variables.taints.filter(t, !mayTolerate(t))
      validate: size(variables.refused) == 0
      at: 'variables.isBinding ? object.target.name : subject.spec.nodeName'
      message: >-
        {{ variables.who }} may not put a pod on {{ variables.node.hasValue() ? 'node' : 'the unknown node' }}
        {{ variables.nodeName }}, which needs a toleration of {{ variables.refused.map(t, describe(t)).join(' and ') }},
        in namespace {{ request.namespace }}. {{ askFor(variables.refused.map(t, narrowest(t))) }}

    - name: runtime-class
      description: Kubernetes adds a RuntimeClass's tolerations to the pod, by which time its author is out of sight.
      forEach: >-
        lookup('node.k8s.io/v1', 'RuntimeClass', '', pod.spec.runtimeClassName).?scheduling.?tolerations
      when: given(pod.spec.?runtimeClassName, '') != ''
      validate: mayTolerate(item)
      at: pod.spec.runtimeClassName
      message: >-
        {{ variables.who }} may not use RuntimeClass {{ pod.spec.runtimeClassName }}, which tolerates
        {{ describe(item) }}, in namespace {{ request.namespace }}. {{ askFor([narrowest(item)]) }}

    - name: extended-resources
      description: The ExtendedResourceToleration plugin turns the name of such a resource into a toleration.
      when: params.extendedResources
      forEach: containers
      variables:
        resources: given(item.?resources.?requests, {}).merge(given(item.?resources.?limits, {}))
        refused: >-
          variables.resources.filter(name, name.contains('/') && !name.contains('kubernetes.io/') &&
            !(name in params.ignoredKeys) && !granted(name))
      validate: size(variables.refused) == 0
      at: item.resources
      message: >-
        {{ variables.who }} may not ask for {{ variables.refused.join(' and ') }} in namespace {{ request.namespace }}:
        container {{ item.name }} would come to tolerate the taint of that name. {{ askFor(variables.refused) }}

    - name: rollback
      description: The controller answers this annotation by restoring an old template, which nobody has judged.
      match: { kinds: [Deployment] }
      variables:
        revision: object.metadata.?annotations[?'deprecated.deployment.rollback.to']
      when: >-
        variables.revision.hasValue() && (oldObject == null ||
          variables.revision != oldObject.metadata.?annotations[?'deprecated.deployment.rollback.to'])
      validate: granted('*')
      at: object.metadata.annotations['deprecated.deployment.rollback.to']
      message: >-
        {{ variables.who }} may not roll back with deprecated.deployment.rollback.to in namespace
        {{ request.namespace }}, since the old template could tolerate every taint. Use `kubectl rollout undo`.
        {{ askFor(['*']) }}
