import { EventEmitter, once } from 'node:events';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { Engine } from '#src/engine/engine.js';
import { AdmissionMetrics } from '#src/webhook/admission-metrics.js';
import { BodyReader } from '#src/webhook/body.js';
import { Listener } from '#src/webhook/listener.js';
import { gateRouter } from '#src/webhook/router.js';
import { configMap, reviewFor, send, until } from '../support/server.js';

const MIB = 2 ** 20;
const REVIEW = reviewFor(configMap('c'));
const padded = (size) => Buffer.concat([REVIEW, Buffer.alloc(size - REVIEW.length, ' ')]);

/** `held` gets a function for each request whose verdict waits to be released. */
async function listening(t, { timeouts, holds = () => false } = {}) {
  const engine = new Engine([], { facts: {} });
  const held = [];
  const decide = async (phase, body) => {
    if (holds(body)) await new Promise((release) => held.push(release));
    return engine.decide(phase, body);
  };
  const listener = new Listener(gateRouter({ decide }, new AdmissionMetrics()), {
    host: '127.0.0.1',
    port: 0,
    timeouts,
  });
  const port = await listener.listen(t.fail);
  t.teardown(() => listener.close());
  const open = (text) => {
    const socket = connect(port, '127.0.0.1').on('error', () => {});
    socket.write(text);
    return socket;
  };
  return {
    listener,
    held,
    open,
    post: (body, options) => send(`http://127.0.0.1:${port}/validate?timeout=30s`, body, options),
  };
}

const head = (length) => `POST /validate HTTP/1.1\r\nHost: a\r\nContent-Length: ${length}\r\n\r\n`;

test('a body of 32 MiB is judged, and one byte more is refused, announced or not', async (t) => {
  const { post } = await listening(t);
  t.true((await post(padded(32 * MIB))).response.allowed);
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const refusal = { status: 413, text: 'the request body is larger than 32 MiB\n' };
    t.like(await post(padded(32 * MIB + 1), { headers }), refusal);
  }
  t.true((await post(REVIEW)).response.allowed);
});

test('a body announced as too large is refused before it is sent', async (t) => {
  const socket = (await listening(t)).open(head(10 ** 12));
  t.regex(String(await once(socket, 'data')), /^HTTP\/1.1 413/);
  socket.destroy();
});

test('large bodies are refused past 40 MiB, wait their turn below it, and never crowd out ordinary ones', async (t) => {
  const { post, held } = await listening(t, { holds: (body) => body.length === 32 * MIB });
  const large = post(padded(32 * MIB));
  await until(() => held.length === 1);
  t.like(await post(padded(8 * MIB + 1)), { status: 429, headers: { 'retry-after': '1' } });
  t.regex((await post(padded(MIB), { path: '/validate?timeout=100ms' })).text, /busy with other requests/);
  const waiting = post(padded(MIB));
  t.true((await post(REVIEW)).response.allowed);

  held[0]();
  for (const { response } of await Promise.all([large, waiting])) t.true(response.allowed);
  t.true((await post(padded(9 * MIB))).response.allowed);
});

test('a compressed body, and a uid too long to repeat, are refused by name', async (t) => {
  const { post } = await listening(t);
  t.like(await post(gzipSync(REVIEW), { headers: { 'content-encoding': 'gzip' } }), { status: 415 });
  const withUid = (length) => post(String(REVIEW).replace(/"uid":"[^"]*"/, `"uid":"${'u'.repeat(length)}"`));
  t.is((await withUid(1024)).response.uid.length, 1024);
  t.like(await withUid(1025), { status: 400, text: 'request.uid is longer than 1024 characters\n' });
});

test('a large reply counts as held until it has been sent', (t) => {
  const [bodies, response] = [new BodyReader(), new EventEmitter()];
  bodies.holdReply(response, 'a'.repeat(MIB));
  t.is(bodies.heldBytes, MIB);
  response.emit('close');
  t.is(bodies.heldBytes, 0);
});

test('a client that announces much and sends nothing holds nothing', async (t) => {
  const { post, open } = await listening(t);
  const idle = Array.from({ length: 8 }, () => open(head(32 * MIB)));
  await Promise.all(idle.map((socket) => once(socket, 'connect')));
  t.true((await post(padded(MIB))).response.allowed);
  for (const socket of idle) socket.destroy();
});

test('a connection that drops gives its bytes back, during the upload or the verdict', async (t) => {
  const { post, open, held } = await listening(t, { holds: (body) => body.length === 30 * MIB });
  for (let i = 0; i < 2; i++)
    await once(
      open(head(32 * MIB))
        .end(Buffer.alloc(24 * MIB))
        .resume(),
      'close',
    );
  const waiting = open(head(30 * MIB));
  waiting.write(padded(30 * MIB));
  await until(() => held.length === 1);
  waiting.resetAndDestroy();
  held.pop()();

  t.true((await post(padded(32 * MIB))).response.allowed);
});

test('a body sent a byte at a time is put together', async (t) => {
  const chunks = [...padded(5000)].map((byte) => `1\r\n${String.fromCharCode(byte)}\r\n`).join('');
  const start = 'POST /validate HTTP/1.1\r\nHost: a\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n';
  const socket = (await listening(t)).open(`${start}${chunks}0\r\n\r\n`);
  t.regex((await socket.toArray()).join(''), /"allowed":true/);
});

test('a slow client is cut off, silent or half way through its headers or its body', async (t) => {
  const { open } = await listening(t, { timeouts: { headersTimeout: 200, requestTimeout: 400 } });
  const slow = ['', 'POST /validate HTTP/1.1\r\n', `${head(1000)}{`].map(open);
  for (const socket of slow) t.regex((await socket.toArray()).join(''), /^HTTP\/1.1 408/);
});

test('closing waits for the requests under way', async (t) => {
  const { post, held, listener } = await listening(t, { holds: () => true });
  const pending = post(REVIEW, { headers: { connection: 'keep-alive' } });
  await until(() => held.length === 1);
  const closed = listener.close();
  await t.throwsAsync(post(REVIEW), { code: 'ECONNREFUSED' });
  held[0]();
  t.true((await pending).response.allowed);
  await closed;
});

test('closing does not wait for a connection that was never used', async (t) => {
  const { open, post, listener } = await listening(t, {
    timeouts: { headersTimeout: 600_000, requestTimeout: 600_000 },
  });
  const unused = open('');
  await post(REVIEW);
  await listener.close();
  t.deepEqual(await unused.toArray(), []);
});
