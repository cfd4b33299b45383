// Wrong parameters of a built-in are refused at load, at their own place.
import test from 'ava';
import { lower, mistakesIn, policyOf } from '../support/language.js';

const RESOURCE = 'group: data.example.com, version: v1, kind: Pipeline';

/** The built-in, its parameters with `^` before the mistake, and a part of the message. */
const MISTAKES = [
  ['build-isolation', 'pools: [{ name: a, taint: { key: ^a=b }, nodeSelector: { a: b } }]', "is not a label's key"],
  ['pod-security', 'level: ^restriced', 'did you mean `restricted`?'],
  ['pod-security', '^levle: restricted', 'did you mean `level`?'],
  ['pod-metadata', `${RESOURCE}, podLabel: ^two words`, "is not a label's key"],
  ['pod-metadata', `${RESOURCE}, podLabel: p, path: ^spec.metadata`, 'starts with `$`'],
  ['pod-metadata', `${RESOURCE}, podLabel: p, path: ^$..metadata`, 'only fields, indexes and `[*]`'],
  ['pod-metadata', 'group: ^data.example.com/v1, version: v1, kind: Pipeline, podLabel: p', 'not an API group'],
  ['pod-metadata', 'group: data.example.com, version: ^a.com/v1, kind: Pipeline, podLabel: p', 'such as v1'],
  ['metadata-edits', 'users: ^operator', 'must be a list'],
  ['default-annotations', 'pod: { ^two words: a }', "is not an annotation's key"],
  ['default-annotations', 'service: { ^a: [b] }', 'but is a list'],
  ['default-annotations', '^pods: { a: b }', 'did you mean `pod`?'],
  ['prometheus-annotations', 'otherKeys: [^1]', 'must be a string'],
  ['config-checksum', '^key: secret', 'key'],
  ['ownership-annotations', 'identityKey: ^a/b/c', "is not an annotation's key"],
  ['ownership-annotations', `identityKey: ^example.com/${'a'.repeat(51)}`, 'must match'],
  ['ownership-annotations', 'labels: [app, ^-app]', "is not a label's key"],
  ['node-requirements', 'labels: { ^a b: c }', "is not a label's key"],
  ['node-requirements', 'labels: { a: ^b c }', "is not a label's value"],
  ['node-requirements', 'requirements: [{ key: a, operator: ^in, values: [b] }]', 'did you mean `In`?'],
  ['node-requirements', 'requirements: [^{ key: a, operator: NotIn }]', '`NotIn` needs `values`'],
  ['node-requirements', 'requirements: [^{ key: a, operator: Exists, values: [b] }]', 'takes no `values`'],
  ['node-requirements', 'requirements: [^{ key: a, operator: Gt, values: [many] }]', 'one whole number'],
  ['node-requirements', 'preferences: [^{ key: a, operator: Lt, values: [1, 2] }]', 'one whole number'],
  ['node-requirements', 'preferences: [{ key: a, operator: Exists, weight: ^101 }]', 'at most 100'],
];

const using = (use, params) => policyOf(`  use: ${use}\n  params: { ${params} }`);
const BEFORE_PARAMS = '  params: { '.length;

for (const [use, marked, part] of MISTAKES) {
  test(`${use}: ${marked}`, async (t) => {
    const [mistake, ...others] = await mistakesIn(using(use, marked.replace('^', '')));
    t.true(mistake.startsWith(`p.yaml:6:${BEFORE_PARAMS + marked.indexOf('^') + 1}: error: `), mistake);
    t.true(mistake.includes(part), mistake);
    t.deepEqual(others, []);
  });
}

test('pod-metadata names what is missing', async (t) => {
  t.regex((await mistakesIn(using('pod-metadata', RESOURCE))).join(), /^p\.yaml:6:.*podLabel/);
});

test('requirements that no node could meet are refused, since they would deny every pod', async (t) => {
  const params = 'labels: { zone: a }, requirements: [{ key: zone, operator: NotIn, values: [a] }]';
  t.deepEqual(await mistakesIn(using('node-requirements', params)), [
    'p.yaml:6:11: error: no node can have zone In [a] and NotIn [a]',
  ]);
});

test("a user's own schema has x-format too, and a misspelt one is an error", async (t) => {
  const withFormat = (format) =>
    policyOf({
      paramsSchema: { type: 'object', properties: { key: { type: 'string', 'x-format': format } } },
      params: { key: 'example.com/team' },
      rules: [{ name: 'r', validate: 'params.key in labels' }],
    });
  t.deepEqual((await lower(withFormat('labelKey'))).diagnostics, []);
  t.regex((await mistakesIn(withFormat('labelValue'))).join(), /is not a label's value/);
  t.regex((await mistakesIn(withFormat('labelkey'))).join(), /`x-format` is unknown/);
});
