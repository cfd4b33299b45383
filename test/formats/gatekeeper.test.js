// Templates with CEL, which need no opa. Those with Rego are in e2e/.
import test from 'ava';
import { InputError } from '#src/documents/diagnostic.js';
import { folderWith, spawnPolicy } from '../support/cli.js';
import { celCode, celTemplate, constraint, judgeOf, objectOf, pod, stream, template } from '../support/gatekeeper.js';

const REFUSING = celTemplate([{ expression: 'false', message: 'no' }]);
const namespace = (name, labels) => objectOf('v1', 'Namespace', { name, labels });
const node = objectOf('v1', 'Node');
const deployment = objectOf('apps/v1', 'Deployment', { namespace: 'team' });
const inside = (name) => pod({ namespace: name });
const labelled = (labels) => pod({ labels });
const PRODUCTION = { matchLabels: { tier: 'production' } };

// Each row has a `spec.match`, what it matches and what it does not.
const MATCHES = {
  'nothing is everything': [undefined, [pod(), node, namespace('a')], []],
  'kinds pair with their groups': [
    { kinds: [{ apiGroups: [''], kinds: ['Pod', 'Deployment'] }] },
    [pod()],
    [deployment, objectOf('example.com/v1', 'Pod')],
  ],
  'a kind without groups is in any': [{ kinds: [{ kinds: ['Deployment'] }] }, [deployment], [pod()]],
  'a group with every kind': [{ kinds: [{ apiGroups: ['apps'], kinds: ['*'] }] }, [deployment], [pod()]],
  'scope Cluster': [{ scope: 'Cluster' }, [node, namespace('a')], [pod()]],
  'scope Namespaced': [{ scope: 'Namespaced' }, [pod()], [node, namespace('a')]],
  namespaces: [
    { namespaces: ['ci-*', '*-system'] },
    [inside('ci-a'), inside('kube-system'), namespace('ci-b'), node],
    [inside('ci'), namespace('team')],
  ],
  excludedNamespaces: [{ excludedNamespaces: ['*'] }, [node], [pod(), namespace('a')]],
  'a name, or the start of a generated one': [
    { name: 'api-*' },
    [pod({ name: 'api-1' }), pod({ name: undefined, generateName: 'api-' })],
    [pod(), pod({ name: undefined, generateName: 'web-' })],
  ],
  'labelSelector, on the old object too': [
    { labelSelector: PRODUCTION },
    [labelled({ tier: 'production' }), { object: pod(), oldObject: labelled({ tier: 'production' }) }],
    [pod(), labelled({ tier: 'test' })],
  ],
  namespaceSelector: [
    { namespaceSelector: PRODUCTION },
    [inside('shop'), namespace('new', { tier: 'production' }), node],
    [inside('team'), namespace('shop')],
  ],
  'exec, when its kind is named': [
    { kinds: [{ apiGroups: [''], kinds: ['PodExecOptions'] }] },
    [{ object: { apiVersion: 'v1', kind: 'PodExecOptions', command: ['sh'] } }],
    [pod()],
  ],
  'debug containers, but neither status nor deletion': [
    { kinds: [{ apiGroups: [''], kinds: ['Pod'] }] },
    [{ object: pod(), oldObject: pod(), resource: 'pods/ephemeralcontainers' }],
    [{ object: pod(), oldObject: pod(), resource: 'pods/status' }, { oldObject: pod() }],
  ],
};

for (const [title, [match, matched, unmatched]] of Object.entries(MATCHES)) {
  test(`match: ${title}`, async (t) => {
    const { messages } = await judgeOf([REFUSING, constraint({ match })], [namespace('shop', { tier: 'production' })]);
    const judge = (given) => messages(given.kind ? { object: given } : given);
    for (const given of matched) t.deepEqual(await judge(given), ['no'], JSON.stringify(given));
    for (const given of unmatched) t.deepEqual(await judge(given), [], JSON.stringify(given));
  });
}

test('a namespace that cannot be found denies', async (t) => {
  const { decide } = await judgeOf([REFUSING, constraint({ match: { namespaceSelector: PRODUCTION } })]);
  const { allowed, violations } = await decide({ object: pod() }, { facts: { answer: () => null } });
  t.false(allowed);
  t.like(violations, [{ cause: 'error' }]);
});

