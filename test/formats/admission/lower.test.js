import test from 'ava';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { parseDocuments } from '#src/documents/read.js';
import { Engine } from '#src/engine/engine.js';
import { compilePolicies } from '#src/engine/load.js';
import { lowerPolicies } from '#src/formats/load.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import {
  apply,
  configMap,
  create,
  deployment,
  jsonPatch,
  mutating,
  object,
  rule,
  validating,
  widget,
} from '../../support/admission/builders.js';
import { asDocuments, tollgateWith, USER } from '../../support/admission/scenarios.js';
import { folderWith, policy } from '../../support/cli.js';

const NO_CLUSTER = { answer: () => Promise.reject(new Error('the cluster is down')) };
const requestFor = (written) => admissionRequest({ object: written, user: USER });

async function engineFor(objects, mode = 'offline') {
  const { modules, warnings } = await compilePolicies(asDocuments(objects), { mode });
  const engine = new Engine(modules, { facts: NO_CLUSTER });
  return {
    engine,
    warnings: warnings.map(({ message }) => message),
    decide: (request) => engine.decide('validate', reviewBytes(request)),
  };
}

async function rendered(yaml) {
  const { diagnostics } = await lowerPolicies(parseDocuments(yaml, 'p.yaml').documents, { mode: 'offline' });
  return diagnostics.map(renderDiagnostic).join('\n');
}

