import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { ClusterFacts } from '#src/cluster/facts.js';
import { ACCESS_REVIEWS, failing, fakeCluster } from '../support/fake-cluster.js';

const user = { username: 'ada', uid: '7', groups: ['ci'], extra: { scopes: ['all'] } };
const access = (name) => ({
  type: 'access',
  user,
  resourceAttributes: { verb: 'create', group: 'tollgate.dev', resource: 'tolerations', namespace: 'ci', name },
});
const lookup = (apiVersion, kind, namespace, name) => ({ type: 'object', apiVersion, kind, namespace, name });
const node = lookup('v1', 'Node', '', 'n');
const NODE = 'GET /api/v1/nodes/n';
const WIDGETS = { resources: [{ name: 'widgetry', kind: 'Widget', namespaced: true }] };

async function factsWith(t, routes) {
  const cluster = await fakeCluster(t, routes);
  const outcomes = [];
  const facts = new ClusterFacts(cluster.client, (_, outcome) => outcomes.push(outcome));
  const ask = async (question, time = 60_000) => facts.answer(question, performance.now() + time);
  return { ...cluster, facts, ask, outcomes };
}

test("an access review carries the user's groups, uid and extra", async (t) => {
  const { ask, calls } = await factsWith(t, { [ACCESS_REVIEWS]: { status: { allowed: true, reason: 'by a role' } } });
  const question = access('gpu');
  question.resourceAttributes.labelSelector = 'a=b';
  t.deepEqual(await ask(question), { allowed: true, reason: 'by a role' });
  t.is(calls[0].headers.authorization, 'Bearer test-token');
  t.deepEqual(calls[0].body.spec, {
    user: 'ada',
    uid: '7',
    groups: ['ci'],
    extra: { scopes: ['all'] },
    resourceAttributes: { ...question.resourceAttributes, labelSelector: { rawSelector: 'a=b' } },
  });
});

test('identical questions share one call, and the answer is then at hand', async (t) => {
  const { ask, facts, calls, outcomes } = await factsWith(t, { [ACCESS_REVIEWS]: { status: { allowed: true } } });
  await Promise.all([ask(access('a')), ask(access('a')), ask(access('a'))]);
  t.deepEqual(facts.answer(access('a'), Infinity), { allowed: true, reason: '' });
  t.deepEqual(outcomes, ['shared', 'shared', 'fetched', 'cached']);
  await ask({ ...access('a'), user: { ...user, groups: [] } });
  t.is(calls.length, 2);
});

test('a grant is asked about again within ten seconds, and a refusal within two', async (t) => {
  const { ask, routes } = await factsWith(t, {
    [ACCESS_REVIEWS]: ({ body }) => ({ status: { allowed: body.spec.resourceAttributes.name === 'old' } }),
  });
  await Promise.all([ask(access('old')), ask(access('new'))]);
  routes[ACCESS_REVIEWS] = ({ body }) => ({ status: { allowed: body.spec.resourceAttributes.name === 'new' } });
  await sleep(1100);
  t.like(await ask(access('new')), { allowed: true });
  await sleep(4000);
  t.like(await ask(access('old')), { allowed: false });
});

test('a node is cached, a missing one is read again, and other objects are always live', async (t) => {
  const { ask, routes, callsTo } = await factsWith(t, {
    [NODE]: failing(404, 'NotFound'),
    'GET /api/v1/namespaces/ci/configmaps/c': { data: {} },
  });
  t.is(await ask(node), null);
  routes[NODE] = { metadata: { name: 'n', managedFields: [{}] } };
  for (let i = 0; i < 2; i++) {
    t.deepEqual(await ask(node), { metadata: { name: 'n' } });
    await ask(lookup('v1', 'ConfigMap', 'ci', 'c'));
  }
  t.deepEqual([callsTo('/n').length, callsTo('/c').length], [2, 2]);
});

test('the cache is bounded', async (t) => {
  const large = { data: 'x'.repeat(3 * 2 ** 20) };
  const names = ['a', 'b', 'c'];
  const { ask, callsTo } = await factsWith(t, Object.fromEntries(names.map((n) => [`GET /api/v1/nodes/${n}`, large])));
  for (const name of [...names, 'a']) await ask({ ...node, name });
  t.is(callsTo('/a').length, 2);
});

test('a looked-up integer stays exact (kyverno/kyverno#17526)', async (t) => {
  const { ask } = await factsWith(t, {
    'GET /apis/example.com/v1': WIDGETS,
    'GET /apis/example.com/v1/namespaces/ci/widgetry/w': { size: 9007199254740993n },
  });
  t.deepEqual(await ask(lookup('example.com/v1', 'Widget', 'ci', 'w')), { size: 9007199254740993n });
});

