import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { folderWith, policy } from '../support/cli.js';
import { failing } from '../support/fake-cluster.js';
import { BUILDS, clusterServing, CONTAINERS, listOf, NO_HOST_PID, nodeWith } from '../support/held-objects.js';
import { podIn, policyNamed, TOLERATIONS } from '../support/held-objects.js';

async function audit(t, policies, source, ...args) {
  const objects = Array.isArray(source) ? source : [];
  const at = folderWith(t, { 'policies.json': listOf(...policies), 'cluster.json': listOf(...objects) });
  const from = source.kubeconfig ? ['--kubeconfig', source.kubeconfig] : ['--context', at('cluster.json')];
  const result = await policy(['audit', '-p', at('policies.json'), ...from, ...args]);
  return { ...result, ...(args.includes('json') && result.stdout && JSON.parse(result.stdout)) };
}

const reportsIn = ({ stdout }) => parseDocuments(stdout, 'reports').documents.map(({ value }) => value);
const ownedBy = (kind, apiVersion = 'apps/v1') => ({ ownerReferences: [{ apiVersion, kind, controller: true }] });
const workload = (kind, name, pod, spec = {}, metadata = {}) => ({
  apiVersion: 'apps/v1',
  kind,
  metadata: { name, namespace: 'ci', ...metadata },
  spec: { ...spec, template: { spec: { containers: CONTAINERS, ...pod } } },
});
const PODS = [podIn('shop', 'good'), podIn('shop', 'bad', { hostPID: true }), podIn('ci', 'other')];

test('a violation is exit 1, with the object, the rule and the field', async (t) => {
  const { code, results, summary } = await audit(t, [NO_HOST_PID], PODS, '-o', 'json');
  t.is(code, 1);
  t.deepEqual(summary, { objects: 3, allowed: 2, denied: 1, warnings: 0, errors: 0, complete: true });
  const message = 'it shares the PIDs of the host';
  t.like(results[1], { kind: 'Pod', namespace: 'shop', name: 'bad', allowed: false });
  t.deepEqual(results[1].violations, [
    { policy: 'host', rule: 'pid', action: 'Deny', message, path: '$.spec.hostPID' },
  ]);
  t.regex((await audit(t, [NO_HOST_PID], PODS)).stdout, /^DENIED Pod shop\/bad\n {2}deny host\/pid: it shares/);
});

test('warnings, other namespaces and --exit-zero leave exit 0', async (t) => {
  const warning = { ...NO_HOST_PID, spec: { ...NO_HOST_PID.spec, action: 'Warn' } };
  t.like(await audit(t, [warning], PODS, '-o', 'json'), { code: 0, summary: { objects: 3, warnings: 1 } });
  for (const flags of [
    ['-n', 'ci'],
    ['--spare-namespace', 'shop'],
  ]) {
    t.like(await audit(t, [NO_HOST_PID], PODS, '-o', 'json', ...flags), { code: 0, summary: { objects: 1 } });
  }
  t.like(await audit(t, [NO_HOST_PID], PODS, '-o', 'json', '--exit-zero'), { code: 0, summary: { denied: 1 } });
});

test('an audit that could judge nothing is exit 2', async (t) => {
  const onDelete = policyNamed('keep', {
    match: { operations: ['DELETE'] },
    rules: [{ name: 'r', validate: 'false' }],
  });
  const runs = [
    [await audit(t, [onDelete], PODS), /not audited.*keep[^]*no policy to audit with/],
    [await audit(t, [NO_HOST_PID], [nodeWith('n')]), /reach no object/],
    [await audit(t, [NO_HOST_PID], []), /found no object/],
    [await audit(t, [NO_HOST_PID], PODS, '-n', 'Shop/'), /lower-case/],
    [await audit(t, [NO_HOST_PID], PODS, '--write-reports'), /cannot be used with/],
  ];
  for (const [{ code, stderr }, expected] of runs) t.true(code === 2 && expected.test(stderr), stderr);
});

for (const command of ['audit', 'tolerations', 'snapshot']) {
  test(`${command} without a kubeconfig says that there is no cluster`, async (t) => {
    const { code, stdout, stderr } = await policy([command], { env: { HOME: folderWith(t)() } });
    t.deepEqual([code, stdout], [2, '']);
    t.regex(stderr, /found no cluster/);
  });
}

test('a rule that needs the author is skipped: it neither passes nor fails', async (t) => {
  const pods = [podIn('ci', 'a', { tolerations: [BUILDS] })];
  const { code, skipped } = await audit(t, [TOLERATIONS], pods, '-o', 'json');
  t.deepEqual([code, skipped], [0, [{ policy: 'tolerations', rule: 'tolerations', objects: 1 }]]);
  const [report] = reportsIn(await audit(t, [TOLERATIONS], pods, '-o', 'policyreport'));
  t.deepEqual(report.summary, { pass: 0, fail: 0, warn: 0, error: 0, skip: 1 });
});