test('DELETE is judged by a template that asks for it or names it', async (t) => {
  const validations = [{ expression: 'variables.anyObject.metadata.name != "web"', message: 'no' }];
  const asking = await judgeOf([template({ code: [celCode({ validations })], operations: ['DELETE'] }), constraint()]);
  t.deepEqual(await asking.messages({ oldObject: pod() }), ['no']);
  t.deepEqual(await asking.messages({ object: pod() }), []);
  const naming = await judgeOf([
    celTemplate([{ expression: 'request.operation != "DELETE"', message: 'no' }]),
    constraint(),
  ]);
  t.deepEqual(await naming.messages({ oldObject: pod() }), ['no']);
});

test('enforcement actions are those of the webhook', async (t) => {
  const scoped = (action, name) => ({
    enforcementAction: 'scoped',
    scopedEnforcementActions: [{ action, enforcementPoints: [{ name }] }],
  });
  for (const [spec, action] of [
    [{}, 'Deny'],
    [{ enforcementAction: 'warn' }, 'Warn'],
    [{ enforcementAction: 'dryrun' }, 'Audit'],
    [scoped('warn', 'validation.gatekeeper.sh'), 'Warn'],
    [scoped('deny', '*'), 'Deny'],
    [scoped('deny', 'audit.gatekeeper.sh'), 'Audit'],
  ]) {
    const { violations, allowed } = await (await judgeOf([REFUSING, constraint(spec)])).decide({ object: pod() });
    t.like(violations, [{ policy: 'check', rule: 'Check[0]', action }]);
    t.is(allowed, action !== 'Deny');
  }
});

const SCHEMA = { type: 'object', properties: { most: { type: 'integer', default: 3 }, note: { type: 'string' } } };
const SHOWING = celTemplate(
  [{ expression: 'false', messageExpression: 'variables.params == null ? "none" : string(variables.params.most)' }],
  { schema: SCHEMA },
);

test('parameters get the defaults of the schema, and stay exact', async (t) => {
  for (const [parameters, shown] of [
    [undefined, 'none'],
    [{}, '3'],
    [{ most: null }, '3'],
    [{ most: 9007199254740993n }, '9007199254740993'],
  ]) {
    t.deepEqual(await (await judgeOf([SHOWING, constraint({ parameters })])).messages({ object: pod() }), [shown]);
  }
});

test('match conditions, variables and failurePolicy work as in an admission policy', async (t) => {
  const source = {
    failurePolicy: 'Ignore',
    matchCondition: [{ name: 'pods', expression: 'object.kind == "Pod"' }],
    variables: [{ name: 'size', expression: 'variables.anyObject.spec.size' }],
    validations: [{ expression: 'variables.size < 2' }],
  };
  const { decide } = await judgeOf([template({ code: [celCode(source)] }), constraint()]);
  t.false((await decide({ object: pod({}, { size: 2 }) })).allowed);
  t.like(await decide({ object: pod() }), { allowed: true, violations: [{ cause: 'error' }] });
  t.deepEqual((await decide({ object: { ...node, spec: { size: 2 } } })).violations, []);
});

test("a Config's excluded namespaces and an Exception both lift a constraint", async (t) => {
  const match = [
    { processes: ['webhook'], excludedNamespaces: ['kube-*'] },
    { processes: ['audit'], excludedNamespaces: ['team'] },
  ];
  const config = objectOf('config.gatekeeper.sh/v1alpha1', 'Config', {}, { spec: { match } });
  const spec = { policy: 'check', match: { namespaces: ['legacy'] }, reason: 'being moved' };
  const { messages } = await judgeOf([
    REFUSING,
    constraint(),
    config,
    objectOf('tollgate.dev/v1', 'Exception', {}, { spec }),
  ]);
  t.deepEqual(await messages({ object: inside('kube-system') }), []);
  t.deepEqual(await messages({ object: inside('legacy') }), []);
  t.deepEqual(await messages({ object: inside('team') }), ['no']);
});

