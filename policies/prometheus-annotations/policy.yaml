apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: prometheus-annotations }
spec:
  description: Refuses prometheus.io annotations that Prometheus would silently ignore, and resolves named ports.
  match: { kinds: [Pod, Service] }

  paramsSchema:
    type: object
    properties:
      otherKeys:
        description: Further keys that your Prometheus reads, which are not taken for misspellings. * is any text.
        type: array
        items: { type: string, minLength: 1 }
        default: [prometheus.io/param_*, prometheus.io/scrape-slow, prometheus.io/scrape_slow]

  variables:
    keys: "['scrape', 'probe', 'scheme', 'path', 'port'].map(name, 'prometheus.io/' + name)"
    portName: annotations[?'prometheus.io/port']
    containerPorts: >-
      jsonPath(subject, '$.spec.containers[*].ports[*]') + jsonPath(subject, '$.spec.initContainers[*].ports[*]')
    isScraped: annotations.exists(key, key.startsWith('prometheus.io/scrape') && annotations[key] == 'true')

  functions:
    named(ports): ports.filter(port, port.?name == variables.portName)
    typos(written, key): 'size(written) > size(key) + 2 ? size(written) : editDistance(written.lowerAscii(), key)'

  rules:
    - name: pod-port-name
      match: { kinds: [Pod] }
      when: variables.portName.hasValue()
      variables:
        number: named(variables.containerPorts)[?0].?containerPort.optMap(number, string(number))
      mutate:
        set: { metadata: { annotations: { prometheus.io/port: '{{ variables.number }}' } } }

    - name: service-port-name
      description: Prometheus scrapes the pods behind a Service, at their own addresses, but probes the Service itself.
      match: { kinds: [Service] }
      when: variables.portName.hasValue()
      forEach: named(jsonPath(subject, '$.spec.ports[*]'))
      variables:
        target: item.?targetPort.orValue(0)
        number: 'variables.isScraped && type(variables.target) == int && variables.target > 0 ? variables.target : item.port'
      mutate:
        set: { metadata: { annotations: { prometheus.io/port: '{{ string(variables.number) }}' } } }

    # The value is the item, so that an update cannot swap an old mistake for a new one.
    - name: port
      forEach: $.metadata.annotations['prometheus.io/port']
      validate: item.matches('^[1-9][0-9]{0,4}$') && int(item) <= 65535
      message: prometheus.io/port must be a number from 1 to 65535 or the name of a port, not "{{ item }}"

    - name: scrape
      forEach: $.metadata.annotations['prometheus.io/scrape']
      validate: item in ['true', 'false']
      message: prometheus.io/scrape must be "true" or "false", not "{{ item }}"

    - name: probe
      forEach: $.metadata.annotations['prometheus.io/probe']
      validate: item in ['true', 'false']
      message: prometheus.io/probe must be "true" or "false", not "{{ item }}"

    - name: scheme
      forEach: $.metadata.annotations['prometheus.io/scheme']
      validate: item in ['http', 'https']
      message: prometheus.io/scheme must be "http" or "https", not "{{ item }}"

    - name: path
      forEach: $.metadata.annotations['prometheus.io/path']
      validate: item.startsWith('/')
      message: prometheus.io/path must start with "/", but is "{{ item }}"

    - name: spelling
      action: Warn
      forEach: annotations
      variables:
        meant: variables.keys.filter(key, typos(item, key) <= 2).sortBy(key, typos(item, key))[?0]
      validate: >-
        item in variables.keys || item.matchesGlob(params.otherKeys) ||
        !(item.startsWith('prometheus.io/') || variables.meant.hasValue())
      at: annotations[item]
      message: >-
        Prometheus does not read {{ item }}{{ variables.meant.optMap(key, ': did you mean ' + key + '?').orValue('') }}
