import test from 'ava';
import { lower, mistakesIn, ours, policyOf } from '../support/language.js';

const RULES = { rules: [{ name: 'r', validate: 'true' }] };
const documentOf = (apiVersion, kind) => `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: x }\n---\n`;

test('groups are ordered by the name of their policy', async (t) => {
  const { ruleSet } = await lower(['b', 'a-2', 'a'].map((name) => policyOf(RULES, name)).join(''));
  t.deepEqual(
    ruleSet.groups.map(({ policy }) => policy),
    ['a', 'a-2', 'b'],
  );
});

test('suites are passed over, and other objects are kept for look-ups', async (t) => {
  const kinds = [
    ['v1', 'ConfigMap'],
    ['networking.k8s.io/v1', 'NetworkPolicy'],
    ['example.com/v1', 'Limits'],
  ];
  const yaml = ours('PolicyTest', 't', {}) + kinds.map((kind) => documentOf(...kind)).join('');
  const { objects, diagnostics } = await lower(yaml);
  t.deepEqual(diagnostics, []);
  t.deepEqual(
    objects.map(({ value }) => [value.apiVersion, value.kind]),
    kinds,
  );
});

test('a policy that is defined twice is an error', async (t) => {
  t.deepEqual(await mistakesIn(policyOf(RULES) + policyOf(RULES)), [
    'p.yaml:9:19: error: Policy `p` is defined twice\n  help: the first is at p.yaml:3',
  ]);
});

for (const [apiVersion, kind, place, help] of [
  ['tollgate.dev/v1', 'Polcy', '2:7', 'did you mean `Policy`?'],
  ['tollgate.dev/v1', 'Rule', '2:7', 'of this group it runs Policy, Workload, Exception'],
  ['tolgate.dev/v1', 'Policy', '1:13', 'did you mean the API group `tollgate.dev`?'],
  ['v1', 'Exception', '1:13', 'did you mean the API group `tollgate.dev`?'],
  ['admissionregistration.k8s.io/v1', 'ValidatingAdmisionPolicy', '2:7', 'did you mean `ValidatingAdmissionPolicy`?'],
]) {
  test(`${kind} of ${apiVersion} is refused, since it would enforce nothing`, async (t) => {
    t.deepEqual(await mistakesIn(documentOf(apiVersion, kind)), [
      `p.yaml:${place}: error: \`${kind}\` of \`${apiVersion}\` is not a kind of policy that Tollgate runs\n  help: ${help}`,
    ]);
  });
}

test("a built-in's parameters are noted for tools, with their defaults", async (t) => {
  const { ruleSet } = await lower(policyOf({ use: 'toleration-rbac', params: { ignoredKeys: ['a'] } }));
  t.like(ruleSet.notes.builtins.p, { use: 'toleration-rbac', params: { ignoredKeys: ['a'], extendedResources: true } });
});
