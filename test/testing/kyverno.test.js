import test from 'ava';
import { folderWith, policy } from '../support/cli.js';
import { objectOf, stream } from '../support/gatekeeper.js';
import { exception, matching, mutating, named, validating } from '../support/kyverno.js';

const pod = (name, spec = {}, metadata) => objectOf('v1', 'Pod', { name, ...metadata }, { spec });
const FILES = {
  'policy.yaml': validating(['!has(object.spec.dnsPolicy)', "object.metadata.name != 'erring' || object.missing"], {
    validationActions: ['Audit'],
    matchConditions: named({ wanted: "object.metadata.name != 'unwanted'" }),
  }),
  'resources.yaml': stream([
    ...['good', 'erring', 'unwanted'].map((name) => pod(name)),
    pod('bad', { dnsPolicy: 'None' }, { namespace: 'team' }),
    ...['bad', 'service'].map((name) => objectOf('v1', 'Service', { name })),
  ]),
};

const result = (status, resources, rest) => ({ policy: 'p', kind: 'Pod', result: status, resources, ...rest });
const suite = (results, rest) =>
  objectOf(
    'cli.kyverno.io/v1alpha1',
    'Test',
    {},
    { policies: ['policy.yaml'], resources: ['resources.yaml'], results, ...rest },
  );

async function run(t, files, path) {
  const at = folderWith(t, { ...FILES, ...files });
  const { code, stdout, stderr } = await policy(['test', path ? at(path) : at()]);
  return { code, output: stdout + stderr, last: stdout.trim().split('\n').at(-1) };
}

test('each named resource is a case, judged without defaults and whatever the action', async (t) => {
  const { code, last, output } = await run(t, {
    'kyverno-test.yaml': suite([
      result('pass', ['good', 'default/good'], { isVALIDATINGPolicy: true }),
      result('fail', ['bad', 'team/bad']),
      result('fail', null, { resourceSpecs: [{ kind: 'Pod', namespace: 'team', name: 'bad' }] }),
      result('error', ['erring']),
      result('skip', ['unwanted', 'service']),
      result('skip', ['bad'], { operation: 'DELETE' }),
    ]),
  });
  t.is(last, '9 passed, 0 failed', output);
  t.is(code, 0);
});

test('a failure that no rule produced, and an unknown name, never pass (kyverno/kyverno#11519)', async (t) => {
  const { code, last, output } = await run(t, {
    'kyverno-test.yaml': suite([
      result('fail', ['service', 'good', 'erring', 'unwanted']),
      result('pass', ['unwanted', 'god']),
      result('skip', ['good']),
      result('pass', ['good'], { policy: 'q' }),
    ]),
  });
  t.is(last, '0 passed, 8 failed', output);
  t.is(code, 1);
  t.regex(output, /no rule answered/);
  t.regex(output, /did you mean `good`/);
});

test('a pass that no rule gave is a warning', async (t) => {
  const { code, output } = await run(t, { 'kyverno-test.yaml': suite([result('pass', ['service'])]) });
  t.is(code, 0);
  t.regex(output, /warning: p passes service unjudged/);
});

test('a result that names no resource is about all of them', async (t) => {
  const { last } = await run(t, { 'kyverno-test.yaml': suite([result('skip')]) });
  t.is(last, '3 passed, 3 failed');
});

test('values, the user, the context and exceptions reach the policy', async (t) => {
  const expressions = [
    "request.operation == 'UPDATE' && oldObject == object",
    "request.userInfo.username == 'ada' && request.userInfo.groups == ['ops']",
    "namespaceObject.metadata.labels.tier == 'gold'",
    "resource.Get('v1', 'configmaps', 'default', 'limits').data.most == '3'",
    "resource.List('v1', 'pods', '').items == []",
  ];
  const matchConstraints = { ...matching('pods'), namespaceSelector: { matchLabels: { tier: 'gold' } } };
  const limits = objectOf('v1', 'ConfigMap', { name: 'limits', namespace: 'default' }, { data: { most: '3' } });
  const { last, output } = await run(t, {
    'policy.yaml': validating(expressions, { matchConstraints }),
    'values.yaml': {
      globalValues: { 'request.operation': 'UPDATE' },
      namespaceSelector: [{ name: 'default', labels: { tier: 'gold' } }],
    },
    'user.yaml': { userInfo: { username: 'ada', groups: ['ops'] } },
    'context.yaml': objectOf('cli.kyverno.io/v1alpha1', 'Context', {}, { spec: { resources: [limits] } }),
    'exceptions.yaml': stream([
      exception("object.metadata.name == 'unwanted'"),
      exception("object.metadata.name == 'erring'", { reportResult: 'pass' }, 'passing'),
    ]),
    'kyverno-test.yaml': suite(
      [
        result('pass', ['good']),
        result('fail', ['good'], { operation: 'CREATE' }),
        result('pass', ['erring'], { operation: 'CREATE' }),
        result('skip', ['unwanted', 'bad']),
      ],
      { variables: 'values.yaml', userinfo: 'user.yaml', context: 'context.yaml', exceptions: ['exceptions.yaml'] },
    ),
  });
  t.is(last, '5 passed, 0 failed', output);
  t.notRegex(output, /warning/);
});

