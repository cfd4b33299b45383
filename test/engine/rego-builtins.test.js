// Where a supplied built-in cannot give OPA's answer. The answers are compared with OPA's in test/e2e.
import test from 'ava';
import { BUILTINS, callBuiltin } from '#src/engine/rego/builtins/index.js';
import { termOfJson } from '#src/engine/rego/terms.js';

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
    t.throws(() => call('regex.split', pattern, 'a'), { message: /^error parsing regexp/ }, pattern);
  }
  t.is(call('regex.split', '[b-a]', 'a'), undefined);
});
