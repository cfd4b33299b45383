// The defaults of Kubernetes' types, which hold wherever the type appears: a container's, in a Pod and in a template.
import { isObject, setKey, stringAt, type JsonObject } from '../documents/json.js';
import { listAt, objectAt, objectsAt } from './fields.js';
import { canonicalQuantity } from './quantity.js';

/** Works in place, on a struct whose own fields have their defaults already. */
export type Defaulter = (struct: JsonObject) => void;

export function fill(struct: JsonObject | undefined, defaults: JsonObject): void {
  if (struct) for (const key in defaults) struct[key] ??= defaults[key] ?? null;
}

/** The map at `key`, made if it is absent. Undefined if something else is there. */
export function ensureMap(struct: JsonObject | undefined, key: string): JsonObject | undefined {
  const value = struct && (struct[key] ??= {});
  return isObject(value) ? value : undefined;
}

const always =
  (defaults: JsonObject): Defaulter =>
  (struct) =>
    fill(struct, defaults);
const fileMode = always({ defaultMode: 0o644 });

/** A reference that does not parse, as one with capitals in its path, counts as tagged. */
function pullPolicyOf(image: string): string {
  const [, tag, digest] = /^(?:[\w.-]+(?::\d+)?\/)?[a-z0-9][a-z0-9._/-]*(?::([\w.-]+))?(@.+)?$/.exec(image) ?? [
    '',
    'invalid',
  ];
  return tag === 'latest' || (!tag && !digest) ? 'Always' : 'IfNotPresent';
}

function container(struct: JsonObject): void {
  struct.imagePullPolicy ??= pullPolicyOf(stringAt(struct, ['image']) ?? '');
  fill(struct, { terminationMessagePath: '/dev/termination-log', terminationMessagePolicy: 'File' });
}

/** Amounts finer than a thousandth are rounded up. */
function resourceAmounts(struct: JsonObject): void {
  for (const amounts of Object.values(struct).filter(isObject)) {
    for (const [name, amount] of Object.entries(amounts)) {
      const [, digits, unit] = /^(\d+)(u|n|e-6|e-9)$/.exec(typeof amount === 'string' ? amount : '') ?? [];
      if (!digits || !unit) continue;
      const scale = unit === 'u' || unit === 'e-6' ? 1000n : 1_000_000n;
      const thousandths = (BigInt(digits) + scale - 1n) / scale;
      setKey(amounts, name, canonicalQuantity(`${thousandths}${unit.length > 1 ? 'e-3' : 'm'}`) ?? amount);
    }
  }
}

function podSpec(spec: JsonObject): void {
  const account = spec.serviceAccountName ?? spec.serviceAccount;
  if (account) spec.serviceAccountName = spec.serviceAccount = account;
  fill(spec, {
    restartPolicy: 'Always',
    terminationGracePeriodSeconds: 30,
    dnsPolicy: 'ClusterFirst',
    securityContext: {},
    schedulerName: 'default-scheduler',
  });
}

function pod({ spec }: JsonObject): void {
  if (!isObject(spec)) return;
  fill(spec, { enableServiceLinks: true });
  if (typeof spec.terminationGracePeriodSeconds === 'number' && spec.terminationGracePeriodSeconds < 0) {
    spec.terminationGracePeriodSeconds = 1;
  }
  for (const own of [...objectsAt(spec, ['containers']), ...objectsAt(spec, ['initContainers'])]) {
    const resources = objectAt(own, ['resources']);
    if (resources && isObject(resources.limits))
      resources.requests = { ...resources.limits, ...objectAt(resources, ['requests']) };
    for (const port of spec.hostNetwork === true ? objectsAt(own, ['ports']) : []) {
      if (port.containerPort) port.hostPort ??= port.containerPort;
    }
  }
}

function rollingUpdate(defaults: JsonObject): Defaulter {
  return (strategy) => {
    if ((strategy.type ??= 'RollingUpdate') === 'RollingUpdate') fill(ensureMap(strategy, 'rollingUpdate'), defaults);
    else fill(objectAt(strategy, ['rollingUpdate']), { maxUnavailable: 0, maxSurge: 0 });
  };
}

/** Gives an object with no labels those of its template, and returns them. */
function inheritLabels(object: JsonObject): JsonObject | undefined {
  const labels = objectAt(object, ['spec', 'template', 'metadata', 'labels']);
  if (labels) fill(objectAt(object, ['metadata']), { labels: { ...labels } });
  return labels;
}

function job(object: JsonObject): void {
  const spec = objectAt(object, ['spec']);
  if (!spec) return;
  inheritLabels(object);
  if (spec.parallelism === undefined) fill(spec, { completions: 1, parallelism: 1 });
  fill(spec, {
    backoffLimit: spec.backoffLimitPerIndex === undefined ? 6 : 2 ** 31 - 1,
    completionMode: 'NonIndexed',
    suspend: false,
    manualSelector: false,
    podReplacementPolicy: spec.podFailurePolicy ? 'Failed' : 'TerminatingOrFailed',
  });
}

function serviceSpec(spec: JsonObject): void {
  fill(spec, { type: 'ClusterIP', sessionAffinity: 'None' });
  if (spec.sessionAffinity === 'None') delete spec.sessionAffinityConfig;
  if (spec.sessionAffinity === 'ClientIP') {
    fill(ensureMap(ensureMap(spec, 'sessionAffinityConfig'), 'clientIP'), { timeoutSeconds: 10_800 });
  }
  const external =
    spec.type === 'ClusterIP' ? spec.externalIPs : spec.type === 'NodePort' || spec.type === 'LoadBalancer';
  if (external) spec.externalTrafficPolicy ??= 'Cluster';
  if (spec.type !== 'ExternalName') spec.internalTrafficPolicy ??= 'Cluster';
  if (spec.type === 'LoadBalancer') spec.allocateLoadBalancerNodePorts ??= true;
}

