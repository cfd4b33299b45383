// ConstraintTemplates whose Rego the real opa compiles.
import test from 'ava';
import { InputError } from '#src/documents/diagnostic.js';
import { folderWith, policy, spawnPolicy } from '../support/cli.js';
import { engineOf } from '../support/engine.js';
import { celCode, constraint, judgeOf, objectOf, pod, stream, template } from '../support/gatekeeper.js';
import { startServer } from '../support/server.js';
import { startControlPlane } from './support/control-plane.js';
import { useOpa } from './support/opa.js';

useOpa();

const saying = (body, options) => template({ rego: `package check\nviolation[{"msg": msg}] {\n${body}\n}` }, options);

test('Rego v0 and v1 run with their libs and parameters, and print values as OPA does', async (t) => {
  const schema = { type: 'object', properties: { labels: { type: 'array', default: ['b', 'a'] } } };
  const body = 'msg := sprintf("%v lacks %v", [input.review.object.spec.id, labels.missing])';
  const lib = 'package lib.labels\nmissing := {name | name := input.parameters.labels[_]}';
  const head = 'package check\nimport data.lib.labels\n';
  const v1 = { version: 'v1', rego: `${head}violation contains {"msg": msg} if ${body}`, libs: [lib] };
  for (const target of [
    { rego: `${head}violation[{"msg": msg}] { ${body} }`, libs: [lib] },
    { code: [{ engine: 'Rego', source: v1 }] },
  ]) {
    const other = constraint({ parameters: { labels: ['c'] }, enforcementAction: 'warn' }, { name: 'other' });
    const { decide } = await judgeOf([template(target, { schema }), constraint({ parameters: {} }), other]);
    t.like((await decide({ object: pod({}, { id: 9007199254740993n }) })).violations, [
      { policy: 'check', rule: 'Check', action: 'Deny', message: '9007199254740993 lacks {"a", "b"}' },
      { policy: 'other', rule: 'Check', action: 'Warn', message: '9007199254740993 lacks {"c"}' },
    ]);
  }
});

test('the annotation chooses Rego in a template that also has CEL', async (t) => {
  const target = {
    rego: 'package check\nviolation[{"msg": "by Rego"}] { true }',
    code: [celCode({ validations: [{ expression: 'false', message: 'by CEL' }] })],
  };
  const { messages } = await judgeOf([
    template(target, { annotations: { 'tollgate.dev/engine': 'Rego' } }),
    constraint(),
  ]);
  t.deepEqual(await messages({ object: pod() }), ['by Rego']);
});

test('the review has the old object on DELETE, its namespace, and an author except in an audit', async (t) => {
  const body = `input.review.operation == "DELETE"
    review := input.review
    msg := concat(" ", [review.object.metadata.name, review.namespaceObject.metadata.labels.tier, review.userInfo.username])`;
  const team = objectOf('v1', 'Namespace', { name: 'team', labels: { tier: 'gold' } });
  const { messages, decide } = await judgeOf([saying(body), constraint()], [team]);
  t.deepEqual(await messages({ oldObject: pod() }), ['web gold dev']);
  const { violations, skipped } = await decide({ object: pod() }, { authorless: true });
  t.deepEqual({ violations, skipped }, { violations: [], skipped: [{ policy: 'check', rule: 'Check' }] });
});

const UNIQUE = [
  saying(`other := data.inventory.namespace[namespace][_].ConfigMap[name]
    other.data.host == input.review.object.data.host
    [namespace, name] != [input.review.namespace, input.review.name]
    msg := sprintf("%v %v/%v has that host", [other.kind, namespace, name])`),
  constraint({ match: { kinds: [{ apiGroups: [''], kinds: ['ConfigMap'] }] } }),
];
const hosting = (namespace, host) => objectOf('v1', 'ConfigMap', { namespace }, { data: { host } });

test('data.inventory holds the context, and nothing of an earlier request', async (t) => {
  const { messages, decide } = await judgeOf(UNIQUE, [hosting('shop', 'a')]);
  t.deepEqual(await messages({ object: hosting('team', 'a') }), ['ConfigMap shop/web has that host']);
  t.deepEqual(await messages({ object: hosting('team', 'a') }, { facts: { answer: () => [] } }), []);

  const facts = { answer: () => Promise.reject(new Error('forbidden')) };
  const { allowed, violations } = await decide({ object: hosting('team', 'b') }, { facts });
  t.false(allowed);
  t.regex(violations[0].message, /forbidden/);
});

