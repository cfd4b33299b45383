import test from 'ava';
import { InputError } from '#src/documents/diagnostic.js';
import { takeChanges } from '#src/webhook/policies/changes.js';
import { folderWith } from '../support/cli.js';
import { ACCESS_REVIEWS, failing, fakeCluster } from '../support/fake-cluster.js';
import { configMap, forbidding, policyOn, reviewFor, send, startServer, until } from '../support/server.js';

const POLICIES = '/apis/tollgate.dev/v1/policies';
const broken = (name) => policyOn(name, { validate: 'objet.metadata.name != ""' });
const granted = policyOn('granted', {
  validate: "authorizer.group('').resource('pods').check('create').allowed()",
  message: 'no grant',
});

async function serving(t, routes, file = forbidding('file')) {
  const cluster = await fakeCluster(t, routes);
  const server = await startServer(t, ['-p', folderWith(t, { 'p.json': file })(), '--kubeconfig', cluster.kubeconfig]);
  return { cluster, server, denies: async (name) => !(await server.validate(configMap(name))).allowed };
}

/** Routes for a cluster that holds `items`, and the statuses that are written to them. */
function holding(items) {
  const [statuses, watches] = [{}, []];
  const routes = {
    [`GET ${POLICIES}`]: { items, metadata: { resourceVersion: '1' } },
    [`WATCH ${POLICIES}`]: (_, response) => void watches.push(response),
  };
  for (const { name } of items.map(({ metadata }) => metadata)) {
    routes[`PATCH ${POLICIES}/${name}/status`] = ({ body }) => (statuses[name] = body.status);
  }
  return {
    routes,
    emit: async (type, object) => (await until(() => watches[0])).write(`${JSON.stringify({ type, object })}\n`),
    statusOf: (name, reason) => until(() => statuses[name]?.conditions[0].reason === reason && statuses[name]),
  };
}

test('without the CRDs the files are served alone', async (t) => {
  const { server, denies } = await serving(t, {});
  await server.ready();
  t.deepEqual([await denies('file'), await denies('other')], [true, false]);
});

test('a replica is neither ready nor deciding before its policies are (open-policy-agent/gatekeeper#248)', async (t) => {
  const { cluster, server, denies } = await serving(t, { [`GET ${POLICIES}`]: failing(401, 'Unauthorized') });
  await until(async () => /not loaded yet.*401/.test((await send(`${server.url}/readyz`)).text));
  t.is((await send(`${server.url}/readyz`)).status, 503);
  t.is((await send(`${server.url}/healthz`)).status, 200);
  t.is((await send(`${server.url}/validate`, reviewFor(configMap('a')))).status, 503);

  Object.assign(cluster.routes, holding([forbidding('a')]).routes);
  await server.ready();
  t.true(await denies('a'));
});

test('a bad object takes no other down, and its status says why', async (t) => {
  const { routes, statusOf } = holding([broken('bad'), forbidding('good')]);
  const { server, denies } = await serving(t, routes);
  await server.ready();
  t.deepEqual([await denies('file'), await denies('good'), await denies('other')], [true, true, false]);
  t.like((await statusOf('good', 'Loaded')).conditions[0], { type: 'Ready', status: 'True' });
  t.regex((await statusOf('bad', 'Refused')).conditions[0].message, /spec\.rules\[0\]\.validate.*objet.*did you mean/);
});

test('a bad edit keeps the last good version, also in a replica that starts later', async (t) => {
  const { routes, emit, statusOf } = holding([forbidding('a')]);
  const first = await serving(t, routes);
  await first.server.ready();
  await emit('MODIFIED', broken('a'));
  const status = await statusOf('a', 'KeptLastGood');
  t.true(await first.denies('a'));

  const second = await serving(t, holding([{ ...broken('a'), status }]).routes);
  await second.server.ready();
  t.true(await second.denies('a'));

  await first.server.reloadAfter(() => emit('DELETED', broken('a')));
  t.false(await first.denies('a'));
});

test("an object cannot replace a file's policy", async (t) => {
  const { routes, statusOf } = holding([forbidding('file', 'other')]);
  const { denies } = await serving(t, routes);
  t.regex((await statusOf('file', 'Refused')).conditions[0].message, /defined twice.*p\.json/);
  t.deepEqual([await denies('file'), await denies('other')], [true, false]);
});

test('a Policy that does not compile is refused at admission, though it can be relabelled', async (t) => {
  const { server } = await serving(t, holding([forbidding('a')]).routes);
  await server.ready();
  t.true((await server.validate(forbidding('b'))).allowed);
  t.true((await server.validate(forbidding('a', 'b'), { oldObject: forbidding('a') })).allowed);
  t.regex((await server.validate(broken('a'), { oldObject: forbidding('a') })).status.message, /objet/);
  t.regex((await server.validate(forbidding('file'))).status.message, /defined twice/);
  t.true((await server.validate(broken('old'), { oldObject: broken('old') })).allowed);
  t.true((await server.validate(configMap('b', { note: 'tollgate.dev' }))).allowed);
});

test('an API server that is slow, erring or gone admits nothing, and needs no restart', async (t) => {
  const { cluster, server } = await serving(t, { [ACCESS_REVIEWS]: () => {} }, granted);
  await server.ready();
  const denial = async (timeout) => {
    const { response } = await send(`${server.url}/validate?timeout=${timeout}`, reviewFor(configMap('c')));
    return response.allowed ? 'admitted' : response.status.message;
  };
  t.regex(await denial('1s'), /granted.*before the deadline/);
  cluster.routes[ACCESS_REVIEWS] = failing(429, 'TooManyRequests', 'slow down', { 'retry-after': 60 });
  t.regex(await denial('30s'), /429 Too Many Requests: slow down/);
  await cluster.stop();
  t.regex(await denial('30s'), /cannot reach the API server.*ECONNREFUSED/);
  t.is((await send(`${server.url}/readyz`)).status, 200);

  cluster.routes[ACCESS_REVIEWS] = { status: { allowed: true } };
  await cluster.restart();
  t.is(await denial('30s'), 'admitted');
  t.regex(await server.metrics(), /^tollgate_fact_calls_total{type="access",result="error"} 3$/m);
});

test('a change that breaks something else is found by halving', async (t) => {
  const changes = new Map([...'abcdefgh'].map((name) => [name, name]));
  const { inForce, rejected } = await takeChanges(new Map([['base', 'base']]), changes, async (versions) => {
    if (versions.includes('c')) throw new InputError('base relies on what c removes');
    if (versions.includes('h')) throw new RangeError('too deep');
  });
  t.is([...inForce.keys()].join(''), 'baseabdefg');
  t.deepEqual(
    [...rejected].map(([name, [{ message }]]) => [name, message]),
    [
      ['c', 'base relies on what c removes'],
      ['h', 'too deep'],
    ],
  );
});
