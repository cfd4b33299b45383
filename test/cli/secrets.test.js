import test from 'ava';
import { pod, podSpec, policyOn, runOn, runSuite, trustedImages } from '../support/manifests.js';

const PASSWORD = 'correct-horse';
const ENCODED = Buffer.from(PASSWORD).toString('base64');
const CONTENT = new RegExp(`${PASSWORD}|${ENCODED.replaceAll('=', '')}`);

const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db' }, stringData: { password: PASSWORD } };
const stored = 'lookup("v1", "Secret", "default", "db").value().data.password';
const careless = [
  policyOn('Secret', 'quotes', { validate: 'false', message: 'weak: {{ object.data }}' }, { action: 'Warn' }),
  policyOn('Secret', 'copies', { mutate: { set: { data: { copy: '{{ object.data.password }}' } } } }),
  policyOn('Pod', 'leaks', { validate: 'false', message: `weak: {{ string(base64.decode(${stored})) }}` }),
  policyOn('Pod', 'spreads', { mutate: { set: { metadata: { annotations: { password: `{{ ${stored} }}` } } } } }),
];

for (const args of [
  ...['text', 'json', 'junit', 'sarif', 'github'].map((format) => ['test', '--explain', '-o', format]),
  ['mutate', '--explain', '--diff'],
]) {
  test(`policy ${args.join(' ')} shows no Secret's content (kyverno/kyverno#1436)`, async (t) => {
    const { stdout, stderr } = await runOn(
      t,
      args[0],
      { policies: careless, manifests: [secret, pod()] },
      args.slice(1),
    );
    t.notRegex(stdout + stderr, CONTENT);
    t.regex(stdout + stderr, /weak: (<|&lt;)hidden/);
  });
}

test('--diff hides a Secret from the context that a policy copied', async (t) => {
  const { stdout } = await runOn(t, 'mutate', { policies: careless, manifests: pod(), context: secret }, ['--diff']);
  t.regex(stdout, /^\+ +password: .?<hidden>/m);
});

test('the manifests that `policy mutate` prints keep their Secrets', async (t) => {
  const { stdout } = await runOn(t, 'mutate', { policies: careless, manifests: secret });
  t.true(stdout.includes(PASSWORD) && stdout.includes(ENCODED));
});

test("a failed case shows no Secret's content, however short", async (t) => {
  const object = { ...secret, stringData: { password: PASSWORD, pin: '739' } };
  const cases = [
    { object, expect: { values: { '$.data.pin': ['MDAw'], '$..data': [] } } },
    { object, expect: { warnings: [] } },
    { expect: { allowed: true } },
  ];
  const { stdout } = await runSuite(t, { policies: careless, context: [secret], cases });
  t.notRegex(stdout, CONTENT);
  t.regex(stdout, /expected: \["<hidden>"\]\n +actual: +\["<hidden>"\]/);
  t.regex(stdout, /"pin":"<hidden>"/);
  t.regex(stdout, /0 passed, 3 failed/);
});

test('a word that the object itself says is not hidden', async (t) => {
  const context = { ...secret, stringData: { password: 'postgres' } };
  const policies = [trustedImages(), policyOn('Pod', 'reads', { validate: `${stored} != ""` })];
  const { stdout } = await runOn(t, 'test', { policies, manifests: pod(podSpec('postgres:17')), context });
  t.regex(stdout, /postgres:17 is not trusted/);
});
