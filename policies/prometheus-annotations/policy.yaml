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
    ports: >-
      request.kind.kind == 'Service' ? jsonPath(subject, '$.spec.ports[*]')
        : jsonPath(subject, '$.spec.containers[*].ports[*]') + jsonPath(subject, '$.spec.initContainers[*].ports[*]')

  functions:
    typos(written, key): 'size(written) > size(key) + 2 ? size(written) : editDistance(written.lowerAscii(), key)'

  rules:
    - name: port-name
      when: &hasPort "'prometheus.io/port' in annotations"
      variables:
        named: variables.ports.filter(port, port.?name == annotations[?'prometheus.io/port'])[?0]
        number: variables.named.?containerPort.or(variables.named.?port).optMap(number, string(number))
      mutate:
        set: { metadata: { annotations: { prometheus.io/port: '{{ variables.number }}' } } }

    - name: port
      when: *hasPort
      variables:
        port: annotations['prometheus.io/port']
      validate: variables.port.matches('^[1-9][0-9]{0,4}$') && int(variables.port) <= 65535
      at: annotations['prometheus.io/port']
      message: prometheus.io/port must be a number from 1 to 65535 or the name of a port, not "{{ variables.port }}"

    - name: switches
      forEach: "['prometheus.io/scrape', 'prometheus.io/probe']"
      when: item in annotations
      validate: annotations[item] in ['true', 'false']
      message: '{{ item }} must be "true" or "false", not "{{ annotations[item] }}"'

    - name: scheme
      when: "'prometheus.io/scheme' in annotations"
      validate: annotations['prometheus.io/scheme'] in ['http', 'https']
      message: prometheus.io/scheme must be "http" or "https", not "{{ annotations['prometheus.io/scheme'] }}"

    - name: path
      when: "'prometheus.io/path' in annotations"
      validate: annotations['prometheus.io/path'].startsWith('/')
      message: prometheus.io/path must start with "/", but is "{{ annotations['prometheus.io/path'] }}"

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
