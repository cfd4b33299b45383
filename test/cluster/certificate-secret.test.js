import { X509Certificate } from 'node:crypto';
import test from 'ava';
import { CertificateSecret } from '#src/cluster/certificate-secret.js';
import { sharedObject } from '../support/shared-object.js';

const HOST = 'gate.own.svc';
const DAY = 86_400_000;
const NOW = Date.parse('2030-01-01');

async function settled(secret, now) {
  await secret.reconcile(now);
  return secret.reconcile(now);
}

test('replicas that start together end up with one certificate', async (t) => {
  const object = sharedObject({ metadata: {} });
  const replicas = [new CertificateSecret(object, HOST), new CertificateSecret(object, HOST)];
  await Promise.all(replicas.map((replica) => replica.reconcile(NOW)));
  const [first, second] = await Promise.all(replicas.map((replica) => replica.reconcile(NOW)));
  t.is(new X509Certificate(first.cert).checkHost(HOST), HOST);
  t.deepEqual(second, first);
  t.is(object.writes, 1);
});

test('it is renewed with a third of its life left, and the old one stays trusted', async (t) => {
  const secret = new CertificateSecret(sharedObject(null), HOST);
  const first = await settled(secret, NOW);
  t.deepEqual(await settled(secret, NOW + 59 * DAY), first);
  const second = await settled(secret, NOW + 61 * DAY);
  t.deepEqual(second.trusted, [second.cert, first.cert]);
  t.not(second.key, first.key);
});

test('an expired or damaged pair is never offered, and is replaced', async (t) => {
  const object = sharedObject(null);
  const secret = new CertificateSecret(object, HOST);
  await settled(secret, NOW);
  const oldKey = object.current.data['tls.key'];
  const later = NOW + 100 * DAY;
  t.is(await secret.reconcile(later), undefined);
  t.is((await secret.reconcile(later)).trusted.length, 1);
  for (const key of [oldKey, 'bm90IGEga2V5']) {
    await object.write(object.current, { data: { ...object.current.data, 'tls.key': key } });
    t.is(await secret.reconcile(later), undefined);
    t.truthy(await secret.reconcile(later));
  }
});

test("replicas with different addresses do not replace each other's certificate", async (t) => {
  const object = sharedObject(null);
  const replicas = [new CertificateSecret(object, HOST), new CertificateSecret(object, '127.0.0.1')];
  for (const replica of [...replicas, ...replicas]) t.truthy(await settled(replica, NOW));
  t.is(object.writes, 2);
});

test('a replica whose clock is far behind does not replace the certificate', async (t) => {
  const object = sharedObject(null);
  await settled(new CertificateSecret(object, HOST), NOW);
  await settled(new CertificateSecret(object, HOST), NOW - DAY);
  t.is(object.writes, 1);
});
