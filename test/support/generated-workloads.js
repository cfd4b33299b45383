// Seeded pods and workloads that give every mutating built-in something to do, and the policies to do it.

export const POLICIES = {
  'build-isolation': {
    pools: [{ name: 'a', taint: { key: 'builds', value: 'a' }, nodeSelector: { pool: 'a' }, refinable: ['disk'] }],
    allowedLabels: ['zone', 'cores', 'arch', 'metadata.name'],
  },
  'config-checksum': {},
  'default-annotations': {
    pod: { 'prometheus.io/port': 'metrics', 'example.com/a': true },
    service: { 'example.com/a': 443 },
  },
  'metadata-edits': {},
  'node-requirements': {
    labels: { zone: 'a' },
    requirements: [{ key: 'cores', operator: 'Gt', values: ['4'] }],
    preferences: [{ weight: 5, key: 'arch', operator: 'In', values: ['arm64'] }],
  },
  'ownership-annotations': {},
  'pod-metadata': { group: 'data.example.com', version: 'v1', kind: 'Pipeline', podLabel: 'pipeline' },
  'pod-security': {},
  'prometheus-annotations': {},
  'toleration-rbac': {},
};

const inCi = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name, namespace: 'ci' }, ...rest });
const RBAC = 'rbac.authorization.k8s.io';

export const CONTEXT = [
  inCi('v1', 'ConfigMap', 'a', { data: { k: 'v' } }),
  inCi('v1', 'Secret', 'a', { stringData: { k: 'v' } }),
  inCi('data.example.com/v1', 'Pipeline', 'a', {
    spec: { metadata: { labels: { team: 'vision', app: 'other' }, annotations: { 'example.com/b': 'pipeline' } } },
  }),
  inCi(`${RBAC}/v1`, 'Role', 'tolerate', {
    rules: [{ apiGroups: ['tollgate.dev'], resources: ['tolerations'], verbs: ['create'] }],
  }),
  inCi(`${RBAC}/v1`, 'RoleBinding', 'tolerate', {
    roleRef: { apiGroup: RBAC, kind: 'Role', name: 'tolerate' },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: 'guest' }],
  }),
];

const LABELS = { app: 'web', team: '', pipeline: 'a', 'tekton.dev/taskRun': 'a' };
const ANNOTATIONS = { 'example.com/a': 'mine', 'example.com/b': '', 'prometheus.io/port': 'metrics', 'a/b~c': 'd' };
const TOLERATIONS = [
  { key: 'builds', operator: 'Exists' },
  { key: 'builds', value: 'b', effect: 'NoSchedule' },
  { key: 'spot', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 9007199254740993n },
];
const EXPRESSIONS = [
  { key: 'zone', operator: 'In', values: ['a', 'b'] },
  { key: 'zone', operator: 'In', values: ['a'] },
  { key: 'cores', operator: 'Lt', values: ['64'] },
  { key: 'disk', operator: 'NotIn', values: ['hdd'] },
];

const inSpec = (template) => ({ spec: { template } });

/** For each kind, its API version and how it holds a pod. */
const KINDS = {
  Pod: ['v1', (template) => template],
  Service: ['v1', ({ metadata }) => ({ metadata, spec: { ports: [{ name: 'metrics', port: 80 }] } })],
  PodTemplate: ['v1', (template) => ({ template })],
  ReplicationController: ['v1', inSpec],
  Deployment: ['apps/v1', inSpec],
  ReplicaSet: ['apps/v1', inSpec],
  StatefulSet: ['apps/v1', inSpec],
  DaemonSet: ['apps/v1', inSpec],
  Job: ['batch/v1', inSpec],
  CronJob: ['batch/v1', (template) => ({ spec: { jobTemplate: inSpec(template) } })],
  Rollout: ['argoproj.io/v1alpha1', inSpec],
  Experiment: [
    'argoproj.io/v1alpha1',
    (template, other) => ({ spec: { templates: [{ template }, { template: other }] } }),
  ],
};

/** An object that no built-in has reason to deny. A field is often absent, null or empty. */
export function generatedWorkload(dice) {
  const maybe = (field, make) => dice.pick([{}, { [field]: null }, ...Array(3).fill({ [field]: make() })]);
  const someOf = (map) => Object.fromEntries(dice.some(Object.entries(map), 0, 5));
  const reference = () => ({ name: dice.pick(['a', 'a', 'absent']) });
  const labelTerm = () => ({ matchExpressions: dice.some(EXPRESSIONS, 1, 2) });
  const fieldTerm = { matchFields: [{ key: 'metadata.name', operator: 'In', values: ['n'] }] };
  const nodeAffinity = () => ({
    ...maybe('requiredDuringSchedulingIgnoredDuringExecution', () => ({
      nodeSelectorTerms: [labelTerm(), ...dice.times(0, 2, () => dice.pick([labelTerm(), fieldTerm, {}]))],
    })),
    ...maybe('preferredDuringSchedulingIgnoredDuringExecution', () =>
      dice.times(0, 2, () => ({ weight: 5, preference: labelTerm() })),
    ),
  });
  const container = (index) => ({
    name: `c${index}`,
    image: 'busybox:1.36',
    ports: [{ name: index === 0 ? 'metrics' : 'http', containerPort: 9000 + index }],
    ...maybe('envFrom', () => dice.times(0, 2, () => ({ [dice.pick(['configMapRef', 'secretRef'])]: reference() }))),
  });
  const template = () => ({
    ...maybe('metadata', () => ({
      ...maybe('labels', () => someOf(LABELS)),
      ...maybe('annotations', () => someOf(ANNOTATIONS)),
    })),
    spec: {
      containers: dice.times(1, 2, container),
      ...maybe('volumes', () => dice.times(0, 2, (index) => ({ name: `v${index}`, configMap: reference() }))),
      ...maybe('tolerations', () => dice.some(TOLERATIONS, 0, 3)),
      ...maybe('nodeSelector', () => someOf({ zone: 'a', disk: 'ssd', pool: 'a' })),
      ...maybe('affinity', () => maybe('nodeAffinity', nodeAffinity)),
    },
  });

  const kind = dice.pick([...Object.keys(KINDS), 'Pod', 'Pod', 'Pod']);
  const [apiVersion, holding] = KINDS[kind];
  const body = holding(template(), template());
  const metadata = { ...body.metadata, namespace: 'ci', [dice.chance(0.8) ? 'name' : 'generateName']: 'x' };
  if (dice.chance(0.4)) {
    const group = apiVersion.split('/').at(-2) ?? '';
    const identity = `v1;ci/${group}/${kind}/${dice.pick(['x', 'x', 'parent'])};${apiVersion}`;
    metadata.annotations = { ...metadata.annotations, 'kapp.k14s.io/identity': identity };
  }
  return { ...body, apiVersion, kind, metadata };
}
