import test from 'ava';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { call, constant, identifier, select } from '#src/cel/build.js';
import { Constants } from '#src/compiler/constants.js';
import { compileRegex } from '#src/compiler/regex.js';
import { compileAll, evaluate } from '../support/cel.js';

const atoms = [
  'a',
  'b',
  'K',
  's',
  'é',
  '😀',
  '.',
  '\\d',
  '\\W',
  '\\s',
  '\\pL',
  '[a-c]',
  '[^a]',
  '[kK]',
  '\\n',
  '',
  '[^\\x00-\\x{10FFFF}]',
];
const anchors = ['^', '$', '\\b', '\\B', '\\A', '\\z'];
const { pattern } = fc.letrec((tie) => ({
  pattern: fc.oneof(
    { depthSize: 'small' },
    fc.constantFrom(...atoms, ...anchors),
    fc.array(tie('pattern'), { minLength: 2, maxLength: 4 }).map((parts) => parts.join('')),
    fc.tuple(tie('pattern'), tie('pattern')).map(([left, right]) => `(${left}|${right})`),
    fc
      .tuple(tie('pattern'), fc.constantFrom('*', '+', '?', '*?', '{2}', '{1,3}'))
      .map(([inner, times]) => `(?:${inner})${times}`),
    fc.tuple(fc.constantFrom('i', 'm', 's'), tie('pattern')).map(([flag, inner]) => `(?${flag}:${inner})`),
  ),
}));
const text = fc.string({ unit: fc.constantFrom(...'aabcABkK\u212asS\u017féÉ😀1_ \n'), maxLength: 6 });
const matches = (source) => call('matches', select(identifier('object'), 'text'), constant(source));

test('the module matches what re2js matches', async (t) => {
  const patterns = fc.sample(pattern, { seed: 1, numRuns: 600 });
  const references = patterns.map((source) => RE2JS.compile(source));
  t.true(patterns.filter((source) => compileRegex(new Constants(), source) !== undefined).length > 550);
  const run = compileAll(patterns.map((source) => ({ expr: matches(source) })));
  for (const sample of fc.sample(text, { seed: 2, numRuns: 150 })) {
    const results = await run({ request: { object: { text: sample } } });
    const differing = patterns.filter((_, n) => results[n].value !== references[n].matcher(sample).find());
    t.deepEqual(differing, [], JSON.stringify(sample));
  }
});

test('a pattern that backtracking engines cannot finish is answered', async (t) => {
  t.false(await evaluate(matches('^(a+)+$'), {}, { request: { object: { text: `${'a'.repeat(100_000)}!` } } }));
});

test('a text that is not a string, and a pattern that is not valid, are errors', async (t) => {
  const request = { object: { text: 1 } };
  await t.throwsAsync(evaluate(matches('a'), {}, { request }), {
    message: 'no such overload: matches on (int, string)',
  });
  await t.throwsAsync(evaluate(call('matches', constant('a'), constant('('))), {
    message: /invalid regular expression/,
  });
});