test("a gator suite's inventory needs no declaration", async (t) => {
  const anyKind = 'msg := data.inventory.cluster[_][_][_].metadata.name';
  const cases = [
    { object: 'pod.json', inventory: ['widget.json'], assertions: [{ violations: 1, message: '^web$' }] },
    { object: 'pod.json', assertions: [{ violations: 'no' }] },
  ];
  const tests = [{ template: 'template.json', constraint: 'constraint.json', cases }];
  const at = folderWith(t, {
    'suite.json': { apiVersion: 'test.gatekeeper.sh/v1alpha1', kind: 'Suite', tests },
    'template.json': saying(anyKind),
    'constraint.json': constraint(),
    'pod.json': pod(),
    'widget.json': objectOf('example.com/v1', 'Widget'),
  });
  t.regex((await policy(['test', at('suite.json')])).stdout, /2 passed, 0 failed/);
  t.regex((await policy(['test', '-p', at(), at('pod.json')])).stderr, /cannot tell which kinds/);
});

test('an audit runs constraints and plain Rego on what the cluster holds', async (t) => {
  const at = folderWith(t, {
    'policies/unique.json': stream(UNIQUE),
    'policies/plain.rego': 'package plain\ndeny contains "host y is reserved" if input.data.host == "y"',
    'dump.json': stream([hosting('a', 'x'), hosting('b', 'x'), hosting('c', 'y')]),
  });
  const { code, stdout } = await policy(['audit', '-p', at('policies'), '--context', at('dump.json')]);
  t.is(code, 1);
  t.regex(stdout, /ConfigMap b\/web has that host[^]*ConfigMap a\/web has that host[^]*host y is reserved/);
});

test('a built module needs no opa', async (t) => {
  const at = folderWith(t, {
    'policy.json': stream(UNIQUE),
    'maps.json': stream([hosting('a', 'x'), hosting('b', 'x')]),
  });
  t.is((await policy(['build', '-p', at('policy.json'), '-o', at('policy.wasm')])).code, 0);
  const { code, stdout } = spawnPolicy(['test', '-p', at('policy.wasm'), at('maps.json')], { env: { PATH: at() } });
  t.is(code, 1);
  t.regex(stdout, /ConfigMap b\/web has that host[^]*ConfigMap a\/web has that host/);
});

test('data.inventory is what a real cluster holds', async (t) => {
  const cluster = await startControlPlane();
  t.teardown(() => cluster.stop());
  const at = folderWith(t, { 'policy.json': stream(UNIQUE) });
  const server = await startServer(t, ['-p', at('policy.json'), '--kubeconfig', cluster.kubeconfig]);
  await server.ready();

  t.true((await server.validate(hosting('kube-public', 'a'))).allowed);
  t.is((await cluster.request('POST', '/api/v1/namespaces/default/configmaps', hosting('default', 'a'))).status, 201);
  t.regex((await server.validate(hosting('kube-public', 'a'))).status.message, /ConfigMap default\/web has that host/);
});

const inYaml = (line) => `apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: { name: check }
spec:
  crd: { spec: { names: { kind: Check } } }
  targets:
    - target: admission.k8s.gatekeeper.sh
      rego: |
        package check

        violation[{"msg": "no"}] {
          ${line}
        }
---
${stream([constraint()])}`;

for (const [title, line, message] of [
  ['a syntax error', 'x := := 1', /rego_parse_error/],
  ['an unsafe variable', 'nowhere > 1', /var nowhere is unsafe/],
  ['external data', 'external_data({})', /external data is not supported/],
  ['a lib that is not there', 'data.lib.absent.rule', /nor in one of the template's `libs`/],
  [
    'a missing built-in (open-policy-agent/npm-opa-wasm#22)',
    'graphql.is_valid(input.a, input.b)',
    /`graphql\.is_valid` is not/,
  ],
]) {
  test(`refused at load, on its own line: ${title}`, async (t) => {
    const { diagnostics } = await t.throwsAsync(engineOf(inYaml(line)), { instanceOf: InputError, message });
    t.like(diagnostics[0].position, { file: 'policy.yaml', line: 12, column: 11 });
  });
}
