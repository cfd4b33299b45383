import test from 'ava';
import { folderWith, policy } from '../support/cli.js';
import { BUILDS, listOf, nodeWith, podIn, policyNamed, tolerationGrant, TOLERATIONS } from '../support/held-objects.js';

const taint = (key, value = '', effect = 'NoSchedule') => ({ key, value, effect });
const TAINTS = [
  BUILDS,
  { ...BUILDS, value: 'payments' },
  taint('gpu'),
  taint('spot', 'true'),
  taint('node.kubernetes.io/not-ready'),
  taint('node.kubernetes.io/not-ready', '', 'NoExecute'),
];
const user = (name) => ({ kind: 'User', name });
const CLUSTER = [
  ...TAINTS.map((own, index) => nodeWith(`n${index}`, own)),
  nodeWith('second-builder', BUILDS),
  ...tolerationGrant('ci', 'builders', { kind: 'Group', name: 'devs' }, ['example.com/dedicated=builds']),
  ...tolerationGrant('ci', 'whole-key', user('kim'), ['example.com/dedicated', 'gpu=']),
  ...tolerationGrant('ci', 'star', user('sam'), ['*', '']),
  ...tolerationGrant('ci', 'all', user('ada')),
  ...tolerationGrant('ci', 'default', { kind: 'ServiceAccount', name: 'default' }, ['gpu']),
];
const POOLS = policyNamed('builds', {
  use: 'build-isolation',
  params: { pools: [{ name: 'shared', taint: BUILDS, nodeSelector: { pool: 'shared' } }] },
});
const IGNORING = policyNamed('tolerations', { use: 'toleration-rbac', params: { ignoredKeys: ['spot'] } });

function world(t, policies) {
  const pods = TAINTS.map((own, index) => podIn(undefined, `p${index}`, { tolerations: [own] }));
  const at = folderWith(t, { 'p.json': listOf(...policies), 'c.json': listOf(...CLUSTER), 'm.json': listOf(...pods) });
  const run = (...args) =>
    policy([...args, '--context', at('c.json'), ...(policies.length ? ['-p', at('p.json')] : [])]);
  return {
    text: async (...args) => (await run('tolerations', ...args)).stdout,
    list: async (...args) => JSON.parse((await run('tolerations', '-o', 'json', ...args)).stdout),
    verdicts: async (...args) => JSON.parse((await run('test', at('m.json'), '-o', 'json', ...args)).stdout).results,
  };
}

test('for every user, namespace and taint it says what policy test decides', async (t) => {
  const exception = {
    ...policyNamed('lab', { policy: 'tolerations', match: { namespaces: ['lab'] }, reason: 'a sandbox' }),
    kind: 'Exception',
  };
  const { list, verdicts } = world(t, [IGNORING, exception]);
  const users = [
    ['dana', '--as-group', 'devs'],
    ['kim'],
    ['sam'],
    ['ada'],
    ['root', '--as-group', 'system:masters'],
    ['system:serviceaccount:argocd:server'],
    ['system:kube-scheduler'],
  ];
  const seen = new Set();
  for (const flags of users.flatMap((who) => ['ci', 'shop', 'lab'].map((ns) => ['--as', ...who, '-n', ns]))) {
    const { taints } = await list(...flags);
    const said = TAINTS.map(
      (own) => taints.find((row) => Object.keys(own).every((key) => row[key] === own[key])).allowed,
    );
    t.deepEqual(
      said,
      (await verdicts(...flags)).map(({ allowed }) => allowed),
      flags.join(' '),
    );
    seen.add(said.join());
  }
  t.is(seen.size, 5);
});

test('it names the binding behind each pool, taint and grant', async (t) => {
  const { list, text } = world(t, [IGNORING, POOLS]);
  const flags = ['--as', 'dana', '--as-group', 'devs', '-n', 'ci'];
  const reason = 'RoleBinding "builders/ci" of Role "builders" to Group "devs"';
  const { pools, taints, grants, notes } = await list(...flags);
  t.deepEqual(pools, [{ policy: 'builds', name: 'shared', taint: BUILDS, allowed: true, reason }]);
  t.deepEqual(taints[0], { ...BUILDS, nodes: 2, allowed: true, reason });
  t.like(taints[1], { allowed: false, reason: 'needs a grant of example.com/dedicated=payments' });
  t.like(taints.at(-1), { key: 'spot', allowed: true, reason: 'needs no grant' });
  t.deepEqual([grants, notes], [[{ name: 'example.com/dedicated=builds', reason }], []]);
  t.regex(
    await text(...flags),
    /\nbuilds\/shared +example.com\/dedicated=builds:NoSchedule +yes +RoleBinding "builders/,
  );
});

test('the name `*` is not every name', async (t) => {
  const { list } = world(t, [TOLERATIONS]);
  const namesOf = async (...flags) => (await list('-n', 'ci', '--as', ...flags)).grants.map(({ name }) => name);
  t.deepEqual(await namesOf('sam'), ['*']);
  t.deepEqual(await namesOf('ada'), [null]);
  t.deepEqual(await namesOf('root', '--as-group', 'system:masters'), [null]);
});

test('it says what it assumes, where else there are grants, and when a refusal is only a warning', async (t) => {
  const text = await world(t, []).text('--as', 'kim');
  for (const part of [
    'No toleration is granted',
    'other namespaces, which -n shows: ci',
    'defaults are assumed',
    'to see pools',
  ]) {
    t.true(text.includes(part), part);
  }
  const { taints } = await world(t, [policyNamed('t', { use: 'toleration-rbac', action: 'Warn' })]).list();
  t.like(taints[0], {
    allowed: false,
    reason: 'needs a grant of example.com/dedicated=builds, though that is not enforced yet',
  });
});
