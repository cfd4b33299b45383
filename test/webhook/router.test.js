import { once } from 'node:events';
import test from 'ava';
import express from 'express';
import { admissionRouter, loadEngine } from '#src/index.js';
import { timeLimitOf } from '#src/webhook/time-limit.js';
import { folderWith } from '../support/cli.js';
import { configMap, forbidding, policyOn, reviewFor, send } from '../support/server.js';

const labelling = policyOn('labels', { mutate: { default: { metadata: { labels: { team: 'a' } } } } });

async function appWith(t, { parser, engine } = {}) {
  engine ??= await loadEngine({ policies: [folderWith(t, { 'a.json': forbidding('bad'), 'b.json': labelling })()] });
  const app = express();
  if (parser) app.use(parser);
  app.use('/hooks', admissionRouter(engine)).get('/hooks/own', (_, response) => response.send('own route'));
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.teardown(() => server.close());
  return `http://127.0.0.1:${server.address().port}/hooks`;
}

for (const [name, parser] of Object.entries({
  'no parser': undefined,
  'express.json()': express.json(),
  'express.raw()': express.raw({ type: '*/*' }),
  'express.text()': express.text({ type: '*/*' }),
  'a parser for another type': express.urlencoded(),
  'slow middleware': (_request, _response, next) => setTimeout(next, 20),
})) {
  test(`the router mounts in an Express app behind ${name}`, async (t) => {
    const url = await appWith(t, { parser });
    const post = (route, object) =>
      send(`${url}/${route}?timeout=10s`, reviewFor(object), { headers: { 'content-type': 'application/json' } });
    t.like((await post('validate', configMap('bad'))).response, { allowed: false, status: { code: 403 } });
    t.like((await post('validate', configMap('good'))).response, { allowed: true, patch: undefined });
    const { patch } = (await post('mutate', configMap('good'))).response;
    t.deepEqual(JSON.parse(atob(patch)), [{ op: 'add', path: '/metadata/labels', value: { team: 'a' } }]);
    t.is((await send(`${url}/own`)).text, 'own route');
  });
}

test('a malformed request gets a 400 that says why, and the next is served', async (t) => {
  const url = await appWith(t);
  const whole = reviewFor(configMap('good'));
  for (const route of ['validate', 'mutate']) {
    for (const body of ['', 'not json', '[]', '{}', '{"request":{}}', whole.subarray(0, -1), '['.repeat(100_000)]) {
      const { status, text, headers } = await send(`${url}/${route}`, body);
      t.is(status, 400, text);
      t.regex(text, /^\w.{10,}\n$/);
      t.regex(headers['content-type'], /^text\/plain/);
    }
    t.true((await send(`${url}/${route}`, whole)).response.allowed);
    t.like(await send(`${url}/${route}`), { status: 405, headers: { allow: 'POST' } });
  }
});

test('a fault in the engine is a 500, never an admission', async (t) => {
  const url = await appWith(t, { engine: { decide: () => Promise.reject('out of order') } });
  t.like(await send(`${url}/validate`, '{}'), { status: 500, text: 'internal error: out of order\n' });
});

test("the deadline falls before the API server's", (t) => {
  const limits = ['10s', '2s', '1s', '400ms', '1m0s', '0s', 'soon', '1.2.3s'].map((timeout) =>
    timeLimitOf(`/validate?timeout=${timeout}`),
  );
  t.deepEqual(limits, [9000, 1500, 750, 300, 29_000, 9000, 9000, 9000]);
  t.is(timeLimitOf('/validate'), 9000);
});

test.serial('slow requests that arrive together let timers run between them', async (t) => {
  const order = [];
  const decide = async () => {
    // As with Rego, the slow part comes after a wait.
    await Promise.resolve();
    order.push('decision');
    setTimeout(() => order.push('timer'));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 110);
    throw new Error('done');
  };
  const url = await appWith(t, { engine: { decide } });
  await Promise.all(Array.from({ length: 4 }, () => send(`${url}/validate`, '{}')));
  t.deepEqual(order.slice(0, 7), ['decision', 'timer', 'decision', 'timer', 'decision', 'timer', 'decision']);
});
