import { setTimeout as sleep } from 'node:timers/promises';
import test from 'ava';
import { constant } from '#src/cel/build.js';
import { RULE_BUDGET } from '#src/compiler/layout.js';
import { MalformedReviewError } from '#src/engine/decision.js';
import { LARGEST_REVIEW_BYTES } from '#src/engine/limits.js';
import { reviewText, ruleOf } from '../support/cel.js';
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

test.serial('all rules together have a budget too, past which only a cheap policy is still judged', async (t) => {
  const rules = Array.from({ length: 11 }, () => check(runaways['a search in a loop']));
  const engine = engineWith([
    policy('greedy', rules),
    policy('dear', check('object.n.all(a, a in object.n)')),
    policy('content', check('"a" == "a"')),
    policy('lenient', check('"a" == "b"'), { failurePolicy: 'Ignore' }),
  ]);
  const decision = await engine.decide('validate', reviewText({ object: { n: numbers } }), { deadline: Infinity });
  t.deepEqual(verdicts(decision).slice(11), [`Deny dear: ${TOO_COSTLY}`, 'Deny lenient: no']);
});

test.serial('long keys cost what comparing them does', async (t) => {
  const [a, b] = ['a', 'b'].map((letter) => `${'x'.repeat(100_000)}${letter}x`);
  const engine = engineWith([policy('keys', check('object.n.all(n, size({object.a: 1, object.b: 2}) == 2)'))]);
  const decision = await engine.decide('validate', reviewText({ object: { n: numbers, a, b } }));
  t.deepEqual(verdicts(decision), [`Deny keys: ${TOO_COSTLY}`]);
});

test.serial('10,000 violations are all reported, and millions end in an error of each rule', async (t) => {
  const groups = Array.from({ length: 12 }, (_, n) => policy(`p${n}`, check('false', { forEach: cel('object.n') })));
  const judge = (policies, count) =>
    engineWith(policies).decide('validate', reviewText({ object: { n: Array(count).fill(true) } }), {
      deadline: Infinity,
    });
  t.is((await judge(groups.slice(0, 1), 10_000)).violations.filter(({ cause }) => cause === 'failed').length, 10_000);
  const { violations } = await judge(groups, 300_000);
  t.true(violations.length < 50_000);
  t.is(violations.filter(({ cause }) => cause === 'error').length, groups.length);
});

test.serial('an annotation that is too large to report is an error, and a long one is cut', async (t) => {
  const annotate = (source) => policy('note', ruleOf({ type: 'annotate', key: 'k', value: cel(source) }));
  const judge = (source) => engineWith([annotate(source)]).decide('validate', reviewText());
  t.deepEqual(verdicts(await judge(`${doubled('[1]', '[x, x]', 60)}x${closed(60)}`)), [`Deny note: ${TOO_COSTLY}`]);
  t.is((await judge(`${doubled('"ab"', 'x + x', 16)}x${closed(16)}`)).auditAnnotations['note.k'].length, 10240);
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
    await t.throwsAsync(mutate(`[${'{},'.repeat(450_000)}0]`), { message: /cannot be mutated/ });
    t.is((await mutate(`"\\"${',{'.repeat(450_000)}"`)).patch.length, 1);
  },
);

test.serial(
  'text that is not ASCII counts double towards what can be mutated, and an escape counts once',
  async (t) => {
    const engine = engineWith([policy('any', change('set', { changed: true }))]);
    const mutate = (text) => engine.decide('mutate', reviewText({ objectText: `{"n":"${text}"}` }));
    for (const wide of ['€', '\\u20ac']) {
      await t.throwsAsync(mutate(wide + 'a'.repeat(18e6)), { message: /33 MiB once parsed.*cannot be mutated/ });
    }
    t.is((await mutate(`€${'\\u003c'.repeat(4.7e6)}`)).patch.length, 1);
  },
);

test.serial('a module hands the host at most 12 MiB at a time', async (t) => {
  const engine = engineWith([policy('digest', check("sha256(object.text) != ''"))]);
  const judge = (size) => engine.decide('validate', reviewText({ objectText: `{"text":"${'a'.repeat(size)}"}` }));
  t.true((await judge(12e6)).allowed);
  t.is((await judge(13e6)).violations[0].message, TOO_COSTLY);
});

test.serial('nothing of one request is seen by the next', async (t) => {
  const secret = { name: 'secret', value: cel('object.secret') };
  const rule = check('false', {}, { messageExpression: cel('@text(shared) + @text(secret)') });
  const engine = engineWith([policy('echo', rule, { definitions: [secret] })], {
    definitions: [{ ...secret, name: 'shared' }],
  });
  t.deepEqual(verdicts(await engine.decide('validate', reviewText({ object: { secret: 's' } }))), ['Deny echo: ss']);
  t.deepEqual(verdicts(await engine.decide('validate', reviewText())), ['Deny echo: <unknown><unknown>']);
});

test.serial('a group whose subjects leave no budget to say how many there are denies', async (t) => {
  const subjects = cel(`size(lists.range(${RULE_BUDGET / 8})) > 0 ? [1] : []`);
  const engine = engineWith([policy('a', change('set', { a: 1 }), { reinvocation: 'Never', subjects })]);
  t.deepEqual(verdicts(await engine.decide('mutate', reviewText())), [`Deny a: ${TOO_COSTLY}`]);
});

test.serial('a thousand frozen paths and as many changes stay within the budget', async (t) => {
  const items = numbers.slice(0, 1000).map(() => ({}));
  const frozen = constant(numbers.slice(1, 1000).map((n) => ['items', n]));
  const changes = [{ strategy: 'set', value: constant({ on: true }), target: cel('@pathOf(@item)') }];
  const rule = ruleOf({ type: 'mutate', changes }, { forEach: cel('object.items') });
  const decision = await engineWith([policy('a', rule, { frozen })]).decide(
    'mutate',
    reviewText({ object: { items } }),
  );
  t.deepEqual(decision.patch, [{ op: 'add', path: '/items/0/on', value: true }]);
});
