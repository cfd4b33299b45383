import test from 'ava';
import { jsonEquals, stringifyJson } from '#src/documents/json.js';
import { fieldProblems, withServerDefaults } from '#src/kubernetes/defaults.js';
import { descendantsOf } from '../support/descendants.js';
import { dice } from '../support/dice.js';
import { generatedObject } from '../support/generated-objects.js';

const KINDS = [
  ...['Pod', 'ReplicationController', 'Service', 'Secret', 'Namespace', 'LimitRange', 'PersistentVolumeClaim'].map(
    (kind) => ['v1', kind],
  ),
  ...['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) => ['apps/v1', kind]),
  ...['Job', 'CronJob'].map((kind) => ['batch/v1', kind]),
];
const VALIDATE = { phase: 'validate', now: new Date(0) };

const spec = {
  hostPID: false,
  HostNetwork: true,
  containers: [
    { name: 'app', image: 'a', args: [], securityContext: { privileged: false }, resources: { limits: { cpu: 0.5 } } },
  ],
};
const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { generateName: 'web-' }, spec };
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { template: { spec } },
};

test('a Pod is judged with the defaults that the cluster gives it (kyverno/kyverno#5476)', (t) => {
  const { spec: own } = withServerDefaults(pod);
  t.like(own, { hostPID: undefined, HostNetwork: undefined, serviceAccountName: 'default', restartPolicy: 'Always' });
  t.like(own.containers[0], { args: undefined, imagePullPolicy: 'Always', securityContext: { privileged: false } });
  t.deepEqual(own.containers[0].resources, { limits: { cpu: '500m' }, requests: { cpu: '500m' } });
  t.deepEqual(
    own.tolerations.map(({ key }) => key),
    ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable'],
  );
  t.is(own.containers[0].volumeMounts[0].name, own.volumes[0].name);
});

test('a template gets none of what only a Pod gets', (t) => {
  const { spec: own } = withServerDefaults(deployment).spec.template;
  t.like(own, { restartPolicy: 'Always', tolerations: undefined, volumes: undefined, serviceAccountName: undefined });
  t.deepEqual(own.containers[0].resources, { limits: { cpu: '500m' } });
});

test('only the validating phase of a CREATE has the generated name', (t) => {
  const nameIn = (options) => withServerDefaults(pod, options).metadata.name;
  t.deepEqual([{}, VALIDATE, { ...VALIDATE, operation: 'UPDATE' }].map(nameIn), [undefined, 'web-xxxxx', undefined]);
});

test('unknown fields and values of the wrong type are reported with their paths', (t) => {
  t.deepEqual(fieldProblems({ ...pod, metadata: { labels: { port: 80 } }, spec: { ...spec, volumes: {} } }), {
    unknownFields: [['spec', 'HostNetwork']],
    invalidFields: [
      { path: ['metadata', 'labels', 'port'], expected: 'a string' },
      { path: ['spec', 'volumes'], expected: 'a list' },
    ],
  });
});

test('the same problems are reported while defaulting', (t) => {
  t.plan(1);
  withServerDefaults(pod, { onProblems: (problems) => t.deepEqual(problems, fieldProblems(pod)) });
});

test('a value of the wrong type is kept', (t) => {
  t.like(withServerDefaults({ ...pod, spec: { hostPID: 'true' } }).spec, { hostPID: 'true' });
});

test('of a custom resource only the metadata is touched', (t) => {
  const run = { apiVersion: 'example.com/v1', kind: 'Pod', metadata: { name: 'a', labels: {} }, spec };
  t.deepEqual(withServerDefaults(run), { ...run, metadata: { name: 'a' } });
});

test('a Deployment leads to a ReplicaSet and a Pod, each from its own controller', (t) => {
  t.deepEqual(
    descendantsOf(deployment).map(({ object, user }) => [object.kind, user.username]),
    [
      ['ReplicaSet', 'system:serviceaccount:kube-system:deployment-controller'],
      ['Pod', 'system:serviceaccount:kube-system:replicaset-controller'],
    ],
  );
  t.deepEqual(descendantsOf(pod), []);
});

test('a second call changes nothing', (t) => {
  const random = dice(1);
  for (const [apiVersion, kind] of random.times(300, 300, () => random.pick(KINDS))) {
    const once = withServerDefaults(generatedObject(random, apiVersion, kind));
    t.true(jsonEquals(withServerDefaults(once), once), kind);
  }
});

test('a malformed object causes no throw, and is not changed', (t) => {
  const random = dice(2);
  const damage = (value, rate) => {
    if (random.chance(rate))
      return random.pick([null, 'a', 1, 2n ** 60n, true, [], [null], [[1]], {}, { toString: 1, valueOf: 1 }]);
    if (Array.isArray(value)) return value.map((item) => damage(item, rate));
    return value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, damage(item, rate)]))
      : value;
  };
  for (const [apiVersion, kind] of random.times(600, 600, () => random.pick(KINDS))) {
    const { metadata, ...rest } = generatedObject(random, apiVersion, kind);
    const object = { ...damage({ metadata, ...rest }, random.pick([0.05, 0.3])), apiVersion, kind };
    const text = stringifyJson(object);
    withServerDefaults(object, { ...VALIDATE, cluster: () => [object] });
    descendantsOf(object);
    t.is(stringifyJson(object), text);
  }
});
