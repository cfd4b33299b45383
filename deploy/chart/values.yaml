image:
  # No image is published. Build deploy/Dockerfile and push it to a registry of yours.
  repository: tollgate
  # The default is the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Each Policy's spec, by name. The defaults only warn: set `action: Deny` when the warnings have been dealt with, or
# set a policy to null to drop it.
policies:
  default-tolerations:
    use: toleration-rbac
    action: Warn
  default-pod-security:
    use: pod-security
    action: Warn
    params:
      level: baseline

# Whole files, by name, in any format that `policy serve -p` reads as text:
#   --set-file 'policyFiles.images\.yaml=policies/images.yaml'
policyFiles: {}

crds:
  # The CRDs of Policy, Workload and Exception, which an uninstall keeps, and the stub for tolerations.
  install: true

webhook:
  # Never judged, besides kube-system and the release's namespace. List what must run for Tollgate's pods to start,
  # such as the network plugin.
  sparedNamespaces: []
  timeoutSeconds: 10
  # An https: address at which the API server reaches the replicas, in place of the Service.
  url: ''

tls:
  # A kubernetes.io/tls Secret, such as cert-manager's, for NAME.NAMESPACE.svc. Without one the server makes its own.
  existingSecret: ''
  # To require the API server's client certificate: the CA that signs it, in PEM, and the common names to accept.
  clientCa: ''
  clientNames: []

digestKey:
  # A Secret whose entry `key` is the key of config-checksum's digests. Without one the chart makes it once and keeps
  # it. Set this when the chart is rendered without the cluster (`helm template`, Argo CD): each rendering differs.
  existingSecret: ''

rbac:
  # What config-checksum reads, in every namespace. Without readSecrets, give it the parameter `secrets: false`.
  readConfigMaps: true
  readSecrets: false
  # Rules for whatever else your policies look up.
  extraRules: []

replicas: 2

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

disruptionBudget:
  enabled: true
  maxUnavailable: 1

# docs/limits.md shows how the memory limit follows from the server's own limits.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 768Mi

# How long a stopping replica goes on serving while the cluster takes it out of the Service.
shutdownDelaySeconds: 5
logLevel: info

podAnnotations: {}
podLabels: {}
service:
  annotations: {}

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
priorityClassName: ''
nodeSelector: {}
tolerations: []
affinity: {}

# Runs `policy audit` on a schedule, under a service account of its own. Its findings are in the Job's log.
audit:
  enabled: false
  schedule: '17 3 * * *'
  # Also keep them as PolicyReports. The CRDs of wgpolicyk8s.io/v1alpha2 must be installed.
  writeReports: false
  # Also judge by the cluster's ValidatingAdmissionPolicies, and Gatekeeper's and Kyverno's policies.
  foreignPolicies: false
  # It may list Services and whatever holds pods. Give it `list` on all else that your policies match: a type that it
  # cannot list fails the Job.
  extraRules: []
  activeDeadlineSeconds: 3600
  resources:
    requests:
      cpu: 100m
      memory: 256Mi
    limits:
      memory: 768Mi

monitoring:
  # The first two need the Prometheus operator. The dashboard is a ConfigMap for Grafana's sidecar.
  serviceMonitor: false
  alerts: false
  dashboard: false
  labels: {}
