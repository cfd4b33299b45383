import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { folderWith, policy } from '../support/cli.js';
import { configMap, pod, podSpec, policyOn, runOn, trustedImages } from '../support/manifests.js';

const valuesIn = (text) => parseDocuments(text, 'output').documents.map(({ value }) => value);
const labelled = (labels) => policyOn('Pod', 'label', { mutate: { default: { metadata: { labels } } } });

const WEB = `# The shop
apiVersion: v1
kind: Pod
metadata:
  name: 'web' # quoted
  labels:
    app: web
spec:
  containers:
    - { name: web, image: "redis:7", resources: { limits: { cpu: 0.5 } } }
---
kind: ConfigMap
apiVersion: v1
metadata: { name: settings }
`;

test('the output is the input with only the changes', async (t) => {
  const { code, stdout } = await runOn(t, 'mutate', { policies: labelled({ team: 'shop' }), manifests: WEB }, [
    '-n',
    'ci',
  ]);
  t.is(code, 0);
  t.is(stdout, WEB.replace('    app: web\n', '    app: web\n    team: shop\n'));
});

test('--diff shows just the changes, and nothing when there are none', async (t) => {
  const changed = async (labels) =>
    (await runOn(t, 'mutate', { policies: labelled(labels), manifests: WEB }, ['--diff'])).stdout;
  t.deepEqual((await changed({ team: 'shop' })).match(/^[-+] .*/gm), ['+    team: shop']);
  t.is(await changed({ app: 'other' }), '');
});

test('a denied document is still printed, with the denial on stderr', async (t) => {
  const policies = [labelled({ team: 'shop' }), trustedImages()];
  const { code, stdout, stderr } = await runOn(t, 'mutate', { policies, manifests: WEB });
  t.is(code, 1);
  t.like(valuesIn(stdout), [{ metadata: { labels: { team: 'shop' } } }, { kind: 'ConfigMap' }]);
  t.regex(stderr, /deny trusted-images\/registry/);
});

test('a document whose mutation errs is printed as it was', async (t) => {
  const policies = labelled({ team: '{{ object.metadata.labels.absent }}' });
  const { code, stdout, stderr } = await runOn(t, 'mutate', { policies, manifests: WEB });
  t.deepEqual([code, stdout], [1, WEB]);
  t.regex(stderr, /error label\/rule/);
});

test('with a broken document nothing is printed, so that nothing takes a part for the whole', async (t) => {
  const { code, stdout, stderr } = await runOn(t, 'mutate', { policies: labelled({}), manifests: `${WEB}---\n[\n` });
  t.deepEqual([code, stdout], [2, '']);
  t.regex(stderr, /manifests.yaml:1[67]/);
  t.regex(stderr, /No manifest is printed/);
});

test('--diff still shows the changes to the documents that can be read', async (t) => {
  const files = { policies: labelled({ team: 'shop' }), manifests: `${WEB}---\n[\n` };
  const { code, stdout } = await runOn(t, 'mutate', files, ['--diff']);
  t.deepEqual([code, stdout.match(/^[-+] .*/gm)], [2, ['+    team: shop']]);
});

test('a document that loses its comments says so', async (t) => {
  const policies = policyOn('ConfigMap', 'drop', { mutate: { remove: ['$.data.b'] } });
  const manifests = `apiVersion: v1 # lost\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a: |+\n    x\n  b: z\n\n  c: z\n`;
  const { code, stdout, stderr } = await runOn(t, 'mutate', { policies, manifests });
  t.deepEqual([code, valuesIn(stdout)[0].data], [0, { a: 'x\n', c: 'z' }]);
  t.regex(stderr, /manifests.yaml:1:1: warning: .* without its comments/);
});

test('a label with no value in a pod template is empty text to a policy, and stays as written', async (t) => {
  const manifests =
    'apiVersion: batch/v1\nkind: Job\nmetadata: {name: j}\nspec:\n  template:\n    metadata:\n      labels:\n        tier:\n    spec: {containers: [{name: a, image: b}]}\n';
  const policies = [
    labelled({ tier: 'web' }),
    policyOn('Pod', 'empty', { validate: 'pod.metadata.labels.tier == ""' }),
  ];
  t.like(await runOn(t, 'mutate', { policies, manifests }), { code: 0, stdout: manifests });
});

test('files of every form come out as one stream, in order', async (t) => {
  const at = folderWith(t, {
    'policy.json': labelled({ team: 'shop' }),
    'in/a.json': { apiVersion: 'v1', kind: 'List', items: [pod(), configMap()] },
    'in/b.yaml': WEB.trimEnd(),
    'in/c.json': pod(podSpec(), { name: 'last' }),
    'in/values.yaml': 'replicas: 3',
  });
  const { stdout, stderr } = await policy(['mutate', '-p', at('policy.json'), at('in')]);
  t.deepEqual(
    valuesIn(stdout).map(({ metadata }) => `${metadata.name} ${metadata.labels?.team}`),
    ['web shop', 'settings undefined', 'web shop', 'settings undefined', 'last shop'],
  );
  t.regex(stderr, /1 file skipped/);
});

test('strings that look like other things read back as strings (eemeli/yaml#212)', async (t) => {
  const labels = { a: 'no', b: '0644', c: '1e3', d: 'null', on: 'y' };
  const { stdout } = await runOn(t, 'mutate', { policies: labelled(labels), manifests: WEB });
  t.deepEqual(valuesIn(stdout)[0].metadata.labels, { app: 'web', ...labels });
});

test('int64 is exact in the manifest and in the patch (kyverno/kyverno#17526)', async (t) => {
  const manifests = 'apiVersion: example.com/v1\nkind: Counter\nmetadata: {name: c}\nspec:\n  at: 9007199254740993\n';
  const policies = policyOn('Counter.example.com', 'next', {
    mutate: { set: { spec: { next: '{{ object.spec.at + 2 }}' } } },
  });
  t.is((await runOn(t, 'mutate', { policies, manifests })).stdout, `${manifests}  next: 9007199254740995\n`);
  t.regex((await runOn(t, 'test', { policies, manifests }, ['-o', 'json'])).stdout, /"value":9007199254740995\}/);
});

test('a key with a slash is escaped in the patch (open-policy-agent/library#25)', async (t) => {
  const input = { policies: labelled({ 'example.com/team': 'shop' }), manifests: WEB };
  const { results } = JSON.parse((await runOn(t, 'test', input, ['-o', 'json'])).stdout);
  t.deepEqual(results[0].patch, [{ op: 'add', path: '/metadata/labels/example.com~1team', value: 'shop' }]);
});
