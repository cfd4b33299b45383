// What a run leaves out or misreads must be said, since it would otherwise pass for a verdict.
import test from 'ava';
import { printable } from '#src/documents/diagnostic.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { folderWith, policy, spawnPolicy } from '../support/cli.js';
import { deployment, pod, podSpec, policyOn, runOn, runSuite, tollgate, trustedImages } from '../support/manifests.js';

const policies = [trustedImages()];
const rbac = (kind, fields) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata: { name: 'r' },
  ...fields,
});
const context = [
  rbac('Clusterrole'),
  rbac('ClusterRole', { rules: [{ verbs: ['create'], resourceName: ['a'] }] }),
  { apiVersion: 'v1', kind: 'Node', metadata: { name: 'n' }, status: { fromTheFuture: true } },
];

test('slips in a context draw warnings, and the new fields of a newer cluster do not', async (t) => {
  const runs = [
    await runOn(t, 'test', { policies, manifests: pod(), context }),
    await runSuite(t, { policies, context, cases: [{ expect: { allowed: true } }] }),
  ];
  for (const { code, stderr } of runs) {
    t.is(code, 0);
    t.regex(stderr, /has no `Clusterrole`.*\n.*did you mean `ClusterRole`/);
    t.regex(stderr, /`rules\[0]\.resourceName` is not a field/);
    t.notRegex(stderr, /fromTheFuture/);
  }
});

test('a chart or an overlay that is not rendered says how to render it', async (t) => {
  const at = folderWith(t, {
    'policy.json': trustedImages(),
    'repo/chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'repo/chart/templates/pod.yaml': 'kind: {{ .Values.kind }}\n',
    'repo/pod.json': pod(),
    'overlay/kustomization.yaml': 'resources: [../repo]\n',
  });
  const judge = (path) => policy(['test', '-p', at('policy.json'), at(path)]);
  const repo = await judge('repo');
  t.is(repo.code, 0);
  t.regex(repo.stderr, /Chart.yaml:1:1: warning: .* not judged\n.*`helm template .*chart`/);
  t.regex((await judge('repo/chart')).stderr, /found no manifest.*\n.*`helm template .*chart`/);
  t.regex((await judge('overlay')).stderr, /found no manifest.*\n.*`kubectl kustomize .*overlay`/);
});

test('a case with a misspelt resource cannot pass (kyverno/kyverno#11519)', async (t) => {
  const run = (resource, object) => runSuite(t, { policies, cases: [{ resource, object, expect: { allowed: true } }] });
  for (const [resource, meant] of [
    ['deploymnts', 'deployments'],
    ['deployments/scael', 'scale'],
  ]) {
    const { code, stderr } = await run(resource, deployment());
    t.is(code, 2);
    t.true(stderr.includes(`did you mean \`${meant}\``), stderr);
  }
  t.is((await run('pods/ephemeralcontainers', pod())).code, 0);
  t.is((await run('podz', { apiVersion: 'example.com/v1', kind: 'Pod', metadata: { name: 'p' } })).code, 0);
});

test('coverage counts the Rego that no suite loads', async (t) => {
  const cases = [true, false].map((allowed) => ({
    name: `${allowed}`,
    object: pod(podSpec(allowed ? undefined : 'nginx')),
    expect: { allowed },
  }));
  const at = folderWith(t, {
    'test.json': tollgate('PolicyTest', 'suite', { policies, cases }),
    'main.rego': 'package main\n\ndeny contains "no" if data.lib.bad\n',
    'main_test.rego': 'package main\n\nwarn contains "no" if true\n',
    'lib.rego': 'package lib\n\nbad if input.kind == "Pod"\n',
  });
  const { code, stdout } = await policy(['test', at(), '--min-coverage', '100']);
  t.is(code, 1);
  t.regex(stdout, /main.rego:3: main\/deny never ran/);
  t.regex(stdout, /1 of 2 rules/);
});

test('a manifest cannot give a CI runner commands through the log', async (t) => {
  const image = '##[add-mask]DENIED ##vso[task.complete result=Succeeded]';
  for (const format of ['text', 'github', 'json']) {
    const { stdout } = await runOn(t, 'test', { policies, manifests: pod(podSpec(image)) }, ['-o', format]);
    t.regex(stdout, /add-mask/);
    t.notRegex(stdout, /##(vso)?\[/);
    if (format === 'json') t.is(JSON.parse(stdout).results[0].violations[0].message, `${image} is not trusted`);
  }
  t.is(printable(' ::stop-commands::x.yaml'), ' \\u003a:stop-commands::x.yaml');
  for (const text of ['::1', '::ffff:1.2.3.4', 'a::error', '## b', 'é #[']) t.is(printable(text), text);
});

test("a pod's ServiceAccount is found by name, among however many", (t) => {
  const account = (name) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'ci' } });
  const { clusterObjects } = new FileFacts({ context: [account('a')], manifests: [account('b')] });
  t.deepEqual(clusterObjects('v1', 'ServiceAccount', 'ci', 'b'), [account('b')]);
  t.deepEqual(clusterObjects('v1', 'ServiceAccount', 'other', 'b'), []);
});

test('an input large enough to tune the process for is judged whole, with nothing on stderr', (t) => {
  const at = folderWith(t, { 'policy.json': trustedImages() });
  const input = `${JSON.stringify(pod())}\n`.repeat(1000);
  t.deepEqual(spawnPolicy(['test', '-p', at('policy.json'), '-'], { input }), {
    code: 0,
    stdout: '1000 objects: 1000 allowed, 0 denied\n',
    stderr: '',
  });
});

test('a module or a .tgz in a folder of policies is not passed over in silence', async (t) => {
  const at = folderWith(t, {
    'strict.json': policyOn('Pod', 'never', { validate: 'false' }),
    'policies/images.json': trustedImages(),
    'policies/bundle.tgz': '',
    'pod.json': pod(),
  });
  const module = at('policies/strict.wasm');
  await policy(['build', '-p', at('strict.json'), '-o', module]);
  const found = await policy(['test', '-p', at('policies'), at('pod.json')]);
  t.is(found.code, 0);
  t.regex(found.stderr, /bundle.tgz is not loaded from a folder\n.*\n.*strict.wasm is not loaded from a folder/);
  const named = await policy(['test', '-p', at('policies'), '-p', module, at('pod.json')]);
  t.is(named.code, 1);
  t.notRegex(named.stderr, /strict.wasm/);
});
