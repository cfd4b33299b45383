import test from 'ava';
import fc from 'fast-check';
import { internalCel } from '#src/cel/expression.js';
import { DEEPEST_JSON } from '#src/compiler/layout.js';
import { MalformedReviewError } from '#src/engine/decision.js';
import { compileAll, reviewText } from '../support/cel.js';

const run = compileAll([{ expr: internalCel('object.v') }]);
const [before, after] = reviewText({ objectText: '{"v":\0}' }).split('\0');
const wrap = (bytes) => Buffer.concat([Buffer.from(before), Buffer.from(bytes), Buffer.from(after)]);
const parse = async (text) => (await run({ bytes: wrap(text) }))[0].value;

/** What both parsers can be compared as. Half a surrogate pair has no UTF-8, and reads as U+FFFD as in Go. */
function comparable(value) {
  if (typeof value === 'string') return value.toWellFormed();
  if (typeof value === 'bigint' || typeof value === 'number') return Number(value) + 0;
  if (Array.isArray(value)) return value.map(comparable);
  if (typeof value !== 'object' || value === null) return value;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return new Map(
    entries.map(([key, entry]) => [key.toWellFormed(), comparable(entry)]).sort(([a], [b]) => (a < b ? -1 : 1)),
  );
}

async function assertAgreement(t, bytes) {
  let expected;
  try {
    expected = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(wrap(bytes))).request.object.v;
  } catch {
    return t.throwsAsync(parse(bytes), { instanceOf: MalformedReviewError }, `accepted ${Buffer.from(bytes)}`);
  }
  t.deepEqual(comparable(await parse(bytes)), comparable(expected));
}

const space = fc.constantFrom('', '', '', ' ', '\n', '\r\n\t');
const unit = fc.integer({ min: 0, max: 0xffff }).map((code) => `\\u${code.toString(16).padStart(4, '0')}`);
const piece = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 20 }).map((text) => JSON.stringify(text).slice(1, -1)),
  fc.constantFrom(
    '\\n',
    '\\/',
    '\\\\',
    '\\"',
    '\\b',
    '\\f',
    '\\r',
    '\\t',
    '\\uD83D\\uDE00',
    '\\ud83d',
    '\\uDE00',
    'a'.repeat(15),
  ),
  unit,
);
const string = fc.array(piece, { maxLength: 5 }).map((pieces) => `"${pieces.join('')}"`);
const key = fc.oneof(
  fc.constantFrom('"a"', '"\\u0061"', '"b"', '""', '"__proto__"'),
  fc.nat(60).map((n) => `"k${n}"`),
);
const number = fc.stringMatching(/^-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,22})?([eE][-+]?[0-9]{1,3})?$/);
const { json } = fc.letrec((tie) => ({
  json: fc
    .tuple(space, fc.oneof({ depthSize: 'small' }, tie('scalar'), tie('list'), tie('map')), space)
    .map((parts) => parts.join('')),
  scalar: fc.oneof(string, number, fc.constantFrom('true', 'false', 'null')),
  list: fc.array(tie('json'), { maxLength: 4 }).map((items) => `[${items}]`),
  map: fc
    .oneof(
      fc.array(fc.tuple(key, tie('json')), { maxLength: 4 }),
      fc.array(fc.tuple(key, fc.nat(9)), { minLength: 30, maxLength: 70 }),
    )
    .map((entries) => `{${entries.map((entry) => entry.join(':'))}}`),
}));

test.serial('generated JSON reads as JSON.parse reads it', async (t) => {
  for (const text of fc.sample(json, { seed: 1, numRuns: 3000 })) await assertAgreement(t, Buffer.from(text));
});

test.serial('damaged JSON is refused exactly when JSON.parse refuses it', async (t) => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('"\\,:[]{}-+.eE0u ')));
  const damage = fc.tuple(json, fc.nat(), fc.nat(2), fc.array(byte, { maxLength: 2 }));
  for (const [text, place, removed, added] of fc.sample(damage, { seed: 2, numRuns: 6000 })) {
    const bytes = [...Buffer.from(text)];
    bytes.splice(place % bytes.length, removed, ...added);
    await assertAgreement(t, Buffer.from(bytes));
  }
});

test.serial('a review that is cut short anywhere is refused, whatever the last request left in memory', async (t) => {
  const whole = wrap('["\\ud83d\\ude00é", true, false, null, -1.5e3]');
  for (let length = 0; length < whole.length; length++) {
    await run({ bytes: whole });
    await t.throwsAsync(run({ bytes: whole.subarray(0, length) }), { instanceOf: MalformedReviewError });
  }
});

test.serial('overlong, surrogate and out-of-range UTF-8 is refused', async (t) => {
  for (const hex of ['c080', 'e08080', 'f0808080', 'eda080', 'f4908080', 'f888808080', '80', 'e282']) {
    await t.throwsAsync(parse(Buffer.from(`22${hex}22`, 'hex')), { message: /not valid UTF-8/ });
  }
});

test.serial('int64 is exact, and what lies beyond it is a double (kyverno/kyverno#17526)', async (t) => {
  const text = '[9007199254740993, 9223372036854775807, -9223372036854775808, 9223372036854775808, 1.0]';
  t.deepEqual(await parse(text), [9007199254740993n, 2n ** 63n - 1n, -(2n ** 63n), 2 ** 63, 1]);
});

test.serial('nesting is read up to the limit, and refused one step past it', async (t) => {
  const enclosing = 3;
  const nested = (depth) => '['.repeat(depth - enclosing) + ']'.repeat(depth - enclosing);
  t.true(Array.isArray(await parse(nested(DEEPEST_JSON))));
  await t.throwsAsync(parse(nested(DEEPEST_JSON + 1)), { message: /nested more than 512 deep/ });
  await t.throwsAsync(parse(nested(1_000_000)), { message: /nested more than 512 deep/ });
});

test.serial('the last of a repeated key wins in small and in indexed maps', async (t) => {
  const lookUp = compileAll([{ expr: internalCel('[object.v.k7, size(object.v), has(object.v.none)]') }]);
  for (const size of [10, 32, 33, 5000]) {
    const entries = Array.from({ length: size }, (_, n) => `"k${n}":${n}`);
    const [{ value }] = await lookUp({ bytes: wrap(`{${entries},"k7":"last"}`) });
    t.deepEqual(value, ['last', BigInt(size), false]);
  }
});
