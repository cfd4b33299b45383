import test from 'ava';
import { stringifyJson } from '#src/documents/json.js';
import { applyChange } from '#src/kubernetes/changes.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { applyPatch, diff } from '#src/kubernetes/patch.js';
import { dice } from '../../support/dice.js';
import { eventually, startControlPlane } from '../support/control-plane.js';

let plane;
test.before(async () => (plane = await startControlPlane()));
test.after.always(() => plane?.stop());

function attempt(change) {
  try {
    return change();
  } catch {
    return 'refused';
  }
}

test('JSON Patch applies, or is refused, as on the API server', async (t) => {
  const data = { map: { a: 1, 'x/y': 2, '~': 3 }, list: [1, 2, { a: [] }], big: 9007199254740993n, none: null };
  const { body: stored } = await plane.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'boxes.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Box', plural: 'boxes' },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        },
      ],
    },
  });
  const box = { apiVersion: 'example.com/v1', kind: stored.spec.names.kind, metadata: { name: 'a' }, data };
  await eventually(async () => (await plane.request('POST', '/apis/example.com/v1/boxes', box)).status === 201);
  const onServer = async (patch) => {
    const { status, body } = await plane.request('PATCH', '/apis/example.com/v1/boxes/a?dryRun=All', patch);
    return status === 200 ? body.data : 'refused';
  };

  const { pick, times } = dice(1);
  const places = [
    'map',
    'map/a',
    'map/b',
    'map/x~1y',
    'map/~0',
    'map/',
    'map/a/b',
    'gone',
    'gone/a',
    'none',
    'none/a',
    'big',
  ];
  const indexes = ['0', '2', '3', '4', '-', '-1', '-3', '-4', '-5', '01', 'a', '2/a/-', '-1/a', '2/a/0'];
  const place = () => `/data/${pick([...places, ...indexes.map((index) => `list/${index}`)])}`;
  const operation = () => ({
    op: pick(['add', 'remove', 'replace', 'move', 'copy', 'test']),
    path: place(),
    from: place(),
    value: pick([1, null, { a: [] }, data.big]),
  });
  for (let round = 0; round < 400; round++) {
    const patch = times(1, 2, operation);
    const ours = attempt(() => applyPatch({ data }, patch).data);
    t.deepEqual(ours, await onServer(patch), stringifyJson(patch));
    if (ours !== 'refused' && round % 3 === 0) t.deepEqual(await onServer(diff({ data }, { data: ours })), ours);
  }
});

const named = (names) => [...names].map((name) => ({ name, image: `${name}:1` }));
const app = (fields) => ({ spec: { containers: [{ name: 'a', ...fields }] } });
const CONFIGURATIONS = [
  { metadata: { labels: { team: 'b', added: 'c' }, annotations: {}, finalizers: ['example.com/c', 'example.com/b'] } },
  ...['x', 'xa', 'ax', 'xc', 'ca', 'cxa', 'bxay', 'xcybza', 'aa'].map((names) => ({
    spec: { containers: named(names) },
  })),
  app({
    env: [
      { name: 'NEW', value: '1' },
      { name: 'A', value: '2' },
    ],
  }),
  app({
    ports: [
      { containerPort: 80, name: 'http' },
      { containerPort: 80, protocol: 'UDP' },
    ],
  }),
  app({ securityContext: { runAsNonRoot: true }, resources: { limits: { cpu: '0.5' } } }),
  app({ args: ['a'] }),
  app({ env: [{ name: 'B', valueFrom: { secretKeyRef: { name: 'a', key: 'b' } } }] }),
  app({ securityContext: { capabilities: { drop: ['ALL'] } } }),
  app({ unknown: 1 }),
  app({ image: 1 }),
  { spec: { containers: [] } },
  { spec: { tolerations: [{ operator: 'Exists' }] } },
  { spec: { nodeSelector: { a: 'b' } } },
  { spec: { imagePullSecrets: [{ name: 'a' }] } },
  { spec: { volumes: [{ name: 'scratch', emptyDir: {} }], hostPID: true, affinity: {} } },
];

/** A value as CEL, where a struct is a message named after its path. */
function cel(value, type) {
  if (Array.isArray(value)) return `[${value.map((item) => cel(item, type))}]`;
  if (typeof value !== 'object' || /(labels|annotations|limits|nodeSelector)$/.test(type)) return JSON.stringify(value);
  return `${type}{${Object.entries(value).map(([key, item]) => `${key}: ${cel(item, `${type}.${key}`)}`)}}`;
}

test('an apply configuration merges, or is refused, as in a MutatingAdmissionPolicy', async (t) => {
  const api = '/apis/admissionregistration.k8s.io/v1beta1';
  const rule = { operations: ['CREATE'], apiGroups: [''], apiVersions: ['v1'], resources: ['pods'] };
  for (const [index, configuration] of CONFIGURATIONS.entries()) {
    const metadata = { name: `case-${index}` };
    const expression = cel(configuration, 'Object');
    const spec = {
      matchConstraints: { resourceRules: [{ ...rule, resourceNames: [metadata.name] }] },
      reinvocationPolicy: 'Never',
      mutations: [{ patchType: 'ApplyConfiguration', applyConfiguration: { expression } }],
    };
    const { status, body } = await plane.request('POST', `${api}/mutatingadmissionpolicies`, { metadata, spec });
    t.is(status, 201, body.message);
    await plane.request('POST', `${api}/mutatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: metadata.name },
    });
  }

  const podFor = (index) => {
    const [first, ...others] = named('abc');
    const containers = [{ ...first, env: [{ name: 'A', value: '1' }], ports: [{ containerPort: 80 }] }, ...others];
    const metadata = { name: `case-${index}`, labels: { team: 'a' }, finalizers: ['example.com/a', 'example.com/b'] };
    return { apiVersion: 'v1', kind: 'Pod', metadata, spec: { containers, automountServiceAccountToken: false } };
  };
  const outline = ({ metadata: { labels, annotations, finalizers }, spec }) => ({
    labels,
    annotations,
    finalizers,
    spec,
  });
  const onServer = async (pod) => {
    const { status, body } = await plane.request('POST', '/api/v1/namespaces/default/pods?dryRun=All', pod);
    return status === 201
      ? outline(body)
      : status === 403 && body.message.includes('denied request')
        ? 'refused'
        : body.message;
  };
  await eventually(async () => (await onServer(podFor(CONFIGURATIONS.length - 1))).spec.hostPID);

  const repeated = podFor(0);
  repeated.spec.containers[0].env.push({ name: 'A', value: '2' });
  for (const [pod, configuration] of [
    ...CONFIGURATIONS.map((own, index) => [podFor(index), own]),
    [repeated, CONFIGURATIONS[0]],
  ]) {
    const ours = attempt(() =>
      outline(withServerDefaults(applyChange(withServerDefaults(pod), 'applyConfiguration', configuration))),
    );
    t.deepEqual(ours, await onServer(pod), JSON.stringify(configuration));
  }
});
