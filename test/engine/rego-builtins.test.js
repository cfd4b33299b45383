// Where a supplied built-in cannot give OPA's answer. The answers are compared with OPA's in test/e2e.
import test from 'ava';
import { BUILTINS, callBuiltin } from '#src/engine/rego/builtins/index.js';
import { repairOf } from '#src/engine/rego/repairs.js';
import { SetTerm, termOfJson, writeTerm } from '#src/engine/rego/terms.js';

const call = (name, ...operands) => callBuiltin(BUILTINS[name], operands.map(termOfJson), { now: new Date() });

test('YAML that OPA reads and Tollgate does not is an error, never undefined', (t) => {
  for (const text of [
    'privileged: true # \u2028',
    'a: {?b: 1}',
    'a: [b:]',
    'a: |#c\n x',
    '%TAG !e! tag:example.com,2000:\n---\na: !e!b c',
    `a: ${'['.repeat(300)}${']'.repeat(300)}`,
    `a: &a ${'x'.repeat(1 << 20)}\nb: [${'*a,'.repeat(20)}]`,
  ]) {
    for (const name of ['yaml.unmarshal', 'yaml.is_valid']) {
      t.throws(() => call(name, text), { message: /^the YAML cannot be read/ }, text.slice(0, 30));
    }
  }
});

test('a pattern that Go compiles and re2js does not is an error, never undefined', (t) => {
  for (const pattern of ['(?P<x>a)|(?P<x>b)', '\\p{ASCII}', '[\\P{letter}]']) {
    t.throws(() => call('regex.split', pattern, 'a'), { message: /^error parsing regexp/ }, pattern.slice(0, 30));
  }
  t.is(call('regex.split', '[b-a]', 'a'), undefined);
});

test('a pattern that would take too much to compile is an error, never undefined', (t) => {
  for (const count of [200, 1000, 2300, 3000]) {
    t.throws(() => call('regex.split', 'a{1000}'.repeat(count), 'a'), { message: /too much|too large|may have/ });
  }
});

test("a small operand cannot make a built-in fill the host's memory", (t) => {
  const [wide, many] = ['x'.repeat(1 << 20), Array.from({ length: 20 }, (_, i) => `${i}`)];
  const doubling = many.slice(0, 5).map((key) => ({ op: 'copy', from: '', path: `/${key}` }));
  for (const run of [
    () => call('sprintf', '%1000000[1]d'.repeat(20), [1]),
    () => call('regex.replace', 'a'.repeat(20), 'a', wide),
    () => call('regex.replace', wide, '^x+', '$0'.repeat(20)),
    () => call('json.marshal_with_options', many, { indent: wide }),
    () => call('urlquery.encode_object', { [wide]: many }),
    () => call('numbers.range_step', 1e300, 2e300, 1e295),
    () => writeTerm(call('json.patch', { wide }, doubling), JSON.stringify),
    () =>
      call(
        'yaml.marshal',
        many.reduce((a) => ({ a }), 'x\n'.repeat(400_000)),
      ),
    () => repairOf(-1)(['a'.repeat(20), '', wide]),
    () => repairOf(-2)([wide, new SetTerm(many)]),
  ]) {
    t.throws(run, { message: /12 MiB of text/ }, String(run));
  }
  const list = `[${'1,'.repeat(600_000)}1]`;
  for (const run of [
    () => call('numbers.range_step', 0, 600_000, 1),
    () => call('indexof_n', wide, 'x'),
    () => call('regex.split', 'x', wide),
    () => call('regex.find_n', 'x', wide, -1),
    () => call('yaml.unmarshal', list),
    () => call('io.jwt.decode', `e30.${Buffer.from(`{"a":${list}}`).toString('base64url')}.`),
    () => call('urlquery.decode_object', 'a&'.repeat(600_000)),
  ]) {
    t.throws(run, { message: /500000 values/ }, String(run));
  }
});