test('patched resources are compared but for what is empty, and validation sees them', async (t) => {
  const patched = (resources, rest) => result('pass', resources, { patchedResources: 'patched.yaml', ...rest });
  const { last, output } = await run(t, {
    'mutating.yaml': mutating(["Object{spec: Object.spec{dnsPolicy: 'None'}}"]),
    'patched.yaml': stream([pod('good', { dnsPolicy: 'None', volumes: [] }), pod('erring', { dnsPolicy: 'Default' })]),
    'kyverno-test.yaml': suite(
      [
        patched(['good', 'erring', 'unwanted']),
        patched(['bad'], { failOnMissingResources: true }),
        result('fail', ['good']),
      ],
      { policies: ['policy.yaml', 'mutating.yaml'] },
    ),
  });
  t.is(last, '3 passed, 2 failed', output);
  t.regex(output, /patched \/spec\/dnsPolicy[^]*Default[^]*None/);
  t.regex(output, /warning: patched\.yaml has no Pod default\/unwanted/);
});

test('a suite is found in .kyverno-test, and without a kind', async (t) => {
  const files = {
    '.kyverno-test/kyverno-test.yaml': {
      policies: ['../policy.yaml'],
      resources: ['../resources.yaml'],
      results: [result('fail', ['bad'])],
    },
  };
  for (const path of ['', '.kyverno-test', '.kyverno-test/kyverno-test.yaml']) {
    const { last, output } = await run(t, files, path);
    t.is(last, '1 passed, 0 failed', output);
  }
});

test('a suite that needs what is not supported fails with that reason, and the others run', async (t) => {
  const results = [result('pass', ['good'])];
  const { code, last, output } = await run(t, {
    'old.yaml': objectOf('kyverno.io/v1', 'ClusterPolicy', { name: 'p' }),
    'a.yaml': suite(results, { policies: ['old.yaml'] }),
    'b.yaml': suite(results, { targetResources: ['resources.yaml'] }),
    'c.yaml': suite([result('pass', ['good'], { generatedResource: 'resources.yaml' })]),
    'd.yaml': suite([result('passes', ['good'])]),
    'e.yaml': suite(results),
  });
  t.is(last, '1 passed, 4 failed', output);
  t.is(code, 2);
  for (const name of ['ClusterPolicy `p` of `kyverno.io/v1`', '`targetResources`', '`generatedResource`']) {
    t.true(output.includes(`${name} is not supported`), name);
  }
});

test("an admission policy that only Kyverno's CLI accepts is tested with a warning, and refused elsewhere", async (t) => {
  const { matchConstraints, validations } = FILES['policy.yaml'].spec;
  const resourceRules = matchConstraints.resourceRules.map((rule) => ({ ...rule, operations: undefined }));
  const admission = (kind, spec) => objectOf('admissionregistration.k8s.io/v1', kind, { name: 'p' }, { spec });
  const files = {
    'policy.yaml': stream([
      admission('ValidatingAdmissionPolicy', { matchConstraints: { resourceRules }, validations }),
      admission('ValidatingAdmissionPolicyBinding', { policyName: 'p' }),
    ]),
    'kyverno-test.yaml': suite([result('fail', ['bad']), result('pass', ['good'])]),
  };
  const { last, output } = await run(t, files);
  t.is(last, '2 passed, 0 failed', output);
  t.regex(output, /would refuse this without `operations`[^]*without `validationActions`/);
  const at = folderWith(t, { ...FILES, ...files });
  t.is((await policy(['test', '-p', at('policy.yaml'), at('resources.yaml')])).code, 2);
});
