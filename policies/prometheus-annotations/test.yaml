apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: prometheus-annotations }
spec:
  policies:
    - {
        apiVersion: tollgate.dev/v1,
        kind: Policy,
        metadata: { name: prometheus-annotations },
        spec: { use: prometheus-annotations },
      }
  cases:
    - name: good values pass as they are
      object: &pod
        apiVersion: v1
        kind: Pod
        metadata:
          generateName: web-
          annotations:
            prometheus.io/scrape: 'true'
            prometheus.io/probe: 'false'
            prometheus.io/scheme: https
            prometheus.io/path: /metrics
            prometheus.io/port: '65535'
            prometheus.io/param_module: http
            example.com/port: anything
        spec: &spec
          containers:
            - { name: c, image: 'busybox:1.36', ports: [{ containerPort: 80 }] }
            - { name: d, image: 'busybox:1.36', ports: [{ name: metrics, containerPort: 9102 }] }
          initContainers:
            - { name: proxy, image: 'envoy:1', restartPolicy: Always, ports: [{ name: admin, containerPort: 9901 }] }
      expect: &untouched { allowed: true, patched: false, warnings: [] }
    - { name: none is required, object: { <<: *pod, metadata: { name: web } }, expect: *untouched }
    - name: scrape is true or false, in lower case
      object: &capital { <<: *pod, metadata: { name: web, annotations: { prometheus.io/scrape: 'True' } } }
      expect: { allowed: false, rule: scrape, message: 'prometheus.io/scrape must be "true" or "false", not "True"' }
    - name: so is a Service's probe
      object: &service
        apiVersion: v1
        kind: Service
        metadata: { name: web, annotations: { prometheus.io/probe: 'yes' } }
        spec: { ports: [{ name: http, port: 80 }, { name: metrics, port: 9100 }] }
      expect: { allowed: false, rule: probe, message: prometheus.io/probe }
    - name: a scheme
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/scheme: HTTP } } }
      expect: { allowed: false, rule: scheme }
    - name: a path
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/path: metrics } } }
      expect: { allowed: false, rule: path }
    - name: port 0
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: '0' } } }
      expect: &deniesPort { allowed: false, rule: port, message: from 1 to 65535 }
    - name: port 65536
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: '65536' } } }
      expect: *deniesPort
    - name: a port too large for an integer
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: '99999999999999999999' } } }
      expect: *deniesPort
    - name: an empty port is not the port without a name
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: '' } } }
      expect: *deniesPort
    - name: a name that no port has
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: stats } } }
      expect: *deniesPort
    - name: a sidecar's port by name
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/port: admin } } }
      expect: { allowed: true, values: { $.metadata.annotations: [{ prometheus.io/port: '9901' }] } }
    - name: a Service's port by name
      object: { <<: *service, metadata: { name: web, annotations: &named { prometheus.io/port: metrics } } }
      expect: { allowed: true, values: { $.metadata.annotations: [{ prometheus.io/port: '9100' }] } }
    - name: a scraped Service's port is the one that its pods listen on
      object: &scraped
        <<: *service
        metadata: { name: web, annotations: { prometheus.io/port: metrics, prometheus.io/scrape: 'true' } }
        spec: { ports: [{ name: metrics, port: 80, targetPort: 9100 }] }
      expect: { allowed: true, values: { "$.metadata.annotations['prometheus.io/port']": ['9100'] } }
    - name: a probed Service's is its own
      object:
        <<: *scraped
        metadata: { name: web, annotations: { prometheus.io/port: metrics, prometheus.io/probe: 'true' } }
      expect: &ownPort { allowed: true, values: { "$.metadata.annotations['prometheus.io/port']": ['80'] } }
    - name: and so is one whose target has only a name
      object: { <<: *scraped, spec: { ports: [{ name: metrics, port: 80, targetPort: http }] } }
      expect: *ownPort
    - name: a name in a workload's template
      object:
        apiVersion: batch/v1
        kind: CronJob
        metadata: { name: web, annotations: { prometheus.io/port: not the pod's } }
        spec:
          {
            schedule: '@daily',
            jobTemplate: { spec: { template: { metadata: { annotations: *named }, spec: *spec } } },
          }
      expect: { allowed: true, values: { $..template.metadata.annotations: [{ prometheus.io/port: '9102' }] } }
    - name: a misspelt name draws a warning
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/scarpe: 'true' } } }
      expect: { allowed: true, warnings: ['prometheus.io/scarpe: did you mean prometheus.io/scrape?'] }
    - name: so do a misspelt prefix and a key that is like none
      object:
        {
          <<: *service,
          metadata: { name: web, annotations: { Promethues.io/port: '80', prometheus.io/enabled: 'true' } },
        }
      expect: { allowed: true, warnings: ['did you mean prometheus.io/port?', does not read prometheus.io/enabled] }
    - name: an older pod can still be relabelled
      oldObject: *capital
      object: { <<: *pod, metadata: { name: web, labels: { a: b }, annotations: { prometheus.io/scrape: 'True' } } }
      expect: { allowed: true, warnings: [prometheus.io/scrape] }
    - name: but a bad value cannot be added to one
      oldObject: { <<: *pod, metadata: { name: web } }
      object: *capital
      expect: { allowed: false, rule: scrape }
    - name: nor can one bad value replace another
      oldObject: *capital
      object: { <<: *pod, metadata: { name: web, annotations: { prometheus.io/scrape: 'yes' } } }
      expect: { allowed: false, rule: scrape }