test('a list is read page by page, and its items get their kind', async (t) => {
  const { ask } = await factsWith(t, {
    'GET /api/v1/services': ({ query }) =>
      query.continue ? { items: [{ n: 2 }] } : { items: [{ n: 1 }], metadata: { continue: 'next' } },
  });
  t.deepEqual(
    await ask({ type: 'list', apiVersion: 'v1', resource: 'services', namespace: '' }),
    [1, 2].map((n) => ({ apiVersion: 'v1', kind: 'Service', n })),
  );
});

test('an endless list is an error', async (t) => {
  const page = { items: [{ data: 'x'.repeat(2 ** 22) }], metadata: { continue: 'next' } };
  const { ask } = await factsWith(t, { 'GET /api/v1/services': page });
  const question = { type: 'list', apiVersion: 'v1', kind: 'Service', namespace: '' };
  await t.throwsAsync(ask(question), { message: 'the list of services is larger than 16 MiB' });
});

test('a kind is absent only when discovery says so, and is found as soon as it is served', async (t) => {
  const { ask, routes } = await factsWith(t, { 'GET /apis/example.com/v1/namespaces/ci/widgetry/w': { found: true } });
  const widget = lookup('example.com/v1', 'Widget', 'ci', 'w');
  t.is(await ask(widget), null);
  routes['GET /apis/example.com/v1'] = failing(503, 'ServiceUnavailable');
  await t.throwsAsync(ask(widget), { message: /503 Service Unavailable/ });
  routes['GET /apis/example.com/v1'] = WIDGETS;
  t.deepEqual(await ask(widget), { found: true });
  await t.throwsAsync(ask({ ...widget, name: 'lost-by-a-proxy' }), { message: /404/ });
});

test('a name from an object cannot address anything else', async (t) => {
  const { ask, calls } = await factsWith(t, { 'GET /api/v1/namespaces/ci/configmaps/a%3Fwatch%3D1': { found: true } });
  for (const name of ['', '.', '..', '../secrets/s', 'a%2Fb', '\ud800']) {
    t.is(await ask(lookup('v1', 'ConfigMap', 'ci', name)), null);
    t.is(await ask(lookup('v1', 'ConfigMap', name, 'c')), null);
  }
  t.is(await ask(lookup('../api/v1', 'Secret', 'ci', 's')), null);
  t.deepEqual(calls, []);
  t.deepEqual(await ask(lookup('v1', 'ConfigMap', 'ci', 'a?watch=1')), { found: true });
});

for (const [fault, route, message] of [
  ['a refusal', failing(403, 'Forbidden', 'cannot get nodes'), /403 Forbidden: cannot get nodes/],
  ['a lasting error', failing(500, 'InternalError', 'etcd is down'), /500 Internal Server Error: etcd is down/],
  ['throttling past the deadline', failing(429, 'TooManyRequests', 'later', { 'retry-after': 600 }), /429/],
  ['a dropped connection', (_, response) => void response.destroy(), /cannot reach the API server/],
  ['half an answer', (_, response) => void response.write('{"a":', () => response.destroy()), /cannot reach/],
  ['an answer that is not JSON', (_, response) => void response.end('{"password": hunter2'), /^[^2]*JSON object$/],
]) {
  test(`${fault} is an error that names the cause, and is not remembered`, async (t) => {
    const { ask, routes } = await factsWith(t, { [NODE]: route });
    await t.throwsAsync(ask(node), { message });
    routes[NODE] = { found: true };
    t.deepEqual(await ask(node), { found: true });
  });
}

test('passing errors and throttling are ridden out', async (t) => {
  const replies = [failing(503, 'ServiceUnavailable'), failing(429, 'TooManyRequests'), () => ({ found: true })];
  const { ask } = await factsWith(t, { [NODE]: (...call) => replies.shift()(...call) });
  t.deepEqual(await ask(node), { found: true });
});

test('an access review without a clear verdict is an error', async (t) => {
  const { ask, routes } = await factsWith(t, { [ACCESS_REVIEWS]: { status: { allowed: 'true' } } });
  await t.throwsAsync(ask(access('a')), { message: /without a verdict/ });
  routes[ACCESS_REVIEWS] = { status: { allowed: false, evaluationError: 'the authorizer is down' } };
  await t.throwsAsync(ask(access('a')), { message: /the authorizer is down/ });
});

test('those who share a call keep their own deadlines', async (t) => {
  const { ask, routes } = await factsWith(t, { [NODE]: () => {} });
  const [first, hasty, patient] = [ask(node, 400), ask(node, 50), ask(node)];
  const gaveUp = Promise.all([first, hasty].map((asked) => t.throwsAsync(asked, { message: /before the deadline/ })));
  await first.catch(() => (routes[NODE] = { found: true }));
  await gaveUp;
  t.deepEqual(await patient, { found: true });
});