test("a Deployment's old revisions are left out, but no other ReplicaSet", async (t) => {
  const replicaSet = (name, replicas, metadata) =>
    workload('ReplicaSet', name, { hostPID: true }, { replicas }, metadata);
  const owned = ownedBy('Deployment');
  const objects = [replicaSet('old', 0, owned), replicaSet('live', 1, owned), replicaSet('parked', 0)];
  const { results } = await audit(t, [NO_HOST_PID], objects, '-o', 'json');
  t.deepEqual(
    results.map(({ name }) => name),
    ['live', 'parked'],
  );
});

const TOLERATING = [
  nodeWith('vault', { key: 'vault', effect: 'NoSchedule' }),
  {
    apiVersion: 'node.k8s.io/v1',
    kind: 'RuntimeClass',
    metadata: { name: 'kata' },
    scheduling: { tolerations: [{ key: 'kata', operator: 'Exists' }] },
  },
  workload('DaemonSet', 'agent', { tolerations: [{ operator: 'Exists' }], serviceAccountName: 'agent' }),
  workload('Deployment', 'builder', { tolerations: [BUILDS, BUILDS], runtimeClassName: 'kata' }),
  podIn('ci', 'gpu', { containers: [{ ...CONTAINERS[0], resources: { limits: { 'example.com/gpu': 1 } } }] }),
  podIn('ci', 'named', { nodeName: 'vault' }),
];

test('the Roles that it lists are all needed, and are enough', async (t) => {
  const { tolerations } = await audit(t, [TOLERATIONS], TOLERATING, '-o', 'json');
  const names = ['*', 'example.com/dedicated=builds', 'example.com/gpu', 'kata', 'vault'];
  t.deepEqual(
    tolerations.map(({ name }) => name),
    names,
  );
  t.like(tolerations[0], { namespace: 'ci', objects: 1, examples: ['DaemonSet/agent'], serviceAccounts: ['agent'] });

  const codeWith = async (uses) => {
    const grants = uses.flatMap(({ role }) => {
      const [roleRef, subjects] = [{ kind: 'Role', name: role.metadata.name }, [{ kind: 'User', name: 'dana' }]];
      return [role, { apiVersion: role.apiVersion, kind: 'RoleBinding', metadata: role.metadata, roleRef, subjects }];
    });
    const at = folderWith(t, {
      'p.json': TOLERATIONS,
      'c.json': listOf(...TOLERATING, ...grants),
      'm.json': listOf(...TOLERATING),
    });
    return (await policy(['test', '-p', at('p.json'), '--context', at('c.json'), '--as', 'dana', at('m.json')])).code;
  };
  t.is(await codeWith(tolerations), 0);
  for (const left of tolerations) t.is(await codeWith(tolerations.filter((use) => use !== left)), 1, left.name);
});

test('what controllers, the scheduler or ignoredKeys account for needs no Role', async (t) => {
  const ignoring = policyNamed('tolerations', { use: 'toleration-rbac', params: { ignoredKeys: ['spot'] } });
  const objects = [
    TOLERATING[0],
    workload('DaemonSet', 'agent', { tolerations: [{ key: 'spot', operator: 'Exists' }] }),
    podIn('ci', 'agent-1', { tolerations: [{ key: 'node.kubernetes.io/pid-pressure' }] }, ownedBy('DaemonSet')),
    podIn('ci', 'scheduled', { nodeName: 'vault' }, { uid: '1', managedFields: [{ fieldsV1: { 'f:spec': {} } }] }),
    podIn('ci', 'task', { tolerations: [BUILDS] }, ownedBy('TaskRun', 'tekton.dev/v1')),
  ];
  const { tolerations } = await audit(t, [ignoring], objects, '-o', 'json');
  t.deepEqual(
    tolerations.map(({ examples }) => examples),
    [['Pod/task']],
  );
});

test('the tolerations in use are listed before toleration-rbac is switched on', async (t) => {
  const { tolerations, skipped } = await audit(t, [NO_HOST_PID], TOLERATING, '-o', 'json');
  t.deepEqual([tolerations.length, skipped], [5, []]);
});

