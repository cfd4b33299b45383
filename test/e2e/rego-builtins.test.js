// The built-ins that Tollgate supplies, against OPA's own evaluator.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { stringifyJson } from '#src/documents/json.js';
import { RegoInstance } from '#src/engine/rego/instance.js';
import { runnableModule } from '#src/engine/rego/module.js';
import { readBundle } from '#src/formats/rego/bundle.js';
import { HOST_BUILTINS } from '#src/formats/rego/module.js';
import { folderWith } from '../support/cli.js';
import { EXPRESSIONS } from './support/rego-expressions.js';
import { programPath } from './support/programs.js';

/** The value of `data.p.results` by `opa eval`, and by the module that `opa build` makes. */
function bothWays(t, rules, input) {
  const folder = folderWith(t, { 'p.rego': `package p\n${rules}`, 'input.json': stringifyJson(input) });
  const opa = (...args) => execFileSync(programPath('opa'), args, { cwd: folder(), maxBuffer: 1 << 28 });
  const expected = JSON.parse(opa('eval', '-d', 'p.rego', '-i', 'input.json', 'data.p.results')).result[0]
    .expressions[0].value;
  opa('build', '-t', 'wasm', '-e', 'p/results', 'p.rego');
  const module = runnableModule(readBundle(readFileSync(folder('bundle.tar.gz'))).module);
  return { expected, module, actual: new RegoInstance(module).evaluate('p/results', input, {}, new Date()) };
}

function differences(cases, { expected, actual }) {
  return cases.flatMap((given, i) => (expected[i] === actual[i] ? [] : { given, opa: expected[i], ours: actual[i] }));
}

test('every built-in gives what OPA gives, and is undefined where it is', (t) => {
  // As text, so that sets and large numbers are compared exactly.
  const texts = EXPRESSIONS.map((expression) => `sprintf("%v", [[x | x := ${expression}]])`);
  const result = bothWays(t, `results := [\n${texts.join(',\n')}\n]`, { number: 7, text: 'a', list: [1] });
  t.deepEqual(differences(EXPRESSIONS, result), []);
  t.deepEqual([...result.module.builtins.values()].sort(), [...HOST_BUILTINS].sort(), 'each of them is called');
});

test('sprintf formats 5,000 generated calls as OPA does', (t) => {
  const pick = (...values) => fc.constantFrom(...values);
  const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
  const directive = joined(
    pick('%', 'a %', 'é%'),
    pick('', '', '', '-', '+', '0', ' ', '-0', '+0'),
    pick('', '', '', '1', '7', '14'),
    pick('', '', '', '.', '.0', '.2', '.9'),
    pick('', '', '', '', '', '[1]', '[2]', '[9]'),
    pick(...'vvvvsssddqtfegEGcUT%z'),
  );
  const integer = fc.oneof(fc.integer({ min: -300, max: 300 }), fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }));
  const float = fc.oneof(
    pick(0.5, 1.5, 2.5, 0.125, 1e-7, 1e21, 1.5e300, 999999.5, 1234567.25),
    fc.double({ min: -1e9, max: 1e9, noNaN: true }).filter((value) => Math.abs(value) > 1e-30),
  );
  const text = fc.oneof(
    fc.string({ maxLength: 6 }),
    pick('', 'naïve', '日本', '😀', 'a\n\t"\\', '\x7f\x01', '\u00a0\u200b'),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      text,
      integer,
      float,
      pick(true, false, null),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(text, tie('value'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));
  const format = fc.array(directive, { maxLength: 3 }).map((parts) => parts.join(''));
  const calls = fc.sample(fc.tuple(format, fc.array(value, { maxLength: 3 })), { numRuns: 5000, seed: 8 });

  const result = bothWays(t, 'results := [sprintf(call[0], call[1]) | some call in input.calls]', { calls });
  t.is(result.expected.length, 5000);
  t.deepEqual(differences(calls, result).slice(0, 10), []);
});

test('operands beyond the limit fail the rule', (t) => {
  const input = { text: 'x'.repeat(7 << 20) };
  t.throws(() => bothWays(t, 'results := crypto.hmac.md5(input.text, input.text)', input), { message: /12 MiB/ });
});
