import test from 'ava';
import { allObjects } from '#src/cluster/every-object.js';
import { failing, fakeCluster } from '../support/fake-cluster.js';
import { podIn } from '../support/held-objects.js';

const PODS = { apiVersion: 'v1', kind: 'Pod', resource: 'pods', namespaced: true };
const expired = failing(410, 'Expired', 'The provided continue parameter is too old');
const keysOf = (pods) => pods.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);

/** Two pods a page. `fails` says whether a call with a token finds it expired. */
async function listing(t, keys, fails) {
  const route = (call, response) => {
    const from = Number(call.query.continue ?? 0);
    if (from > 0 && fails(from)) return expired(call, response);
    const items = keys.slice(from, from + 2).map((key) => podIn(...key.split('/')));
    return { items, metadata: { continue: from + 2 < keys.length ? String(from + 2) : undefined } };
  };
  return (await fakeCluster(t, { 'GET /api/v1/pods': route })).client;
}

test('after each expired token the list goes on, with no object lost or repeated', async (t) => {
  // In the order of etcd's keys, where `a-b/` comes before `a/`.
  const keys = ['a-b/x', 'a-b/y', ...Array.from({ length: 10 }, (_, index) => `a/p${index}`), 'b/a'];
  const failed = new Set();
  const client = await listing(t, keys, (from) => !failed.has(from) && failed.add(from));
  t.deepEqual(keysOf(await allObjects(client, PODS)), keys);
  t.is(failed.size, 6);
});

test('tokens that always expire are an error, not a short list', async (t) => {
  const client = await listing(t, ['a/a', 'a/b', 'a/c'], () => true);
  await t.throwsAsync(allObjects(client, PODS), { code: 410 });
});

test('a list in no order cannot be resumed, and says so', async (t) => {
  let calls = 0;
  const client = await listing(t, ['z/z', 'a/b', 'm/m'], () => calls++ === 0);
  await t.throwsAsync(allObjects(client, PODS), { code: 410 });
});

test('a page that is too large is asked for in smaller ones', async (t) => {
  const cluster = await fakeCluster(t, {
    'GET /api/v1/pods': ({ query }, response) =>
      query.limit > 20 ? void response.end(Buffer.alloc(65 * 2 ** 20, ' ')) : { items: [podIn('a', 'a')] },
  });
  t.deepEqual(keysOf(await allObjects(cluster.client, PODS)), ['a/a']);
});
