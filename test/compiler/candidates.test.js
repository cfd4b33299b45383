import test from 'ava';
import fc from 'fast-check';
import { toYaml } from '#src/documents/print.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { engineOf } from '../support/engine.js';

const key = fc.constantFrom('team', 'tier');
const value = fc.constantFrom('a', 'b', '');
const labels = fc.dictionary(key, value, { noNullPrototype: true });
const some = (...choices) => fc.subarray(choices, { minLength: 1, maxLength: 2 });
const expression = fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: some('a', 'b', '') });
const selector = fc.record(
  { matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 1 }) },
  { requiredKeys: [] },
);
const match = fc.record(
  {
    kinds: some('Pod', 'Deployment', 'Service', 'Namespace'),
    operations: some('CREATE', 'UPDATE'),
    namespaces: some('ci', 'team-a', 'team-*', '*-b', 't*a', '*'),
    selector,
    namespaceSelector: selector,
  },
  { requiredKeys: [] },
);

const spec = { containers: [{ name: 'c', image: 'i' }] };
const object = fc
  .tuple(fc.nat(3), fc.constantFrom('ci', 'team-a', 'team-b', 'other'), labels, labels)
  .map(([kind, namespace, own, inner]) => {
    const metadata = { name: 'n', namespace, labels: own };
    return [
      { apiVersion: 'v1', kind: 'Pod', metadata, spec },
      {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata,
        spec: { template: { metadata: { labels: inner }, spec } },
      },
      { apiVersion: 'v1', kind: 'Service', metadata },
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels: own } },
    ][kind];
  });

// A trace leaves the tables out, and asks every group's own conditions.
test('the tables rule out no policy that would have matched', async (t) => {
  const rules = [{ name: 'rule', validate: 'true', message: 'no' }];
  const policies = fc.sample(match, { seed: 1, numRuns: 300 }).map((each, n) =>
    toYaml({
      apiVersion: 'tollgate.dev/v1',
      kind: 'Policy',
      metadata: { name: `p${n}` },
      spec: { match: each, rules },
    }),
  );
  const context = 'apiVersion: v1\nkind: Namespace\nmetadata: { name: team-a, labels: { team: a, tier: b } }';
  const engine = await engineOf(policies.join('---\n'), context);
  const seen = new Set();
  for (const each of fc.sample(object, { seed: 2, numRuns: 200 })) {
    const review = reviewBytes(admissionRequest({ object: each, user: userOf('user') }));
    const { matched } = await engine.decide('validate', review);
    t.deepEqual(matched, (await engine.decide('validate', review, { trace: true })).matched);
    for (const name of matched) seen.add(name);
  }
  t.true(seen.size > 50, 'too few policies ever match for this to show anything');
});
