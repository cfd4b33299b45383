import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:https';
import test from 'ava';
import { ServingCertificate } from '#src/webhook/tls.js';
import { certificateAuthority } from '../support/certificates.js';
import { folderWith } from '../support/cli.js';
import { configMap, forbidding, reviewFor, send, startServer, until } from '../support/server.js';

const ca = await certificateAuthority();
const [first, second] = [await ca.issue('first'), await ca.issue('second')];

async function serving(t, files = {}, args = () => []) {
  const at = folderWith(t, {
    'p.json': forbidding('a'),
    ...{ '..1/crt': first.cert, '..1/key': first.key, '..2/crt': second.cert, '..2/key': second.key },
    ...files,
  });
  symlinkSync('..1', at('..data'));
  for (const name of ['crt', 'key']) symlinkSync(`..data/${name}`, at(name));
  const server = await startServer(t, [
    '-p',
    at('p.json'),
    '--tls-cert',
    at('crt'),
    '--tls-key',
    at('key'),
    ...args(at),
  ]);
  const get = (path) => send(server.url + path, undefined, { ca: ca.cert });
  return { ...server, at, get, subject: async () => (await get('/healthz')).certificate.subject };
}

test('the certificate is reloaded through a symlink swap (kubewarden/policy-server#1061)', async (t) => {
  const { at, subject, get } = await serving(t);
  t.is(await subject(), 'CN=first');
  symlinkSync('..2', at('..next'));
  renameSync(at('..next'), at('..data'));
  await until(async () => (await subject()) === 'CN=second');
  const { certificate, text } = await get('/metrics');
  t.regex(
    text,
    new RegExp(`^tollgate_certificate_expiry_timestamp_seconds.* ${Date.parse(certificate.validTo) / 1000}$`, 'm'),
  );
});

test('a pair that is half written is not served', async (t) => {
  const { at, subject, logs } = await serving(t);
  writeFileSync(at('crt'), second.cert);
  await until(() => logs().some(({ task, error }) => task === 'certificate' && /key is not/.test(error)));
  t.is(await subject(), 'CN=first');
  writeFileSync(at('key'), second.key);
  await until(async () => (await subject()) === 'CN=second');
});

test('verdicts can be kept for clients with a certificate, while probes need none', async (t) => {
  const args = (at) => ['--client-ca', at('ca'), '--client-name', 'api-server'];
  const { url, get } = await serving(t, { ca: ca.cert }, args);
  const status = async (options) =>
    (await send(`${url}/validate`, reviewFor(configMap('c')), { ca: ca.cert, ...options })).status;
  t.is(await status(await ca.issue('api-server')), 200);
  t.is(await status(await ca.issue('kubelet')), 403);
  t.is(await status(await (await certificateAuthority()).issue('api-server')), 403);
  t.is((await get('/readyz')).status, 200);
});

test('a resumed session is no client certificate', async (t) => {
  const { url } = await serving(t, { ca: ca.cert }, (at) => ['--client-ca', at('ca')]);
  for (const [client, expected] of [
    [{}, 403],
    [await ca.issue('anyone'), 200],
  ]) {
    const agent = new Agent({ ca: ca.cert, ...client });
    for (let i = 0; i < 3; i++)
      t.is((await send(`${url}/validate`, reviewFor(configMap('c')), { agent })).status, expected);
  }
});

test('a new certificate is served only once it is trusted, and the old one is trusted until then', (t) => {
  const installed = [];
  const certificate = new ServingCertificate(({ cert }) => installed.push(cert));
  for (const pair of [first, second]) certificate.offer({ ...pair, trusted: [pair.cert] });
  certificate.advance(() => false);
  t.deepEqual([installed, certificate.toTrust], [[first.cert], [first.cert, second.cert]]);
  certificate.advance((cert) => cert === second.cert);
  t.deepEqual([installed, certificate.toTrust], [[first.cert, second.cert], [second.cert]]);
});