const DEFAULTERS: Record<string, Defaulter> = {
  Pod: pod,
  PodSpec: podSpec,
  Container: container,
  EphemeralContainer: container,
  ResourceRequirements: resourceAmounts,
  VolumeResourceRequirements: resourceAmounts,
  Probe: always({ timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 }),
  HTTPGetAction: always({ path: '/', scheme: 'HTTP' }),
  ObjectFieldSelector: always({ apiVersion: 'v1' }),
  Volume: (volume) => fill(volume, Object.keys(volume).length === 1 ? { emptyDir: {} } : {}),
  ConfigMapVolumeSource: fileMode,
  SecretVolumeSource: fileMode,
  DownwardAPIVolumeSource: fileMode,
  ProjectedVolumeSource: fileMode,
  HostPathVolumeSource: always({ type: '' }),
  ServiceAccountTokenProjection: always({ expirationSeconds: 3600 }),

  DeploymentSpec: always({ replicas: 1, revisionHistoryLimit: 10, progressDeadlineSeconds: 600 }),
  DeploymentStrategy: rollingUpdate({ maxUnavailable: '25%', maxSurge: '25%' }),
  ReplicaSetSpec: always({ replicas: 1 }),
  DaemonSet: ({ metadata }) => {
    if (isObject(metadata))
      fill(ensureMap(metadata, 'annotations'), { 'deprecated.daemonset.template.generation': '0' });
  },
  DaemonSetSpec: always({ revisionHistoryLimit: 10 }),
  DaemonSetUpdateStrategy: rollingUpdate({ maxUnavailable: 1, maxSurge: 0 }),
  StatefulSetSpec: (spec) => {
    fill(spec, { replicas: 1, podManagementPolicy: 'OrderedReady', revisionHistoryLimit: 10 });
    fill(ensureMap(spec, 'persistentVolumeClaimRetentionPolicy'), { whenDeleted: 'Retain', whenScaled: 'Retain' });
    for (const claim of objectsAt(spec, ['volumeClaimTemplates']))
      Object.assign(claim, { apiVersion: 'v1', kind: 'PersistentVolumeClaim' });
  },
  StatefulSetUpdateStrategy: (strategy) => {
    if (!strategy.type) fill(strategy, { type: 'RollingUpdate', rollingUpdate: {} });
    fill(objectAt(strategy, ['rollingUpdate']), { partition: 0 });
  },
  ReplicationController: (object) => {
    const labels = inheritLabels(object);
    if (labels) fill(objectAt(object, ['spec']), { selector: { ...labels } });
  },
  Job: job,
  PodFailurePolicyOnPodConditionsPattern: (pattern) => (pattern.status ||= 'True'),
  CronJobSpec: always({
    concurrencyPolicy: 'Allow',
    suspend: false,
    successfulJobsHistoryLimit: 3,
    failedJobsHistoryLimit: 1,
  }),

  ServiceSpec: serviceSpec,
  ServicePort: (port) => (port.targetPort ||= port.port ?? 0),
  EndpointPort: always({ protocol: 'TCP' }),
  NetworkPolicyPort: always({ protocol: 'TCP' }),
  NetworkPolicySpec: (spec) =>
    (spec.policyTypes ??= listAt(spec, ['egress']).length > 0 ? ['Ingress', 'Egress'] : ['Ingress']),
  Secret: always({ type: 'Opaque' }),
  NamespaceStatus: always({ phase: 'Active' }),
  PersistentVolumeSpec: always({ persistentVolumeReclaimPolicy: 'Retain', volumeMode: 'Filesystem' }),
  PersistentVolumeStatus: always({ phase: 'Pending' }),
  PersistentVolumeClaimSpec: always({ volumeMode: 'Filesystem' }),
  PersistentVolumeClaimStatus: always({ phase: 'Pending' }),
  StorageClass: always({ reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }),
  PriorityClass: always({ preemptionPolicy: 'PreemptLowerPriority' }),
  LimitRangeItem: (item) => {
    resourceAmounts(item);
    if (item.type !== 'Container') return;
    const limits = { ...objectAt(item, ['max']), ...objectAt(item, ['default']) };
    const requests = { ...objectAt(item, ['min']), ...limits, ...objectAt(item, ['defaultRequest']) };
    if (Object.keys(limits).length > 0) item.default = limits;
    if (Object.keys(requests).length > 0) item.defaultRequest = requests;
  },
  'autoscaling.v1.HorizontalPodAutoscalerSpec': always({ minReplicas: 1 }),
  'autoscaling.v2.HorizontalPodAutoscalerSpec': (spec) => {
    const resource = { name: 'cpu', target: { type: 'Utilization', averageUtilization: 80 } };
    fill(spec, { minReplicas: 1, metrics: [{ type: 'Resource', resource }] });
  },
  RoleRef: always({ apiGroup: 'rbac.authorization.k8s.io' }),
  'rbac.v1.Subject': (subject) => {
    if (subject.kind === 'User' || subject.kind === 'Group') subject.apiGroup ??= 'rbac.authorization.k8s.io';
  },
};

export function defaulterOf(type: string): Defaulter | undefined {
  return DEFAULTERS[type];
}
