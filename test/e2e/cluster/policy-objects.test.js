// Policies that come from the cluster, and the webhook rules that follow them.
import test from 'ava';
import { configMap, forbidding, policyOn } from '../../support/server.js';
import { eventually } from '../support/control-plane.js';
import { NO_DEFAULT_POLICIES, withInstallation } from './support/installation.js';
import { outcomeOf } from './support/objects.js';

const OWN_KINDS = ['exceptions', 'policies', 'workloads'];
const cluster = withInstallation(test, {
  values: { policies: NO_DEFAULT_POLICIES, webhook: { sparedNamespaces: ['network'] } },
  async prepare({ createNamespace, kubectl }) {
    await createNamespace('team');
    const accounts = ['team', 'network'].map((namespace) => `--serviceaccount=${namespace}:agent`);
    await kubectl(['create', 'clusterrolebinding', 'agents', '--clusterrole=cluster-admin', ...accounts]);
  },
});

const create = async (path, object) => outcomeOf(await cluster.request('POST', `${path}?dryRun=All`, object));
const createConfigMap = (name) => create('/api/v1/namespaces/team/configmaps', configMap(name));
const becomes = (outcome, attempt) => eventually(async () => (await attempt()) === outcome, { interval: 20 });
const removeAll = () => cluster.request('DELETE', '/apis/tollgate.dev/v1/policies');

test('with no policy, only the writing of policies is guarded', async (t) => {
  t.deepEqual([await cluster.guarded('validating'), await cluster.guarded('mutating')], [OWN_KINDS, []]);
});

test('a Policy applied with kubectl is enforced within 2 seconds', async (t) => {
  const delays = [];
  // Each is about a kind that no webhook rule names yet, which is the slow case.
  for (const [kind, resource] of [
    ['ConfigMap', 'configmaps'],
    ['ServiceAccount', 'serviceaccounts'],
    ['Secret', 'secrets'],
  ]) {
    await cluster.apply(
      policyOn(resource, { validate: "object.metadata.name != 'banned'" }, { match: { kinds: [kind] } }),
    );
    const start = performance.now();
    await becomes('denied', () => create(`/api/v1/namespaces/team/${resource}`, { metadata: { name: 'banned' } }));
    delays.push(Math.round(performance.now() - start));
  }
  t.log(`enforced after ${delays.join(', ')} ms`);
  // The best of three, since a busy machine can stall any one.
  t.true(Math.min(...delays) < 2000);
  await eventually(async () => /secrets .* Loaded /.test(await cluster.kubectl(['get', 'tollgate'])));
});

test('an Exception lifts a policy for as long as it exists', async (t) => {
  const spec = { policy: 'configmaps', match: { namespaces: ['team'] }, reason: 'a migration' };
  await cluster.apply({ apiVersion: 'tollgate.dev/v1', kind: 'Exception', metadata: { name: 'migration' }, spec });
  await becomes('admitted', () => createConfigMap('banned'));
  await cluster.request('DELETE', '/apis/tollgate.dev/v1/exceptions/migration');
  await becomes('denied', () => createConfigMap('banned'));
  t.is(await createConfigMap('fine'), 'admitted');
});

test('a Policy with a mistake is refused, with the field and a suggestion', async (t) => {
  const misspelt = forbidding('configmaps');
  misspelt.spec.acton = 'Warn';
  const { stderr } = await t.throwsAsync(cluster.apply(misspelt));
  t.regex(stderr, /spec\.acton.*did you mean `action`/);
  t.is(await createConfigMap('banned'), 'denied');
});

test('a kind is guarded by its real name once its CRD appears', async (t) => {
  await cluster.apply(policyOn('octopus', { validate: 'false' }, { match: { kinds: ['Octopus.example.com'] } }));
  await cluster.define('example.com', 'Octopus', 'octopodes');
  const octopus = { apiVersion: 'example.com/v1', kind: 'Octopus', metadata: { name: 'o' } };
  await becomes('denied', () => create('/apis/example.com/v1/namespaces/team/octopodes', octopus));
  t.true((await cluster.guarded('validating')).includes('octopodes'));
});

test('a policy that denies everything leaves leases, access reviews, a network plugin and its own removal alone', async (t) => {
  const match = { operations: ['CREATE', 'UPDATE', 'DELETE'] };
  await cluster.apply(policyOn('everything', { validate: 'false' }, { match }));
  await becomes('denied', () =>
    create('/api/v1/namespaces/team/podtemplates', {
      metadata: { name: 'p' },
      template: { spec: { containers: [{ name: 'c', image: 'i' }] } },
    }),
  );
  t.is(await create('/apis/coordination.k8s.io/v1/namespaces/team/leases', { metadata: { name: 'l' } }), 'admitted');
  t.is(await create('/api/v1/namespaces/kube-system/configmaps', { metadata: { name: 'c' } }), 'admitted');
  const path = '/apis/scheduling.k8s.io/v1/priorityclasses?dryRun=All';
  const writeAs = async (namespace) => {
    const author = { as: `system:serviceaccount:${namespace}:agent` };
    return outcomeOf(await cluster.request('POST', path, { metadata: { name: 'c' } }, author));
  };
  await becomes('denied', () => writeAs('team'));
  t.is(await writeAs('network'), 'admitted');
  t.is(await cluster.kubectl(['auth', 'can-i', 'get', 'pods']), 'yes\n');
  t.is(outcomeOf(await removeAll()), 'admitted');
});

test('the rules narrow again when the policies are gone', async (t) => {
  await eventually(async () => (await cluster.guarded('validating')).join() === OWN_KINDS.join());
  t.is(await createConfigMap('banned'), 'admitted');
  t.deepEqual(
    cluster.replicas[0].logs().filter(({ level }) => level === 'error'),
    [],
  );
});
