// docs/functions.md: every example is run, and every function has one.
import { readFileSync } from 'node:fs';
import test from 'ava';
import { tollgateFunctions } from '#src/cel/declarations/index.js';
import { overloadsOf } from '#src/cel/declarations/signature.js';
import { checkExpression, internalCel } from '#src/cel/expression.js';
import { AUTHORIZER, DYN, RESOURCE_CHECK } from '#src/cel/types.js';
import { childrenOf } from '#src/cel/walk.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { compileAll } from '../../support/cel.js';

const environment = {
  functions: tollgateFunctions,
  variables: { object: DYN, authorizer: AUTHORIZER, 'authorizer.requestResource': RESOURCE_CHECK },
  celBind: true,
  mixedLiterals: true,
};

const bindings = {
  authorizer: internalCel('@authorizer(@request.userInfo)'),
  'authorizer.requestResource': internalCel("@requestResource(@request.userInfo, @request.resource, '', 'ci', 'web')"),
};

const rbac = (kind, fields) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind,
  metadata: { name: 'reader' },
  ...fields,
});
const context = [
  rbac('ClusterRole', { rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get'] }] }),
  rbac('ClusterRoleBinding', {
    roleRef: { kind: 'ClusterRole', name: 'reader' },
    subjects: [{ kind: 'User', name: 'user' }],
  }),
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings', namespace: 'ci' }, data: { tier: 'gold' } },
];
const object = { metadata: { name: 'web', labels: { app: 'web' } }, spec: { containers: [] } };

const rows = readFileSync('docs/functions.md', 'utf8')
  .split('## Limits')[0]
  .split('\n')
  .filter((line) => line.startsWith('| `'));
const examples = rows.map((row) => {
  const [, source, gives] = /^\| `(.+?)` +\| (?:`(.+?)`|error) +\|/.exec(row.replaceAll('\\|\\|', '||'));
  return { source, gives, ...checkExpression(source, environment) };
});

const callsIn = (expr) => [...(expr.kind === 'call' ? [expr.name] : []), ...childrenOf(expr).flatMap(callsIn)];

test('every example gives what the page says', async (t) => {
  const run = (exprs) =>
    compileAll(exprs.map((expr) => ({ expr, bindings })))({ request: { object }, facts: new FileFacts({ context }) });
  const actual = await run(examples.map(({ expr }) => expr));
  const expected = await run(examples.map(({ gives = 'null' }) => checkExpression(gives, environment).expr));
  examples.forEach(({ source, gives, problems }, index) => {
    t.deepEqual(problems, [], source);
    if (gives === undefined) t.truthy(actual[index].error, source);
    else t.deepEqual(actual[index], { value: expected[index].value }, source);
  });
});

test('every declared function has an example', (t) => {
  const shown = new Set(examples.flatMap(({ expr }) => callsIn(expr)));
  t.deepEqual(
    Object.keys(tollgateFunctions).filter((name) => !shown.has(name)),
    [],
  );
});

const SAMPLES = {
  dyn: '{}',
  bool: 'true',
  int: '1',
  uint: '1u',
  double: '1.0',
  string: "'1'",
  bytes: "b'1'",
  'google.protobuf.Timestamp': 'timestamp(1)',
  'google.protobuf.Duration': "duration('1s')",
  'kubernetes.URL': "url('/')",
  'net.IP': "ip('::1')",
  'net.CIDR': "cidr('::/0')",
  'kubernetes.Quantity': "quantity('1')",
  'kubernetes.Semver': "semver('1.0.0')",
  'kubernetes.NamedFormat': 'format.uri()',
  'kubernetes.authorization.Authorizer': 'authorizer',
  'kubernetes.authorization.PathCheck': "authorizer.path('/')",
  'kubernetes.authorization.GroupCheck': "authorizer.group('')",
  'kubernetes.authorization.ResourceCheck': "authorizer.group('').resource('pods')",
  'kubernetes.authorization.Decision': "authorizer.path('/').check('get')",
  'tollgate.Requirements': 'requirements({})',
};

function sampleOf({ kind, name, parameters }) {
  const [first, second] = parameters.map(sampleOf);
  if (kind === 'list') return `[${first}]`;
  if (kind === 'map') return `{${first}: ${second}}`;
  return kind === 'optional' ? `optional.of(${first})` : kind === 'variable' ? '1' : SAMPLES[name];
}

test('every declared overload has an implementation', async (t) => {
  const calls = Object.keys(tollgateFunctions).flatMap((name) =>
    overloadsOf(tollgateFunctions, name).map(({ parameters }) => ({ name, args: parameters.map(sampleOf) })),
  );
  const results = await compileAll(
    calls.map(({ name, args }) => ({
      expr: { kind: 'call', name, member: false, args: args.map((arg) => internalCel(arg)), offset: 0 },
      bindings,
    })),
  )();
  const missing = calls.filter((_, index) => /no such overload/.test(results[index].error));
  // cel-go declares this one and does not implement it, so in Kubernetes too it compiles and then errs.
  t.deepEqual(missing, [{ name: 'duration', args: ['1'] }]);
});
