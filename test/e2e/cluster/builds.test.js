// Builds reach their nodes, and nobody else does.
import test from 'ava';
import { eventually } from '../support/control-plane.js';
import { NO_DEFAULT_POLICIES, withInstallation } from './support/installation.js';
import { CONTAINERS, deployment, grant, outcomeOf, pod } from './support/objects.js';

const KEY = 'example.com/builds';
const TAINT = { key: KEY, value: 'ci', effect: 'NoSchedule' };
const POOL = { 'example.com/pool': 'builds' };
const BUILD = { 'example.com/build': 'true' };
const PODS = '/api/v1/namespaces/ci/pods';
const JOBS = '/apis/batch/v1/namespaces/ci/jobs';

const cluster = withInstallation(test, {
  controllers: true,
  values: {
    policies: {
      ...NO_DEFAULT_POLICIES,
      tolerations: { use: 'toleration-rbac' },
      builds: {
        use: 'build-isolation',
        params: {
          builds: [{ matchLabels: BUILD }],
          pools: [{ name: 'shared', taint: TAINT, nodeSelector: POOL }],
          assign: [{ pool: 'shared' }],
        },
      },
    },
  },
  async prepare({ request, createNamespace, apply }) {
    for (const [name, labels, taints] of [
      ['worker', {}, null],
      ['build', POOL, [TAINT]],
    ]) {
      await request('POST', '/api/v1/nodes', { metadata: { name, labels }, status: { capacity: { pods: 100 } } });
      await request('PATCH', `/api/v1/nodes/${name}`, { spec: { taints } });
    }
    await createNamespace('ci');
    // More than `edit` gives: both may also bind pods.
    const writing = { apiGroups: ['', 'apps', 'batch'], resources: ['*'], verbs: ['*'] };
    const tolerating = {
      apiGroups: ['tollgate.dev'],
      resources: ['tolerations'],
      verbs: ['create'],
      resourceNames: [KEY],
    };
    const runtimeClass = { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'on-builds' } };
    await apply([
      ...grant('ci', 'write', writing, ['builder', 'guest']),
      ...grant('ci', 'tolerate', tolerating, ['builder']),
      { ...runtimeClass, handler: 'runc', scheduling: { tolerations: [TAINT] } },
    ]);
  },
});

const as = (user) => (method, path, body) => cluster.request(method, path, body, { as: user });
const [builder, guest] = [as('builder'), as('guest')];
const buildJob = (name) => ({
  metadata: { name },
  spec: { template: { metadata: { labels: BUILD }, spec: { containers: CONTAINERS, restartPolicy: 'Never' } } },
});
const binding = (name) => ({ metadata: { name }, target: { kind: 'Node', name: 'build' } });
const nodeOf = (selector) =>
  eventually(async () => (await cluster.get(`${PODS}?labelSelector=${selector}`)).items[0]?.spec.nodeName);

/** A pod that waits for a place in the pool. */
async function pending(name) {
  const created = await guest('POST', PODS, pod(name, { nodeSelector: POOL }));
  if (created.status !== 201) throw new Error(created.body.message);
  return name;
}

test("a granted user's build Job ends up bound to a build node, and other work does not", async (t) => {
  t.is(outcomeOf(await builder('POST', JOBS, buildJob('build'))), 'admitted');
  t.is(outcomeOf(await guest('POST', '/apis/apps/v1/namespaces/ci/deployments', deployment('web'))), 'admitted');
  t.deepEqual([await nodeOf('job-name=build'), await nodeOf('app=web')], ['build', 'worker']);
});

const tolerating = (toleration) => () =>
  guest('POST', PODS, pod('p', { nodeSelector: POOL, tolerations: [toleration] }));
for (const [route, attempt] of Object.entries({
  'the build label': () => guest('POST', JOBS, buildJob('labelled')),
  'key, value and effect': tolerating(TAINT),
  'a toleration of everything': tolerating({ operator: 'Exists' }),
  'an empty key with the effect': tolerating({ key: '', operator: 'Exists', effect: 'NoSchedule' }),
  'key and value': tolerating({ key: KEY, value: 'ci' }),
  'the key with Exists': tolerating({ key: KEY, operator: 'Exists' }),
  'a RuntimeClass': () => guest('POST', PODS, pod('p', { runtimeClassName: 'on-builds' })),
  'nodeName on a Pod': () => guest('POST', PODS, pod('p', { nodeName: 'build' })),
  "nodeName in a Deployment's template": () =>
    guest('POST', '/apis/apps/v1/namespaces/ci/deployments', deployment('d', { nodeName: 'build' })),
  'a toleration patched into a Deployment': () =>
    guest('PATCH', '/apis/apps/v1/namespaces/ci/deployments/web', {
      spec: { template: { spec: { tolerations: [TAINT] } } },
    }),
  'pods/binding': async () => guest('POST', `${PODS}/${await pending('a')}/binding`, binding('a')),
  bindings: async () => guest('POST', '/api/v1/namespaces/ci/bindings', binding(await pending('b'))),
  'a toleration added to a pending pod': async () =>
    guest('PATCH', `${PODS}/${await pending('c')}`, [{ op: 'add', path: '/spec/tolerations/-', value: TAINT }]),
  "a debug container in another's build": async () => {
    const [{ metadata }] = (await cluster.get(`${PODS}?labelSelector=job-name=build`)).items;
    const spec = { ephemeralContainers: [{ name: 'debug', image: 'busybox:1.36' }] };
    return guest('PATCH', `${PODS}/${metadata.name}/ephemeralcontainers`, { spec });
  },
})) {
  test(`without the grant, ${route} is denied`, async (t) => {
    const reply = await attempt();
    t.is(outcomeOf(reply), 'denied');
    t.regex(reply.body.message, /guest/);
  });
}

test('only the build is on the build node', async (t) => {
  const { items } = await cluster.get('/api/v1/pods?fieldSelector=spec.nodeName=build');
  t.deepEqual(
    items.map(({ metadata }) => metadata.labels['job-name']),
    ['build'],
  );
});

test('kubectl auth can-i answers rightly, and the virtual resource cannot be stored', async (t) => {
  const canI = (user, key) =>
    cluster
      .kubectl(['auth', 'can-i', 'create', `tolerations.tollgate.dev/${key}`, '-n=ci', `--as=${user}`])
      .catch(({ stdout }) => stdout);
  t.deepEqual(await Promise.all([canI('builder', KEY), canI('builder', 'other'), canI('guest', KEY)]), [
    'yes\n',
    'no\n',
    'no\n',
  ]);
  const toleration = { apiVersion: 'tollgate.dev/v1', kind: 'Toleration', metadata: { name: 't' } };
  const { body } = await cluster.request('POST', '/apis/tollgate.dev/v1/namespaces/ci/tolerations', toleration);
  t.regex(body.message, /cannot be stored/);
});

test('revoking the grant takes effect', async (t) => {
  const attempt = async () => outcomeOf(await builder('POST', `${JOBS}?dryRun=All`, buildJob('later')));
  t.is(await attempt(), 'admitted');
  await cluster.request('DELETE', '/apis/rbac.authorization.k8s.io/v1/namespaces/ci/rolebindings/tolerate');
  const start = performance.now();
  await eventually(async () => (await attempt()) === 'denied', { interval: 200 });
  t.log(`denied after ${Math.round(performance.now() - start)} ms`);
});
