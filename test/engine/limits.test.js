import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { MalformedReviewError } from '#src/engine/decision.js';
import { LARGEST_REVIEW_BYTES, MOST_VALUES_TO_MUTATE } from '#src/engine/limits.js';
import { reviewText } from '../support/cel.js';
import { cel, change, check, engineWith, policy, verdicts } from '../support/rules.js';

const numbers = Array.from({ length: 2000 }, (_, n) => n);
const doubled = (start, step, times) => `cel.bind(x, ${start}, ${`cel.bind(x, ${step}, `.repeat(times)}`;
const closed = (times) => ')'.repeat(times + 1);
const TOO_COSTLY = 'could not be evaluated: cost limit exceeded';

const runaways = {
  'nested loops': 'object.n.all(a, object.n.all(b, object.n.all(c, a + b + c >= 0)))',
  'a loop that `||` would excuse': 'object.n.all(a, object.n.all(b, object.n.all(c, true))) || true',
  'a doubling string': `${doubled('"ab"', 'x + x', 40)}size(x) > 0${closed(40)}`,
  'a doubling list': `${doubled('[1]', 'x + x', 40)}size(x) > 0${closed(40)}`,
  'equality of shared lists': `${doubled('[1]', '[x, x]', 60)}x == x${closed(60)}`,
  'a huge argument to the host': `${doubled('[1]', '[x, x]', 60)}toJson(x) != ""${closed(60)}`,
  'a growing replacement': `${doubled('"aaaaaaaa"', 'x.replace("a", x)', 6)}size(x) > 0${closed(6)}`,
  'membership in a loop': 'object.n.all(a, object.n.all(b, !(-1 in object.n)))',
  'a search in a loop': `${doubled('"aaaaaaaa"', 'x + x', 16)}object.n.all(a, !x.contains("aaaaaaab"))${closed(16)}`,
  'a regular expression in a loop': `${doubled('"aaaaaaaa"', 'x + x', 14)}object.n.all(a, !x.matches("a+b"))${closed(14)}`,
};

for (const [name, source] of Object.entries(runaways)) {
  test.serial(`${name} is stopped and denies, and the other policies are still judged`, async (t) => {
    const engine = engineWith([policy('runaway', check(source)), policy('strict', check('false'))]);
    const decision = await engine.decide('validate', reviewText({ object: { n: numbers } }));
    t.deepEqual(verdicts(decision), [`Deny runaway: ${TOO_COSTLY}`, 'Deny strict: no']);
  });
}

test.serial('all rules together have a budget too, past which each one fails', async (t) => {
  const rules = Array.from({ length: 11 }, () => check(runaways['a search in a loop']));
  const engine = engineWith([policy('greedy', rules), policy('last', check('"a" == "a"'))]);
  const decision = await engine.decide('validate', reviewText({ object: { n: numbers } }));
  t.is(verdicts(decision).at(-1), `Deny last: ${TOO_COSTLY}`);
});

const hoard = (times) => check(`${doubled('"abcdefgh"', 'x + x', times)}size(x) > 0${closed(times)}`);

test.serial('rules that only together fill the memory are each judged', async (t) => {
  const hoarders = Array.from({ length: 8 }, (_, n) => policy(`hoarder-${n}`, hoard(21)));
  const engine = engineWith([...hoarders, policy('strict', check('false'))]);
  t.deepEqual(verdicts(await engine.decide('validate', reviewText())), ['Deny strict: no']);
});

test.serial(
  'a rule that fills the memory denies by name, and its instance is replaced (open-policy-agent/npm-opa-wasm#143)',
  async (t) => {
    const hoarder = policy('hoarder', hoard(21), { subjects: cel('object.?n.orValue([])') });
    const engine = engineWith([policy('first', check('false')), hoarder, policy('last', check('false'))]);
    const usual = engine.memoryBytes;
    t.deepEqual(verdicts(await engine.decide('validate', reviewText({ object: { n: numbers } }))), [
      'Deny first: no',
      'Deny hoarder: could not be evaluated: memory limit exceeded',
      'Deny last: no',
    ]);
    t.true(engine.memoryBytes > usual);
    while (engine.memoryBytes > usual) await sleep(100);
    for (let n = 0; n < 5000; n++) await engine.decide('validate', reviewText());
    t.is(engine.memoryBytes, usual);
  },
);

test.serial('a chain of variables that overflows the stack denies', async (t) => {
  const definitions = Array.from({ length: 60_000 }, (_, n) => ({
    name: `v${n}`,
    value: { kind: 'identifier', name: `v${n + 1}` },
  }));
  const engine = engineWith([policy('deep', check('v0'), { definitions })]);
  t.deepEqual(verdicts(await engine.decide('validate', reviewText())), [
    'Deny deep: could not be evaluated: nesting limit exceeded',
  ]);
});

test.serial('a review of the largest size is judged, and one byte more is refused', async (t) => {
  const engine = engineWith([policy('size', check('size(object.text) > 5000000'))]);
  const frame = reviewText({ objectText: '{"text":""}' }).length;
  const review = (size) =>
    reviewText({ objectText: `{"text":"${'\\u003c'.repeat(5_500_000).padEnd(size - frame, 'a')}"}` });
  t.true((await engine.decide('validate', review(LARGEST_REVIEW_BYTES))).allowed);
  await t.throwsAsync(engine.decide('validate', review(LARGEST_REVIEW_BYTES + 1)), { message: /larger than 32 MiB/ });
});

test.serial('a body with more values than memory holds is refused, and the next is served', async (t) => {
  const engine = engineWith([policy('any', check('true'))]);
  const dense = (count) => reviewText({ objectText: `{"n":[${'0,'.repeat(count)}0]}` });
  await t.throwsAsync(engine.decide('validate', dense(16_000_000)), {
    instanceOf: MalformedReviewError,
    message: /memory limit/,
  });
  t.true((await engine.decide('validate', dense(3_200_000))).allowed);
});

test.serial(
  'a review with too many values to mutate is refused, but punctuation in strings does not count',
  async (t) => {
    const engine = engineWith([policy('any', change('set', { changed: true }))]);
    const mutate = (value) => engine.decide('mutate', reviewText({ objectText: `{"n":${value}}` }));
    await t.throwsAsync(mutate(`[${'{},'.repeat(MOST_VALUES_TO_MUTATE)}0]`), { message: /cannot be mutated/ });
    t.is((await mutate(`"\\"${',{'.repeat(MOST_VALUES_TO_MUTATE)}"`)).patch.length, 1);
  },
);

test.serial('nothing of one request is seen by the next', async (t) => {
  const secret = { name: 'secret', value: cel('object.secret') };
  const rule = check('false', {}, { messageExpression: cel('@text(shared) + @text(secret)') });
  const engine = engineWith([policy('echo', rule, { definitions: [secret] })], {
    definitions: [{ ...secret, name: 'shared' }],
  });
  t.deepEqual(verdicts(await engine.decide('validate', reviewText({ object: { secret: 's' } }))), ['Deny echo: ss']);
  t.deepEqual(verdicts(await engine.decide('validate', reviewText())), ['Deny echo: <unknown><unknown>']);
});