const REFUSED = {
  'a mutator': [[objectOf('mutations.gatekeeper.sh/v1', 'Assign')], /`Assign` cannot be run: Gatekeeper's mutators/],
  expansion: [[objectOf('expansion.gatekeeper.sh/v1beta1', 'ExpansionTemplate')], /`ExpansionTemplate` cannot be run/],
  'external data': [[objectOf('externaldata.gatekeeper.sh/v1beta1', 'Provider')], /`Provider` cannot be run/],
  'a match on generated objects': [[REFUSING, constraint({ match: { source: 'Generated' } })], /ExpansionTemplates/],
  'a constraint without its template': [[REFUSING, constraint({}, { kind: 'Chek' })], /did you mean `Check`/],
  'a template without a constraint': [[REFUSING], /a template alone enforces nothing[^]*no policy/],
  'two templates for one kind': [
    [REFUSING, { ...REFUSING, metadata: { name: 'b' } }, constraint()],
    /defines `Check` too/,
  ],
  'a misspelt field': [[REFUSING, constraint({ match: { namespace: ['a'] } })], /did you mean `namespaces`/],
  'an unknown action': [[REFUSING, constraint({ enforcementAction: 'block' })], /enforcementAction/],
  'scoped without scopes': [
    [REFUSING, constraint({ enforcementAction: 'scoped' })],
    /needs `scopedEnforcementActions`/,
  ],
  'a parameter of the wrong type': [[SHOWING, constraint({ parameters: { most: 'a' } })], /spec\.parameters\.most/],
  'an unknown engine': [[template({ code: [{ engine: 'Lua', source: {} }] }), constraint()], /`Lua` is not supported/],
  'a template without code': [[template({}), constraint()], /neither Rego nor CEL/],
  'a mistake in CEL': [[celTemplate([{ expression: 'variables.parms.x' }]), constraint()], /did you mean `params`/],
};

for (const [title, [documents, message]] of Object.entries(REFUSED)) {
  test(`refused at load: ${title}`, async (t) => {
    const error = await t.throwsAsync(judgeOf(documents), { instanceOf: InputError, message });
    t.is(error.diagnostics[0].position.file, 'policy.yaml');
  });
}

test('a template with both runs its CEL without opa, unless Rego is asked for', (t) => {
  const code = [celCode({ validations: [{ expression: 'false', message: 'by CEL' }] })];
  const rego = 'package check\nviolation[{"msg": "by Rego"}] { true }';
  const documents = (annotations) =>
    stream([template({ code, rego }, { schema: SCHEMA, annotations }), constraint({ parameters: { mosts: 1 } })]);
  const at = folderWith(t, {
    'both.json': documents(),
    'rego.json': documents({ 'tollgate.dev/engine': 'rego' }),
    'node.json': node,
  });
  const run = (file, env) => spawnPolicy(['test', '-p', at(file), at('node.json')], { env: { PATH: at(), ...env } });

  const byCel = run('both.json');
  t.is(byCel.code, 1);
  t.regex(byCel.stdout, /by CEL/);
  t.regex(byCel.stderr, /warning: unknown field `mosts`[^]*did you mean `most`/);
  for (const { code, stderr } of [run('rego.json'), run('both.json', { TOLLGATE_GATEKEEPER_ENGINE: 'rego' })]) {
    t.is(code, 2);
    t.regex(stderr, /the `opa` program, which is not on PATH/);
  }
});

test('a selector that Gatekeeper would refuse does not quietly match nothing', async (t) => {
  const labelSelector = { matchExpressions: [{ key: 'tier', operator: 'In' }] };
  await t.throwsAsync(judgeOf([REFUSING, constraint({ match: { labelSelector } })]), { message: /In needs `values`/ });
  await t.throwsAsync(judgeOf([celTemplate([]), constraint()]), { message: /validations/ });
});

test('a field that a chart left without a value is absent', async (t) => {
  const match = { scope: null, name: null, namespaces: null, labelSelector: { matchLabels: null } };
  const { messages } = await judgeOf([REFUSING, constraint({ enforcementAction: null, parameters: null, match })]);
  t.deepEqual(await messages({ object: pod() }), ['no']);
});