test("no report shows a Secret's content, even when a message quotes it (kyverno/kyverno#1436)", async (t) => {
  const quoting = (kind, message) =>
    policyNamed(kind.toLowerCase(), { match: { kinds: [kind] }, rules: [{ name: 'r', validate: 'false', message }] });
  const policies = [
    quoting('Secret', 'it has {{ object.data }}'),
    quoting('Pod', "it gets {{ string(base64.decode(lookup('v1', 'Secret', 'ci', 'db').value().data.password)) }}"),
  ];
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'db', namespace: 'ci' },
    data: { password: btoa('hunter2!') },
  };
  for (const format of ['text', 'json', 'policyreport']) {
    const { stdout, stderr } = await audit(t, policies, [secret, podIn('ci', 'a')], '-o', format);
    t.is(stdout.match(/<hidden>/g).length, 2);
    t.notRegex(stdout + stderr, /hunter2|aHVudGVy/);
  }
});

test("an object's text stays text", async (t) => {
  const { stdout } = await audit(t, [NO_HOST_PID], [podIn('ci', 'a\n\x1b[2J', { hostPID: true })]);
  t.true(stdout.startsWith('DENIED Pod ci/a\\n\\u001b[2J\n'));
});

test('a long report is continued in others, each small enough to store', async (t) => {
  const rules = [{ name: 'r', validate: 'false', message: 'é'.repeat(5000) }];
  const pods = Array.from({ length: 250 }, (_, index) => podIn('ci', `p${index}`));
  const reports = reportsIn(
    await audit(t, [policyNamed('p', { rules })], [...pods, nodeWith('n')], '-o', 'policyreport'),
  );
  t.deepEqual(
    reports.map(({ kind, metadata }) => `${kind} ${metadata.name}`),
    ['ClusterPolicyReport tollgate-nodes', ...['', '-2', '-3'].map((part) => `PolicyReport tollgate-pods${part}`)],
  );
  t.is(
    reports.reduce((total, { summary }) => total + summary.fail, 0),
    251,
  );
  t.true(reports.every((report) => Buffer.byteLength(JSON.stringify(report)) < 500_000));
});

test('it lists only the types and namespaces that the policies reach', async (t) => {
  const cluster = await clusterServing(t, ['pods', 'secrets', 'services'], {
    'GET /api/v1/namespaces/shop/pods': { items: PODS.slice(0, 2) },
  });
  const inShop = { ...NO_HOST_PID, spec: { ...NO_HOST_PID.spec, match: { kinds: ['Pod'], namespaces: ['shop'] } } };
  t.like(await audit(t, [inShop], cluster, '-o', 'json'), { code: 1, summary: { objects: 2, complete: true } });
  const lists = cluster.calls.map(({ path }) => path).filter((path) => path.startsWith('/api/'));
  t.deepEqual(lists, ['/api/v1/namespaces/shop/pods']);
});

test('a type that cannot be listed is in every report, and the others are still judged', async (t) => {
  const cluster = await clusterServing(t, ['pods', 'secrets', 'services', 'events'], {
    'GET /api/v1/pods': failing(403, 'Forbidden', 'pods is forbidden'),
    'GET /api/v1/secrets': failing(503, 'ServiceUnavailable'),
    'GET /api/v1/services': { items: [{ metadata: { name: 'web', namespace: 'shop' } }] },
  });
  const policies = [policyNamed('all', { rules: [{ name: 'r', validate: 'true' }] })];
  const { code, stderr, gaps, summary } = await audit(t, policies, cluster, '-o', 'json', '--exit-zero');
  t.is(code, 2);
  t.regex(stderr, /cannot list pods: .*403.*pods is forbidden/);
  t.deepEqual([gaps.map(({ about }) => about), summary.objects, summary.complete], [['pods', 'secrets'], 1, false]);
  t.regex((await audit(t, policies, cluster)).stdout, /INCOMPLETE: pods, secrets\n$/);
  t.is(reportsIn(await audit(t, policies, cluster, '-o', 'policyreport')).at(-1).summary.error, 2);
});

test('a look-up is made once for all objects, and one that fails is exit 2 even under Warn', async (t) => {
  const rules = [{ name: 'r', validate: "size(lookupAll('v1', 'Service', '')) == 0" }];
  const policies = [policyNamed('p', { action: 'Warn', match: { kinds: ['Pod'] }, rules })];
  const cluster = await clusterServing(t, ['pods'], {
    'GET /api/v1/pods': { items: PODS },
    'GET /api/v1/services': { items: [] },
  });
  t.is((await audit(t, policies, cluster)).code, 0);
  t.is(cluster.callsTo('/services').length, 1);
  cluster.routes['GET /api/v1/services'] = failing(403, 'Forbidden');
  t.like(await audit(t, policies, cluster, '-o', 'json'), { code: 2, summary: { errors: 3, complete: false } });
});
