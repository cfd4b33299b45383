import test from 'ava';
import { SECRETS } from '#src/cluster/certificate-secret.js';
import { KeptObject } from '#src/cluster/kept-object.js';
import { failing, fakeCluster } from '../support/fake-cluster.js';
import { until } from '../support/server.js';

const PATH = '/api/v1/namespaces/own/secrets';

async function keeping(t, items, routes) {
  const cluster = await fakeCluster(t, { [`GET ${PATH}`]: { items }, [`WATCH ${PATH}`]: () => {}, ...routes });
  const [stop, stopping] = [new AbortController(), new AbortController()];
  t.teardown(() => stop.abort());
  const signals = { signal: stop.signal, stopping: stopping.signal };
  const object = new KeptObject(cluster.client, { type: SECRETS, namespace: 'own', name: 's', owner: 'o', ...signals });
  await until(() => object.read() !== undefined);
  return { object, stopping, callsTo: cluster.callsTo };
}

test('a write names the version that it is based on, and gives way to another', async (t) => {
  const stored = { metadata: { name: 's', resourceVersion: '7' } };
  const { object, callsTo } = await keeping(t, [stored], { [`PATCH ${PATH}/s`]: failing(409, 'Conflict') });
  t.is(await object.write(object.read(), { data: {} }), undefined);
  t.deepEqual(callsTo('/s')[0].body, { data: {}, metadata: { resourceVersion: '7' } });
});

test('a replica that is stopping creates nothing', async (t) => {
  const { object, stopping } = await keeping(t, []);
  t.true(object.isWritable(null));
  stopping.abort();
  t.false(object.isWritable(null));
});
