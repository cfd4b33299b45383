import test from 'ava';
import fc from 'fast-check';
import { jsonEquals, parseJson, stringifyJson } from '#src/documents/json.js';
import { value } from '../support/yaml-arbitraries.js';

test('int64 is exact, and larger integers are doubles (kyverno/kyverno#17526)', (t) => {
  t.deepEqual(
    parseJson('[9007199254740993,-9223372036854775808,9223372036854775808,1000000000000000,0.12345678901234567]'),
    [9007199254740993n, -(2n ** 63n), 2 ** 63, 1e15, 0.12345678901234566],
  );
  t.is(parseJson('9007199254740993'), 9007199254740993n);
});

test('beside an int64, strings, duplicate keys and __proto__ read as in JSON.parse', (t) => {
  const parsed = parseJson(
    '{"a":1,"a":9007199254740993,"__proto__":{"b":9007199254740995},"c":"\\" 9007199254740993"}',
  );
  t.deepEqual(Object.entries(parsed), [
    ['a', 9007199254740993n],
    ['__proto__', { b: 9007199254740995n }],
    ['c', '" 9007199254740993'],
  ]);
  t.throws(() => parseJson('{9007199254740993: 1}'), { instanceOf: SyntaxError });
});

test('any value survives being written and read', (t) => {
  const survives = (item) => jsonEquals(parseJson(stringifyJson(item)), item);
  t.notThrows(() => fc.assert(fc.property(value, survives), { seed: 1, numRuns: 1000 }));
});

test('quoting a long integer makes nothing valid that was not, and no list passes for one', (t) => {
  for (const text of ['{1234567890123456789: 1}', '[01234567890123456789]', '[1234567890123456789']) {
    t.throws(() => parseJson(text), { instanceOf: SyntaxError });
  }
  const text = '{"__proto__":9007199254740993,"list":["9007199254740993",""],"":[[-9007199254740993],null]}';
  t.is(stringifyJson(parseJson(text)), text);
});
