import test from 'ava';
import { Registration } from '#src/cluster/registration.js';
import { needsMetBy } from '#src/cluster/webhook-entry.js';
import { sharedObject } from '../support/shared-object.js';

const SETTINGS = { name: 'gate', namespace: 'own', sparedNamespaces: [], timeoutSeconds: 10 };
const pem = (name) => `-----BEGIN CERTIFICATE-----\n${name}\n-----END CERTIFICATE-----\n`;
const needing = (resources, certificates = ['AAAA']) => ({
  coverage: { routes: resources.map((resource) => ({ group: '', version: '*', resource, operation: 'CREATE' })) },
  certificates: certificates.map(pem),
});

function cluster(initial = { metadata: { resourceVersion: '0' } }) {
  const object = sharedObject(initial);
  const met = () => needsMetBy(object.current.webhooks ?? [], 'validate');
  let now = 0;
  return {
    object,
    guarded: () => met().coverage.routes.map(({ resource }) => resource),
    trusted: () => met().certificates,
    replica: (needs, settings = SETTINGS) => ({ needs, registration: new Registration('validate', settings, object) }),
    /** Lets the replicas take turns, on a clock of our own. */
    async run(replicas, seconds, afterEachTurn = () => {}) {
      for (const end = now + seconds * 1000; now < end; now += 250) {
        for (const { registration, needs } of replicas) {
          await registration.reconcile(needs, now);
          afterEachTurn();
        }
      }
    },
  };
}

test('replicas that agree write once', async (t) => {
  const { object, replica, run, guarded } = cluster(null);
  await run([replica(needing(['pods'])), replica(needing(['pods']))], 60);
  t.deepEqual(guarded(), ['pods']);
  t.is(object.writes, 1);
});

test('while replicas disagree, neither loses a rule or a certificate for a moment', async (t) => {
  const { object, replica, run, guarded, trusted } = cluster();
  const [older, newer] = [replica(needing(['pods'], ['AAAA'])), replica(needing(['services'], ['BBBB']))];
  await run([older, newer], 0.25);
  await run([older, newer], 60, () => {
    t.deepEqual([guarded(), trusted().length], [['pods', 'services'], 2]);
  });
  t.true(object.writes < 40, 'they do not fight');

  await run([newer], 12);
  t.deepEqual([guarded(), trusted()], [['services'], [pem('BBBB')]]);
  t.deepEqual(object.current.metadata.annotations, {});
});

test('a rule is removed only after the others have had time to object', async (t) => {
  const { replica, run, guarded, object } = cluster();
  const only = replica(needing(['pods']));
  await run([only], 1);
  only.needs = needing([]);
  await run([only], 2);
  t.deepEqual(guarded(), ['pods']);
  await run([only], 2);
  t.deepEqual(object.current.webhooks, []);
});

test('new settings take over when the old replicas have gone', async (t) => {
  const { replica, run, object } = cluster();
  const [older, newer] = [replica(needing(['pods'])), replica(needing(['pods']), { ...SETTINGS, timeoutSeconds: 3 })];
  await run([older, newer], 30, () => t.is(object.current.webhooks[0].timeoutSeconds, 10));
  await run([newer], 12);
  t.is(object.current.webhooks[0].timeoutSeconds, 3);
});

test('an edit by hand is undone, and at once if it fails open', async (t) => {
  const { replica, run, object } = cluster();
  const only = replica(needing(['pods']));
  await run([only], 1);
  const [entry] = object.current.webhooks;
  await object.write(object.current, { webhooks: [{ ...entry, failurePolicy: 'Ignore' }] });
  await run([only], 0.25);
  t.deepEqual(object.current.webhooks, [entry]);
  await object.write(object.current, { webhooks: [{ ...entry, objectSelector: { matchLabels: { a: 'b' } } }] });
  await run([only], 4);
  t.deepEqual(object.current.webhooks, [entry]);
});

test('what the platform adds to every write is left alone', async (t) => {
  const { replica, run, object } = cluster();
  const { write } = object;
  object.write = (base, change) =>
    write(
      base,
      change.webhooks ? { ...change, webhooks: change.webhooks.map((one) => ({ ...one, added: 1 })) } : change,
    );
  await run([replica(needing(['pods']))], 60);
  t.is(object.writes, 1);
});
