// The runtime's own functions. The conformance suite covers those of CEL.
import test from 'ava';
import fc from 'fast-check';
import { constant } from '#src/cel/build.js';
import { internalCel } from '#src/cel/expression.js';
import { matchesSelector } from '#src/kubernetes/selectors.js';
import { compileAll, evaluate } from '../support/cel.js';

const object = { items: [true, { name: 'a' }, null, { name: 'b', tags: { x: 'y' } }, { name: null }], flag: false };
const truths = [
  '@select(object, ["items", null, "name"]) == ["a", "b"]',
  '@paths(object, ["items", null, "tags", null]) == [["items", 3, "tags", "x"]]',
  '@at(object, ["items", 3, "name"]).value() == "b" && !@at(object, ["items", 2]).hasValue()',
  '!@at(object, ["items", -1]).hasValue() && !@at(object, ["flag", "x"]).hasValue()',
  '@pathOf(object.items[3].tags.x) == ["items", 3, "tags", "x"] && @pathOf(object) == []',
  '@pathOf(object.flag) == null && @pathOf("a") == null && @pathOf(@request.uid) == null',
  '@try(object.missing, 1) == 1 && @try(2, 1 / 0) == 2',
  '@text(object.missing) == "<unknown>" && @text([1, {"a": 2.5}]) == "[1, {a: 2.5}]"',
  '{"a": 1, "b": 2}.merge({"b": 3}) == {"a": 1, "b": 3} && {"a": 1, "b": 2}.without(["a"]).keys() == ["b"]',
];

for (const source of truths) {
  test(source, async (t) => t.true(await evaluate(internalCel(source), {}, { request: { object } })));
}

test('matchesGlob agrees with a regular expression', async (t) => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  const pairs = fc.sample(fc.tuple(word('abé*'), word('abé**')), { seed: 1, numRuns: 3000 });
  const expected = pairs.map(([text, glob]) => new RegExp(`^${glob.replaceAll('*', '.*')}$`).test(text));
  t.deepEqual(
    await evaluate(internalCel('pairs.map(p, p[0].matchesGlob(p[1]))'), { pairs: constant(pairs) }),
    expected,
  );
});

test('selects agrees with the host’s selectors', async (t) => {
  const [key, value] = [fc.constantFrom('a', 'b', 'c'), fc.constantFrom('1', '2', '')];
  const expression = fc.oneof(
    fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.array(value, { minLength: 1 }) }),
    fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  );
  const labels = fc.dictionary(key, value, { maxKeys: 2 });
  const selector = fc.record(
    { matchLabels: labels, matchExpressions: fc.array(expression, { maxLength: 2 }) },
    { requiredKeys: [] },
  );
  const pairs = fc.sample(fc.tuple(selector, labels), { seed: 1, numRuns: 2000 });
  const results = await evaluate(internalCel('pairs.map(p, p[0].selects(p[1]))'), { pairs: constant(pairs) });
  t.deepEqual(
    results,
    pairs.map((pair) => matchesSelector(...pair)),
  );
});

test('a large constant map is searched rightly in request after request', async (t) => {
  const table = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`é${n * 37}`, n]));
  const run = compileAll([{ expr: internalCel('object.keys.map(k, table[k])'), bindings: { table: constant(table) } }]);
  for (const keys of [Object.keys(table), Object.keys(table).reverse()]) {
    const [{ value }] = await run({ request: { object: { keys } } });
    t.deepEqual(
      value,
      keys.map((key) => BigInt(table[key])),
    );
  }
});
