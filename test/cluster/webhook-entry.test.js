import test from 'ava';
import { coverageOf, includes, union } from '#src/cluster/coverage.js';
import { entriesFor, needsMetBy } from '#src/cluster/webhook-entry.js';
import { builtInTypes } from '#src/kubernetes/resources.js';

const SERVED = builtInTypes().map((type) => ({
  ...type,
  subresources: Object.entries(type.subresources).map(([name, { group, kind }]) => ({ name, group, kind })),
}));
const SETTINGS = { name: 'gate', namespace: 'own', sparedNamespaces: ['cni'], timeoutSeconds: 10 };
const kinds = (...names) => ({
  operations: ['CREATE'],
  kinds: names.map((name) => ({ kind: name.split('.')[0], group: name.split('.').slice(1).join('.') })),
});
const resources = (group, ...names) => ({ resources: [{ apiGroups: [group], apiVersions: ['*'], resources: names }] });

const entryFor = (reaches, { served = SERVED, phase = 'validate' } = {}) =>
  entriesFor(phase, { coverage: coverageOf(reaches, served), certificates: [] }, SETTINGS)[0];
const guarded = (reaches, options) =>
  entryFor(reaches, options)
    .rules.flatMap((rule) => rule.resources.map((resource) => `${rule.apiGroups} ${resource}`.trim()))
    .sort();
const spared = (reaches) => entryFor(reaches).matchConditions.map(({ name }) => name);

test('rules are as narrow as the policies, and spare what a restart needs (open-policy-agent/gatekeeper#3829)', (t) => {
  const entry = entryFor([kinds('Service')], { phase: 'mutate' });
  t.deepEqual(entry.rules, [
    { apiGroups: [''], apiVersions: ['*'], resources: ['services'], operations: ['CREATE'], scope: '*' },
  ]);
  t.deepEqual(entry.namespaceSelector.matchExpressions, [
    { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['cni', 'kube-system', 'own'] },
  ]);
  t.like(entry, { failurePolicy: 'Fail', reinvocationPolicy: 'IfNeeded', sideEffects: 'None' });
  t.deepEqual(spared([kinds('Service')]), ['spare-scheduler']);
  t.true(spared([{}]).includes('spare-leases'));
  t.is(entryFor([]), undefined);
});

test('every route of a kind is guarded, debug containers too (defenseunicorns/pepr#381)', (t) => {
  t.deepEqual(guarded([kinds('Pod')]), ['pods', 'pods/ephemeralcontainers', 'pods/resize']);
  t.deepEqual(guarded([kinds('Binding')]), ['bindings', 'pods/binding']);
  t.true(guarded([kinds('Scale.autoscaling')]).includes('apps deployments/scale'));
  t.deepEqual(guarded([{ operations: ['UPDATE'] }]), ['* *', 'pods/ephemeralcontainers', 'pods/resize']);
  t.true(guarded([{ operations: ['CONNECT'] }]).includes('* */*'));
});

test('a kind without a CRD is guarded by its usual plural, and then by its real one', (t) => {
  const reach = kinds('Octopus.example.com');
  t.deepEqual(guarded([reach]), ['example.com octopuses']);
  const served = [{ group: 'example.com', kind: 'Octopus', resource: 'octopodes', subresources: [] }];
  t.deepEqual(guarded([reach], { served }), ['example.com octopodes']);
});

test("a wildcard spares the cluster-scoped writes of a spared namespace's service accounts", (t) => {
  const { expression } = entryFor([{}, kinds('Service')]).matchConditions.at(-1);
  t.regex(expression, /!has\(request.namespace\).*resource in \["pods","services"\].*"system:serviceaccounts:cni"/);
});

test('what a policy names is not spared', (t) => {
  t.false(spared([{}, kinds('Lease.coordination.k8s.io')]).includes('spare-leases'));
  t.true(spared([resources('coordination.k8s.io', '*')]).includes('spare-leases'));
});

test('a wildcard never shares a rule with a name, and an empty name is left out', (t) => {
  const { rules } = entryFor([resources('', '*', 'pods', 'pods/*', 'pods/status', '')]);
  t.deepEqual(rules.map((rule) => rule.resources).sort(), [['*'], ['pods', 'pods/status'], ['pods/*']]);
});

test('with kinds and resources, the narrower bounds the rule', (t) => {
  t.deepEqual(guarded([{ ...kinds('Pod'), ...resources('*', '*') }]), ['pods']);
  t.deepEqual(guarded([{ ...kinds('Pod'), ...resources('', 'pods/status') }]), ['pods/status']);
});

test('namespaces narrow the webhook only when every policy names them', (t) => {
  const only = (reaches) => entryFor(reaches).namespaceSelector.matchExpressions[1]?.values;
  const [ci, web] = ['ci', 'web'].map((name) => ({ ...kinds('Pod'), namespaces: [name] }));
  t.deepEqual(only([web, ci]), ['ci', 'web']);
  t.is(only([ci, kinds('Service')]), undefined);
  t.is(only([{ ...ci, namespaces: ['ci', ''] }]), undefined);
});

test('an entry reads back as the coverage that it was made from', (t) => {
  const reaches = [
    {},
    kinds('Pod', 'Job.batch'),
    { ...kinds('Pod'), namespaces: ['ci'] },
    resources('apps', '*/scale'),
  ];
  const coverages = reaches.map((reach) => coverageOf([reach], SERVED));
  for (const [index, coverage] of coverages.entries()) {
    t.deepEqual(needsMetBy([entryFor([reaches[index]])], 'validate').coverage, coverage);
    t.true(includes(union(coverages), coverage));
    t.false(includes(coverage, union(coverages)));
  }
});
