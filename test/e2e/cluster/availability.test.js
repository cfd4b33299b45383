// Two replicas under steady requests, while everything about them changes.
import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { issueCertificate } from '#src/cluster/issue-certificate.js';
import { certificateAuthority } from '../../support/certificates.js';
import { configMap, forbidding, policyOn, reviewFor, send } from '../../support/server.js';
import { eventually } from '../support/control-plane.js';
import { clientIdentity } from './support/client-identity.js';
import { configurationPath, NAME, NO_DEFAULT_POLICIES, withInstallation } from './support/installation.js';
import { outcomeOf } from './support/objects.js';

const SECRETS = `/api/v1/namespaces/${NAME}/secrets`;
const DAY = 86_400_000;
const apiServerIdentity = await clientIdentity('api-server');
const valuesWith = (policies = {}, tls = {}) => ({
  policies: {
    ...NO_DEFAULT_POLICIES,
    guard: forbidding('guard', 'bad').spec,
    stamp: policyOn('stamp', { mutate: { set: { data: { stamped: 'yes' } } } }).spec,
    ...policies,
  },
  tls: { clientCa: apiServerIdentity.ca, clientNames: ['api-server'], ...tls },
});

const cluster = withInstallation(test, {
  replicas: 2,
  apiServerFlags: [apiServerIdentity.flag],
  values: valuesWith(),
  prepare: ({ createNamespace }) => createNamespace('team'),
});

const create = (resource, object) => cluster.request('POST', `/api/v1/namespaces/team/${resource}?dryRun=All`, object);
const running = () => cluster.replicas.filter(({ isReady }) => isReady);
const certificatesLoaded = (replica) => replica.logs().filter(({ msg }) => msg === 'certificate loaded').length;

/** Runs `change` while four clients write, and fails the test if any write gets the wrong answer or none. */
async function underLoad(t, change) {
  const wrong = [];
  let [count, isOver] = [0, false];
  const clients = ['good', 'bad', 'good', 'bad'].map(async (name) => {
    for (; !isOver; count++, await sleep(25)) {
      const reply = await create('configmaps', configMap(name));
      const isRight = name === 'bad' ? outcomeOf(reply) === 'denied' : reply.body.data?.stamped === 'yes';
      if (!isRight) wrong.push(`${name}: ${outcomeOf(reply)}`);
    }
  });
  await change().finally(() => (isOver = true));
  await Promise.all(clients);
  t.log(`${count} requests`);
  t.true(count >= clients.length);
  t.deepEqual(wrong, []);
}

async function trusted() {
  const { webhooks } = await cluster.get(configurationPath('validating'));
  return atob(webhooks[0].clientConfig.caBundle);
}

async function rotated(change) {
  const before = running().map((replica) => [replica, certificatesLoaded(replica)]);
  await change();
  await eventually(() => before.every(([replica, count]) => certificatesLoaded(replica) > count));
}

test('only the API server, with its client certificate, gets a verdict', async (t) => {
  t.is(outcomeOf(await create('configmaps', configMap('bad'))), 'denied');
  const url = `https://127.0.0.1:${running()[0].port}/validate`;
  t.is((await send(url, reviewFor(configMap('bad')), { ca: await trusted() })).status, 403);
});

test('a policy reload that reaches one replica long before the other', (t) =>
  underLoad(t, async () => {
    const accounts = policyOn('accounts', { validate: 'false' }, { match: { kinds: ['ServiceAccount'] } });
    await cluster.upgrade(valuesWith({ accounts: accounts.spec }));
    const [first, second] = running();
    await first.syncVolumes();
    await eventually(async () => (await cluster.guarded('validating')).includes('serviceaccounts'));
    // Longer than a proposal to narrow the rules has to stand.
    for (const end = Date.now() + 4000; Date.now() < end; await sleep(100)) {
      t.true((await cluster.guarded('validating')).includes('serviceaccounts'));
    }
    await second.syncVolumes();
    await eventually(async () => /^tollgate_policies 3$/m.test(await second.metrics()));
    t.is(outcomeOf(await create('serviceaccounts', { metadata: { name: 'a' } })), 'denied');
  }));

test('the renewal of a certificate that is due', (t) =>
  underLoad(t, async () => {
    const old = atob((await cluster.get(`${SECRETS}/${NAME}-tls`)).data['tls.crt']);
    const validity = { notBefore: new Date(Date.now() - 80 * DAY), notAfter: new Date(Date.now() + 10 * DAY) };
    const { cert, key } = await issueCertificate(['127.0.0.1'], validity);
    const stringData = { 'tls.crt': cert, 'tls.key': key, 'ca.crt': cert };
    await rotated(() => cluster.request('PATCH', `${SECRETS}/${NAME}-tls`, { stringData }));
    await eventually(async () => !(await trusted()).includes(old));
    for (const replica of running()) {
      const [, expiry] = /^tollgate_certificate_expiry\S+ (\d+)/m.exec(await replica.metrics());
      t.true(expiry * 1000 > Date.now() + 80 * DAY);
    }
  }));

test('the restart of one replica', (t) =>
  underLoad(t, async () => {
    const decided = async (replica) => /result="denied"} [1-9]/.test(await replica.metrics());
    const [first, second] = running();
    t.true((await decided(first)) && (await decided(second)));
    t.is(await first.stop(), 0);
    await cluster.addReplica();
  }));

test("a rolling upgrade to a mounted certificate, and that certificate's renewal by another CA", (t) =>
  underLoad(t, async () => {
    const store = async () => {
      const { cert, key } = await (await certificateAuthority()).issue('mounted');
      const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'mounted', namespace: NAME } };
      await cluster.apply({ ...secret, stringData: { 'tls.crt': cert, 'tls.key': key } });
    };
    await store();
    await cluster.upgrade(valuesWith({}, { existingSecret: 'mounted' }));
    const old = running();
    const replica = await cluster.addReplica();
    t.deepEqual(await Promise.all(old.map(({ stop }) => stop())), [0, 0]);

    await store();
    await rotated(replica.syncVolumes);
    await eventually(async () => (await trusted()).match(/BEGIN/g).length === 1);
  }));
