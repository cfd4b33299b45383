import test from 'ava';
import fc from 'fast-check';
import { jsonEquals, parseJson, stringifyJson } from '#src/documents/json.js';
import { applyPatch, diff } from '#src/kubernetes/patch.js';

const { map } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(null, 0, 1, 'a', 2n ** 62n), tie('list'), tie('map')),
  list: fc.array(tie('value'), { maxLength: 4 }),
  map: fc
    .array(fc.tuple(fc.constantFrom('a', '', '0', '-', 'a/b', '~1', '__proto__'), tie('value')), { maxLength: 4 })
    .map(Object.fromEntries),
}));

test('a difference, applied, gives the second object and leaves the first alone', (t) => {
  const roundTrips = (before, after) => {
    const text = stringifyJson(before);
    return jsonEquals(applyPatch(before, diff(before, after)), after) && stringifyJson(before) === text;
  };
  t.notThrows(() => fc.assert(fc.property(map, map, roundTrips), { seed: 1, numRuns: 1000 }));
});

test('`/` and `~` in a key are escaped (open-policy-agent/library#25)', (t) => {
  t.deepEqual(diff({ annotations: { a: '1' } }, { annotations: { a: '1', 'example.com/~b': '2' } }), [
    { op: 'add', path: '/annotations/example.com~1~0b', value: '2' },
  ]);
});

test('integers beyond 2^53 are told apart and kept exact (kyverno/kyverno#17526)', (t) => {
  const patch = diff(parseJson('{"n":9007199254740992}'), parseJson('{"n":9007199254740993}'));
  t.is(stringifyJson(patch), '[{"op":"replace","path":"/n","value":9007199254740993}]');
});

test('a missing or null parent is written whole', (t) => {
  t.deepEqual(diff({ b: null }, { a: { list: [1] }, b: { c: 1 } }), [
    { op: 'replace', path: '/b', value: { c: 1 } },
    { op: 'add', path: '/a', value: { list: [1] } },
  ]);
});

test('an insertion or a removal is one operation', (t) => {
  t.deepEqual(diff([{ a: 1 }, { b: 1 }], [{ c: 1 }, { a: 1 }, { b: 1 }]), [{ op: 'add', path: '/0', value: { c: 1 } }]);
  t.deepEqual(diff([1, 2, 3], [1, 3]), [{ op: 'remove', path: '/1' }]);
});

test('a patch that does not apply says why', (t) => {
  const refusal = (operation) => t.throws(() => applyPatch({ list: [] }, [operation])).message;
  t.is(refusal({ op: 'add', path: '/a/b', value: 1 }), 'cannot add /a/b: /a is missing');
  t.is(refusal({ op: 'add', path: '/list/1', value: 1 }), 'cannot add /list/1: the list has no index 1');
  t.is(refusal({ op: 'remove', path: '/constructor' }), 'cannot remove /constructor: there is no such key');
  t.regex(refusal({ op: 'add', path: '/__proto__/polluted', value: 1 }), /is missing/);
  t.regex(refusal({ op: 'add', path: 'list', value: 1 }), /must start with a slash/);
  t.regex(refusal({ op: 'append', path: '/list' }), /the operations are add, remove/);
});