const POLICY = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: replicas }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments] }]
  validations:
    - expression: >-
        request.userInfo.username == 'root' ||
        object.spec.replicas <= 5
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: everywhere }
spec: { policyName: replicas, validationActions: [Deny] }
`;

test('every mistake in an expression has its line and column', async (t) => {
  t.is(await rendered(POLICY), '');
  t.is(
    await rendered(POLICY.replace('username', 'userName').replace('object.', 'objct.')),
    [
      'p.yaml:9:26: error: unknown field `userName` in request.userInfo',
      "  9 |         request.userInfo.userName == 'root' ||",
      '    |                          ^',
      '  help: did you mean `username`?',
      'p.yaml:10:9: error: unknown variable `objct`',
      '  10 |         objct.spec.replicas <= 5',
      '     |         ^',
      '  help: did you mean `object`?',
    ].join('\n'),
  );
});

test('an unknown field has its position and a suggestion', async (t) => {
  const text = await rendered(POLICY.replace('  validations:', '  validation:'));
  t.regex(
    text,
    /^p\.yaml:7:3: error: unknown field `validation` in `spec`\n.*\n.*\n {2}help: did you mean `validations`\?$/,
  );
});

test('a binding that names no policy is pointed out', async (t) => {
  const text = await rendered(POLICY.replace('policyName: replicas', 'policyName: replica'));
  t.regex(
    text,
    /p\.yaml:15:21: warning: the binding `everywhere` does nothing.*\n.*\n.*\n {2}help: did you mean `replicas`\?/,
  );
});

test('a field of any wrong type is a diagnostic, never a crash', async (t) => {
  const [vap, binding] = validating(
    { paramKind: { apiVersion: 'v1', kind: 'ConfigMap' }, variables: [{ name: 'a', expression: '1' }] },
    { paramRef: { selector: { matchLabels: { a: 'b' } }, parameterNotFoundAction: 'Deny' } },
  )('p');
  const documents = [vap, binding, ...mutating({ mutations: [apply('Object{}')] })('m')];
  const pathsIn = (value, path) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
      : [];
  for (const path of pathsIn(documents, []).filter(([, field]) => field === 'spec' || field === 'metadata')) {
    for (const wrong of [null, 7, '', [], [[]], {}]) {
      const changed = structuredClone(documents);
      path.slice(0, -1).reduce((parent, key) => parent[key], changed)[path.at(-1)] = wrong;
      const { diagnostics } = await lowerPolicies(asDocuments(changed), { mode: 'offline' });
      if (wrong === 7)
        t.true(
          diagnostics.some(({ severity, position }) => severity === 'error' && position),
          path.join('.'),
        );
    }
  }
});

test('a policy without a binding denies offline and is inert in a server, and both say so', async (t) => {
  const [unbound] = validating({})('p');
  const [offline, server] = [await engineFor([unbound]), await engineFor([unbound], 'serve')];
  t.deepEqual(offline.warnings, [
    'ValidatingAdmissionPolicy `p` has no binding, so it is judged as if bound with Deny',
  ]);
  t.deepEqual(server.warnings, ['ValidatingAdmissionPolicy `p` has no binding, so it is inert']);
  t.false((await offline.decide(requestFor(configMap()))).allowed);
  t.true((await server.decide(requestFor(configMap()))).allowed);
});

test('all violations are reported, each with the field that it read', async (t) => {
  const validations = ['a', 'b'].map((key) => ({ expression: `object.data.${key} == ''`, message: key }));
  const { decide } = await engineFor(validating({ validations })('p'));
  t.like((await decide(requestFor(configMap({}, { a: '1', b: '2' })))).violations, [
    { policy: 'p', rule: 'validations[0]', message: 'a', path: ['data', 'a'] },
    { policy: 'p', rule: 'validations[1]', message: 'b', path: ['data', 'b'] },
  ]);
});

test('audit annotations are trimmed and cut, and empty ones left out', async (t) => {
  const auditAnnotations = ['a', 'b', 'c'].map((key) => ({ key, valueExpression: `string(object.data.${key})` }));
  const { decide } = await engineFor(validating({ validations: [], auditAnnotations })('p'));
  const decision = await decide(requestFor(configMap({}, { a: ' x ', b: ' ', c: 'y'.repeat(10_241) })));
  t.deepEqual(decision.auditAnnotations, { 'p.a': 'x', 'p.c': 'y'.repeat(10_240) });
});

const withParams = (kind, paramRef, binding) =>
  validating(
    {
      paramKind: kind,
      matchConstraints: { resourceRules: [rule(['*'])] },
      validations: [{ expression: 'false', messageExpression: 'string(params.spec.text)' }],
    },
    { paramRef: { parameterNotFoundAction: 'Allow', ...paramRef }, ...binding },
  )('p');

test('parameters that cannot be fetched deny, even where missing ones allow and the binding only warns', async (t) => {
  const { decide } = await engineFor(
    withParams({ apiVersion: 'v1', kind: 'ConfigMap' }, { name: 'a' }, { validationActions: ['Warn'] }),
  );
  const { violations } = await decide(requestFor(configMap()));
  t.like(violations, [{ rule: 'paramRef', action: 'Deny', cause: 'error' }]);
  t.regex(violations[0].message, /the cluster is down/);
});

test("a custom kind's scope is read from its objects when there is no definition", async (t) => {
  const policies = withParams({ apiVersion: 'example.com/v1', kind: 'Widget' }, { name: 'new' });
  const clusterRole = create(object('rbac.authorization.k8s.io/v1', 'ClusterRole'));
  const verdict = async (params, request) => (await (await tollgateWith([...policies, params], []))(request)).verdict;
  t.deepEqual(await verdict(widget('v1', { namespace: undefined }, { text: 'global' }), clusterRole), {
    denial: 'global',
  });
  t.deepEqual(await verdict(widget('v1', {}, { text: 'local' }), create(configMap())), { denial: 'local' });
  t.deepEqual(await verdict(widget('v1', {}, { text: 'local' }), create(configMap({ namespace: 'dev' }))), {});
});

test('matchPolicy Exact goes by the version that the client used, not the one that a webhook is sent', async (t) => {
  const resourceRules = [rule(['widgets'], { apiGroups: ['example.com'], apiVersions: ['v1'] })];
  const converted = {
    ...requestFor(widget('v1')),
    requestResource: { group: 'example.com', version: 'v2', resource: 'widgets' },
  };
  for (const matchPolicy of ['Exact', 'Equivalent']) {
    const { decide } = await engineFor(validating({ matchConstraints: { resourceRules, matchPolicy } })('p'));
    t.is((await decide(converted)).allowed, matchPolicy === 'Exact');
  }
});

test('the patch holds what the mutations added, without the defaults that they saw', async (t) => {
  const prepending = (name) =>
    jsonPatch(
      `[JSONPatch{op: 'add', path: '/spec/template/spec/containers/0', value: {'name': '${name}', 'image': 'a'}}]`,
    );
  const matchConstraints = { resourceRules: [rule(['deployments'])] };
  const { engine } = await engineFor(
    mutating({ matchConstraints, mutations: [prepending('b'), prepending('a')] })('p'),
  );
  for (const written of [withServerDefaults(deployment()), deployment()]) {
    const { patch } = await engine.decide('mutate', reviewBytes(requestFor(written)));
    t.deepEqual(
      patch.map(({ value }) => value),
      ['a', 'b'].map((name) => ({ name, image: 'a' })),
    );
  }
});

test('policies in a List are built, and the module mutates and judges (kyverno/kyverno#13348)', async (t) => {
  const items = [
    ...mutating({ mutations: [apply("Object{data: {'b': '2'}}")] })('add'),
    ...validating({ validations: [{ expression: 'size(object.data) < 2', message: 'too much' }] })('limit'),
  ];
  const at = folderWith(t, {
    'p.json': { apiVersion: 'v1', kind: 'List', items },
    'small.json': configMap(),
    'large.json': configMap({}, { a: '1' }),
  });
  t.like(await policy(['build', '-p', at('p.json'), '-o', at('p.wasm')]), { code: 0 });
  t.regex((await policy(['mutate', '-p', at('p.wasm'), at('small.json')])).stdout, /"?b"?: "2"/);
  const { code, stdout } = await policy(['test', '-p', at('p.wasm'), at('large.json')]);
  t.is(code, 1);
  t.regex(stdout, /too much/);
});
