import test from 'ava';
import { folderWith, policy } from '../support/cli.js';
import { celTemplate, constraint, objectOf, pod } from '../support/gatekeeper.js';

const schema = { type: 'object', properties: { names: { type: 'array', items: { type: 'string' } } } };
const review = (request) => ({ apiVersion: 'admission.k8s.io/v1beta1', kind: 'AdmissionReview', request });
const FILES = {
  'template.yaml': celTemplate(
    [
      { expression: '!(variables.anyObject.metadata.name in variables.params.names)', message: 'the name is taken' },
      { expression: 'has(variables.anyObject.spec.dnsPolicy)', message: 'no dnsPolicy' },
    ],
    { schema },
  ),
  'constraint.yaml': constraint({ enforcementAction: 'warn', parameters: { names: ['web'] } }),
  'unfit.yaml': constraint({ parameters: { names: 'web' } }),
  'elsewhere.yaml': constraint({
    parameters: { names: ['web'] },
    enforcementAction: 'scoped',
    scopedEnforcementActions: [{ action: 'deny', enforcementPoints: [{ name: 'audit.gatekeeper.sh' }] }],
  }),
  'selecting.yaml': constraint({
    parameters: { names: [] },
    match: { namespaceSelector: { matchLabels: { a: 'b' } } },
  }),
  'bad.yaml': pod(),
  'good.yaml': pod({ name: 'api' }, { dnsPolicy: 'None' }),
  'erring.yaml': objectOf('v1', 'ConfigMap', { name: 'api' }),
  'namespace.yaml': objectOf('v1', 'Namespace', { name: 'team', labels: { a: 'b' } }),
  'delete.yaml': review({ operation: 'DELETE', oldObject: pod() }),
  'update.yaml': review({ operation: 'UPDATE', object: pod() }),
  'empty.yaml': review({ operation: 'UPDATE' }),
};

const suite = (...tests) => ({
  apiVersion: 'test.gatekeeper.sh/v1alpha1',
  kind: 'Suite',
  tests: tests.map((own) => ({ name: 'names', template: 'template.yaml', constraint: 'constraint.yaml', ...own })),
});
const expecting = (object, ...assertions) => ({ name: object, object: `${object}.yaml`, assertions });

async function run(t, ...suites) {
  const at = folderWith(t, { ...FILES, ...Object.fromEntries(suites.map((own, i) => [`suite-${i}.yaml`, own])) });
  const { code, stdout, stderr } = await policy(['test', at()]);
  return { code, output: stdout + stderr, last: stdout.trim().split('\n').at(-1) };
}

test('cases are judged as gator judges them: without defaults, whatever the action and the operation', async (t) => {
  const { code, last, output } = await run(
    t,
    suite(
      {
        cases: [
          expecting('good', { violations: 'no' }, { violations: false }, { violations: 0 }),
          expecting(
            'bad',
            {},
            { violations: 2 },
            { violations: 1, message: '^no d.s' },
            { violations: 'no', message: 'x' },
          ),
          expecting('delete', { violations: 2 }),
          expecting('update', { violations: true }),
        ],
      },
      { constraint: 'unfit.yaml', invalid: true },
      { constraint: 'elsewhere.yaml', cases: [expecting('bad', { violations: 'no' })] },
      {
        constraint: 'selecting.yaml',
        cases: [{ ...expecting('bad', { violations: 1 }), inventory: ['namespace.yaml'] }],
      },
    ),
  );
  t.is(last, '7 passed, 0 failed', output);
  t.is(code, 0);
});

test('each wrong expectation fails, and shows what was found', async (t) => {
  const cases = [
    expecting('good', {}),
    expecting('bad', { violations: 'no' }),
    expecting('bad', { violations: 1 }),
    expecting('bad', { violations: 2 }, { message: 'another' }),
  ];
  const { code, last, output } = await run(t, suite({ cases }, { invalid: true }));
  t.is(last, '0 passed, 5 failed');
  t.is(code, 1);
  t.regex(output, /at least 1 matching `another`[^]*the name is taken/);
});

test('a rule that errs never passes for a violation (kyverno/kyverno#11519)', async (t) => {
  const { last, output } = await run(t, suite({ cases: [expecting('erring', { violations: 'yes' })] }));
  t.is(last, '0 passed, 1 failed');
  t.regex(output, /could not be evaluated/);
});

test('what is skipped is neither passed nor failed', async (t) => {
  const wrong = expecting('good', {});
  const { code, last } = await run(
    t,
    { ...suite({ cases: [wrong] }), skip: true },
    suite({ skip: true, cases: [wrong] }, { cases: [{ ...wrong, skip: true }, expecting('bad', {})] }),
  );
  t.regex(last, /^1 passed, 0 failed/);
  t.is(code, 0);
});

const BROKEN = {
  expansion: [{ expansion: 'bad.yaml' }, /ExpansionTemplates are not supported/],
  'a missing file': [{ cases: [expecting('absent', {})] }, /there is no .*absent\.yaml/],
  'a case without assertions': [{ cases: [expecting('bad')] }, /assertions/],
  'a misspelt assertion': [{ cases: [expecting('bad', { violation: 0 })] }, /did you mean `violations`/],
  'a bad pattern': [{ cases: [expecting('bad', { message: '(' })] }, /not a regular expression/],
  'a review of nothing': [{ cases: [expecting('empty', {})] }, /neither `request\.object` nor/],
  'a pod for a template': [{ template: 'bad.yaml' }, /holds no template/],
};

for (const [title, [broken, reason]] of Object.entries(BROKEN)) {
  test(`a suite with ${title} fails with that reason, and the others run`, async (t) => {
    const { code, last, output } = await run(t, suite(broken), suite({ cases: [expecting('bad', {})] }));
    t.is(last, '1 passed, 1 failed');
    t.not(code, 0);
    t.regex(output, reason);
  });
}
