import test from 'ava';
import { Mirror } from '#src/cluster/mirror.js';
import { failing, fakeCluster } from '../support/fake-cluster.js';
import { until } from '../support/server.js';

const TYPE = { apiVersion: 'example.com/v1', kind: 'Widget', resource: 'widgets', namespaced: false };
const PATH = '/apis/example.com/v1/widgets';
const widget = (name) => ({ metadata: { name, resourceVersion: '2' } });
const list = (...names) => ({ items: names.map(widget), metadata: { resourceVersion: '1' } });

async function mirrorOf(t, routes) {
  const watches = [];
  const cluster = await fakeCluster(t, { [`WATCH ${PATH}`]: (_, response) => void watches.push(response), ...routes });
  const stop = new AbortController();
  t.teardown(() => stop.abort());
  const mirror = new Mirror(cluster.client, TYPE, { signal: stop.signal });
  const holds = (...names) => until(() => mirror.objects && [...mirror.objects.keys()].join() === names.join());
  return { ...cluster, mirror, holds, nextWatch: () => until(() => watches.shift()) };
}

test('it follows events, however they are cut into chunks', async (t) => {
  const { holds, nextWatch, calls } = await mirrorOf(t, { [`GET ${PATH}`]: list('a') });
  const watch = await nextWatch();
  const events = [
    { type: 'ADDED', object: widget('ü') },
    { type: 'BOOKMARK', object: widget('') },
    { type: 'DELETED', object: widget('a') },
  ];
  for (const byte of Buffer.from(events.map((event) => `${JSON.stringify(event)}\n`).join(''))) {
    watch.write(Buffer.of(byte));
  }
  await holds('ü');
  t.is(calls[1].query.resourceVersion, '1');
});

test('it lists again when the watch is too old', async (t) => {
  const { holds, nextWatch, routes, mirror } = await mirrorOf(t, { [`GET ${PATH}`]: list('a') });
  const watch = await nextWatch();
  routes[`GET ${PATH}`] = list('b');
  watch.write(`${JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old' } })}\n`);
  await holds('b');
  t.is(mirror.failure, undefined);
});

test('it keeps its objects while the API server errs, and catches up after', async (t) => {
  const { holds, nextWatch, routes, mirror } = await mirrorOf(t, { [`GET ${PATH}`]: list('a') });
  const watch = await nextWatch();
  routes[`GET ${PATH}`] = failing(401, 'Unauthorized');
  watch.destroy();
  await until(() => /401/.test(mirror.failure?.message));
  await holds('a');
  routes[`GET ${PATH}`] = list('b');
  await holds('b');
  t.is(mirror.failure, undefined);
});

test('a forbidden list counts as empty only if the type is not served', async (t) => {
  const forbidden = { [`GET ${PATH}`]: failing(403, 'Forbidden') };
  await (await mirrorOf(t, forbidden)).holds();
  const served = { 'GET /apis/example.com/v1': { resources: [{ name: 'widgets', kind: 'Widget' }] } };
  const { mirror } = await mirrorOf(t, { ...forbidden, ...served });
  await until(() => mirror.failure);
  t.is(mirror.objects, undefined);
});
