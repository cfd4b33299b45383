apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: build-isolation }
spec:
  description: Puts builds on dedicated pools of nodes, and keeps them there.
  match: { kinds: [Pod] }

  paramsSchema:
    type: object
    required: [pools]
    properties:
      builds:
        description: Label selectors, any of which marks a pod as a build.
        type: array
        items: &selector
          type: object
          properties:
            matchLabels: { type: object, additionalProperties: { type: string } }
            matchExpressions:
              type: array
              items:
                type: object
                required: [key, operator]
                properties:
                  key: { type: string }
                  operator: { type: string, enum: [In, NotIn, Exists, DoesNotExist] }
                  values: { type: array, items: { type: string } }
        default:
          - matchExpressions: [{ key: openshift.io/build.name, operator: Exists }]
          - matchExpressions: [{ key: tekton.dev/taskRun, operator: Exists }]
          - matchExpressions: [{ key: tekton.dev/pipelineRun, operator: Exists }]
          - matchExpressions: [{ key: buildrun.shipwright.io/name, operator: Exists }]
          - matchExpressions: [{ key: build.shipwright.io/name, operator: Exists }]
      buildNamespaces:
        description: Namespaces in which every pod is a build.
        type: array
        items: &name { type: string, minLength: 1 }
        default: []
      pools:
        description: The pools of build nodes.
        type: array
        minItems: 1
        x-unique-by: name
        items:
          type: object
          required: [name, taint, nodeSelector]
          properties:
            name: *name
            taint:
              type: object
              required: [key]
              properties:
                key: &key { type: string, x-format: labelKey }
                value: &value { type: string, x-format: labelValue }
                effect: { type: string, enum: [NoSchedule, NoExecute, PreferNoSchedule], default: NoSchedule }
            nodeSelector: { type: object, minProperties: 1, propertyNames: *key, additionalProperties: *value }
            refinable:
              description: The node labels by which a build may choose within the pool.
              type: array
              items: *name
              default: []
      assign:
        description: The first entry whose conditions all hold gives the pool. Without it, every build gets the first pool.
        type: array
        minItems: 1
        items:
          type: object
          required: [pool]
          properties:
            pool: { description: null lets the build off., type: [string, 'null'], x-enum-from: '$.pools[*].name' }
            namespaces: &names { type: array, minItems: 1, items: *name }
            namespaceSelector: *selector
            selector: *selector
            users: *names
            groups: *names
      allowedLabels:
        description: Node labels that something of the administrator's adds to builds, such as Kueue or node-requirements.
        type: array
        items: *name
        default: []
      controllers:
        description: Users and groups whose pods are not judged, since the workload that they come from was.
        type: array
        items: *name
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
        description: Users and groups that write what others tell them to. A build of theirs keeps the pool that it comes with.
        type: array
        items: *name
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

  when: variables.isBuild && !requestedBy(params.controllers) && variables.hasPool

  variables:
    # A Tekton run does not have the labels that Tekton will give its pods.
    podLabels: >-
      request.kind.group != 'tekton.dev' ? labels : labels.merge(request.kind.kind == 'TaskRun'
        ? {'tekton.dev/taskRun': request.name}
        : {'tekton.dev/taskRun': request.name, 'tekton.dev/pipelineRun': request.name})
    isBuild: >-
      request.namespace.matchesGlob(params.buildNamespaces) || params.builds.exists(b, b.selects(variables.podLabels))
    assignment: 'has(params.assign) ? params.?assign.value().filter(a, applies(a))[?0].?pool : params.pools[?0].?name'
    assigned: params.pools.filter(p, variables.assignment == optional.of(p.name))
    # In order of precedence: where it rightly is, where a deputy was told to put it, where it was, where it belongs.
    candidates: >-
      variables.assigned.filter(p, isPlaced(pod, p))
        + (requestedBy(params.deputies) ? params.pools.filter(p, isPlaced(pod, p)) : [])
        + (oldPod != null ? params.pools.filter(p, isPlaced(oldPod, p)) : [])
        + variables.assigned
    hasPool: variables.assignment != optional.of(dyn(null)) && size(variables.candidates) > 0
    pool: variables.candidates[0]
    nodeSelector: given(pod.spec.?nodeSelector, {})
    selectable: variables.pool.nodeSelector.keys() + variables.pool.refinable + params.allowedLabels
    requiredTerms: >-
      jsonPath(pod, '$.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[*]')
    allTerms: >-
      variables.requiredTerms +
        jsonPath(pod, '$.spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[*].preference')
    namespaceChoice: >-
      ['scheduler.alpha.kubernetes.io/node-selector', 'openshift.io/node-selector']
        .map(key, namespaceObject.?metadata.?annotations[?key].orValue('')).join(',')
        .replace(' ', '').split(',').filter(pair, pair != '')
    runtimeChoice: >-
      given(pod.spec.?runtimeClassName, '') == '' ? {} :
        lookup('node.k8s.io/v1', 'RuntimeClass', '', pod.spec.runtimeClassName).?scheduling.?nodeSelector.orValue({})

  functions:
    # A custom resource keeps the null that a template leaves in an empty field.
    given(field, otherwise): 'field.orValue(null) == null ? otherwise : field.value()'
    applies(a): >-
      (!has(a.namespaces) || request.namespace.matchesGlob(a.namespaces)) &&
      (!has(a.selector) || a.selector.selects(variables.podLabels)) &&
      (!has(a.namespaceSelector) || a.namespaceSelector.selects(namespaceObject.?metadata.?labels.orValue({}))) &&
      (!has(a.users) || request.userInfo.username.matchesGlob(a.users)) &&
      (!has(a.groups) || request.userInfo.groups.exists(g, g.matchesGlob(a.groups)))
    tolerates(build, taint): >-
      jsonPath(build, '$.spec.tolerations[*]').exists(t,
        given(t.?effect, '') in ['', taint.effect] && (given(t.?operator, '') == 'Exists'
          ? given(t.?key, '') in ['', taint.key]
          : given(t.?key, '') == taint.key && given(t.?value, '') == taint.?value.orValue('')))
    isPlaced(build, pool): >-
      tolerates(build, pool.taint) &&
      pool.nodeSelector.all(key, value, build.spec.?nodeSelector[?key] == optional.of(value))
    conflictsWithPool(choice): requirements(choice).conflicts(requirements(variables.pool.nodeSelector))

  rules:
    - name: place
      when: '!isPlaced(pod, variables.pool)'
      variables:
        lacking: "tolerates(pod, variables.pool.taint) ? [] : [variables.pool.taint.merge({'operator': 'Equal'})]"
      mutate:
        default: { spec: { nodeSelector: '{{ variables.pool.nodeSelector }}' } }
        append: { spec: { tolerations: '{{ variables.lacking }}' } }

    - name: toleration
      validate: tolerates(pod, variables.pool.taint)
      at: pod.spec.?tolerations
      message: this build belongs in pool {{ variables.pool.name }}, and must tolerate its taint {{ variables.pool.taint.key }}

    - name: node-selector
      forEach: variables.pool.nodeSelector
      validate: variables.nodeSelector[?item] == optional.of(variables.pool.nodeSelector[item])
      at: pod.spec.?nodeSelector[?item]
      message: >-
        this build belongs in pool {{ variables.pool.name }}, and must select {{ item }}={{ variables.pool.nodeSelector[item] }},
        but it {{ item in variables.nodeSelector ? 'selects ' + item + '=' + variables.nodeSelector[item] : 'does not' }}

    - name: affinity
      description: Terms are alternatives, so one that a node of the pool can meet is enough.
      when: size(variables.requiredTerms) > 0
      validate: variables.requiredTerms.exists(term, size(conflictsWithPool(term)) == 0)
      at: pod.spec.affinity.nodeAffinity
      message: >-
        this build belongs in pool {{ variables.pool.name }}, which its node affinity rules out:
        {{ variables.requiredTerms.map(term, conflictsWithPool(term).join('; ')).join('; ') }}

    - name: node
      when: given(pod.spec.?nodeName, '') != ''
      variables:
        nodeLabels: lookup('v1', 'Node', '', pod.spec.nodeName).?metadata.?labels.orValue({})
      validate: "{'matchLabels': variables.pool.nodeSelector}.selects(variables.nodeLabels)"
      at: pod.spec.nodeName
      message: this build belongs in pool {{ variables.pool.name }}, of which node {{ pod.spec.nodeName }} is not a part

    - name: namespace
      when: size(variables.namespaceChoice) > 0
      variables:
        conflicts: conflictsWithPool(variables.namespaceChoice.join(','))
      validate: size(variables.conflicts) == 0
      at: object.metadata.?namespace
      message: >-
        the node selector of namespace {{ request.namespace }} rules out pool {{ variables.pool.name }}, where this build
        belongs: {{ variables.conflicts.join('; ') }}

    - name: runtime-class
      when: size(variables.runtimeChoice) > 0
      variables:
        conflicts: conflictsWithPool(variables.runtimeChoice)
      validate: size(variables.conflicts) == 0
      at: pod.spec.runtimeClassName
      message: >-
        RuntimeClass {{ pod.spec.runtimeClassName }} rules out pool {{ variables.pool.name }}, where this build belongs:
        {{ variables.conflicts.join('; ') }}

    - name: refinable-selector
      description: What the namespace or the RuntimeClass selects is the administrator's choice, not the build's.
      forEach: variables.nodeSelector
      validate: >-
        item in variables.selectable ||
        item + '=' + variables.nodeSelector[item] in variables.namespaceChoice ||
        variables.runtimeChoice[?item] == variables.nodeSelector[?item]
      at: pod.spec.nodeSelector[item]
      message: >-
        a build in pool {{ variables.pool.name }} may not choose nodes by {{ item }};
        the pool offers {{ variables.pool.refinable }}

    - name: refinable-affinity
      description: A preference steers a build as surely as a requirement does, so long as the node has room.
      forEach: >-
        jsonPath(variables.allTerms, '$[*].matchExpressions[*]') + jsonPath(variables.allTerms, '$[*].matchFields[*]')
      validate: item.key in variables.selectable
      message: >-
        a build in pool {{ variables.pool.name }} may not choose nodes by
        {{ item.key + (item.key == 'metadata.name' ? ' (' + item.values.join(', ') + ')' : '') }};
        the pool offers {{ variables.pool.refinable }}
