import { readFileSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { compile } from '#src/compiler/compile.js';
import { documentOf, parseDocuments, readDocuments } from '#src/documents/read.js';
import { lowerPolicies } from '#src/formats/load.js';
import { mistakesIn, ours, policyOf } from '../../support/language.js';

const [{ value: MISTAKES }] = readDocuments(['test/fixtures/policy-mistakes.yaml'], { anyMap: true }).documents;

for (const [name, { spec, says }] of Object.entries(MISTAKES)) {
  test(`says what is wrong with ${name}`, async (t) => {
    t.is(`${(await mistakesIn(policyOf(spec.trimEnd().replace(/^/gm, '  ')))).join('\n')}\n`, says);
  });
}

test('a mistake in a folded expression is shown under its own line', async (t) => {
  const yaml = policyOf(`
  rules:
    - name: r
      validate: >-
        containers.all(c,
          c.imag != '')`);
  const rendered = [
    'p.yaml:9:13: error: unknown field `imag` in Container',
    "  9 |           c.imag != '')",
    '    |             ^',
    '  help: did you mean `image`?',
  ];
  t.deepEqual(await mistakesIn(yaml, { excerpt: true }), [rendered.join('\n')]);
});

test('a Workload with a wrong group, kind or path is refused', async (t) => {
  const says = async (spec) => {
    const sound = { group: 'example.com', kind: 'Run', pods: [{ spec: '$.spec' }] };
    return (await mistakesIn(ours('Workload', 'w', { ...sound, ...spec }))).join('\n');
  };
  t.is(await says({}), '');
  t.regex(await says({ group: 'example.com/v1' }), /`example.com\/v1` is not an API group/);
  t.regex(await says({ kind: 'runs' }), /`runs` is not a kind/);
  t.regex(await says({ group: 'apps', kind: 'Deployment' }), /the pods of a Deployment are already known/);
  t.regex(await says({ pods: [{ spec: 'spec.pod' }] }), /a JSONPath starts with `\$`/);
  t.regex(
    await says({ pods: [{ spec: '$.a[*].pod', metadata: '$.b[*].meta' }] }),
    /has a `\[\*\]` that `spec` does not/,
  );
});

test('functions that double each other, and endless chains of variables, are refused', async (t) => {
  const rules = [{ name: 'r', validate: 'true' }];
  const numbered = (count, entryOf) => Object.fromEntries(Array.from({ length: count }, (_, i) => entryOf(i)));
  const functions = numbered(40, (i) => [`f${i}()`, i === 0 ? '1' : `f${i - 1}() + f${i - 1}()`]);
  t.regex((await mistakesIn(policyOf({ functions, rules })))[0], /has more than 100000 parts/);
  const variables = numbered(2000, (i) => [`v${i}`, i === 1999 ? '1' : `variables.v${i + 1}`]);
  t.regex((await mistakesIn(policyOf({ variables, rules })))[0], /ends a chain of more than 64/);
});

/** The documents of Tollgate's own kinds in a page's YAML blocks. */
function examplesIn(page) {
  return [...readFileSync(page, 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)]
    .flatMap(([, yaml]) => parseDocuments(yaml, page).documents)
    .filter(({ value }) => value.apiVersion === 'tollgate.dev/v1');
}

test('the examples of the language page load without a word', async (t) => {
  const examples = examplesIn('docs/language.md');
  t.true(examples.length >= 5);
  t.deepEqual((await lowerPolicies(examples, { mode: 'offline' })).diagnostics, []);
});

test('the examples of the built-ins load without a word', async (t) => {
  for (const example of examplesIn('docs/policies.md').filter(({ value }) => value.kind === 'Policy')) {
    t.deepEqual((await lowerPolicies([example], { mode: 'offline' })).diagnostics, []);
  }
});

test('a damaged document is either reported or compiled, and never throws', async (t) => {
  const examples = examplesIn('docs/language.md').map(({ value }) => value);
  const placesIn = (value) =>
    Object.entries(value).flatMap(([key, inner]) => [
      [value, key],
      ...(typeof inner === 'object' && inner !== null ? placesIn(inner) : []),
    ]);
  const junk = fc.constantFrom(undefined, null, '', '$', '{{', '{{ item }}', '*', 7, false, [], {}, [null], {
    a: null,
  });
  const damage = fc.tuple(fc.nat(), junk, fc.boolean());
  const property = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 2 }), async (damages) => {
    const values = structuredClone(examples);
    for (const [index, value, misspell] of damages) {
      const places = values.flatMap(placesIn);
      const [owner, key] = places[index % places.length];
      if (misspell) owner[`${key}x`] = owner[key];
      owner[key] = misspell ? undefined : structuredClone(value);
    }
    const documents = JSON.parse(JSON.stringify(values)).map((value) => documentOf(value, 'damaged'));
    const { ruleSet, diagnostics } = await lowerPolicies(documents, { mode: 'offline' });
    if (diagnostics.every(({ severity }) => severity === 'warning')) compile(ruleSet);
  });
  await t.notThrowsAsync(fc.assert(property, { seed: 2, numRuns: 100 }));
});
