import test from 'ava';
import { reviewText } from '../support/cel.js';
import { check, engineWith, policy, verdicts } from '../support/rules.js';

const node = (name) => `lookup("v1", "Node", "", ${name})`;

/** Answers later, and notes the names that each round asked for. */
function slowFacts(answer) {
  const rounds = [];
  let round;
  return {
    rounds,
    async answer({ name }) {
      if (!round) rounds.push((round = []));
      round.push(name);
      await new Promise(setImmediate);
      round = undefined;
      return answer(name);
    },
  };
}

const judge = (source, facts, object = {}, options = {}) =>
  engineWith([policy('a', check(source))], { facts }).decide('validate', reviewText({ object }), options);

test('open questions are asked together, and each only once', async (t) => {
  const facts = slowFacts((name) => ({ next: `${name}2` }));
  const source = `["x", "y", "x"].filter(n, ${node(`${node('n')}.value().next`)}.hasValue()).size() == 3`;
  t.true((await judge(source, facts)).allowed);
  t.deepEqual(facts.rounds, [
    ['x', 'y'],
    ['x2', 'y2'],
  ]);
});

test('a fact that cannot be had is an error, never absent', async (t) => {
  const throwing = () => {
    throw new Error('connection refused');
  };
  for (const facts of [{ answer: throwing }, slowFacts(throwing)]) {
    t.deepEqual(verdicts(await judge(`!${node('"x"')}.hasValue()`, facts)), [
      'Deny a: could not be evaluated: connection refused',
    ]);
  }
});

test('a fact that does not come by the deadline denies, naming it', async (t) => {
  const decision = await judge(
    `${node('"x"')}.hasValue()`,
    { answer: () => new Promise(() => {}) },
    {},
    { deadline: performance.now() + 20 },
  );
  t.deepEqual(verdicts(decision), [
    'Deny a: could not be evaluated: the look-up of Node got no answer before the deadline',
  ]);
});

test('rounds and questions are bounded', async (t) => {
  const chain = (length) => Array.from({ length }).reduce((inner) => `${node(inner)}.value().next`, '"x"');
  const facts = () => slowFacts((name) => ({ next: `${name}x` }));
  t.true((await judge(`${chain(16)} != ""`, facts())).allowed);
  t.regex(verdicts(await judge(`${chain(17)} != ""`, facts()))[0], /more than 16 facts in a row/);

  const names = (length) => ({ names: Array.from({ length }, (_, n) => `n${n}`) });
  const each = `object.names.all(n, ${node('n')}.hasValue())`;
  t.true((await judge(each, facts(), names(1000))).allowed);
  t.regex(verdicts(await judge(each, facts(), names(1001)))[0], /at most 1000 facts/);
});

test('requests that wait at the same time keep their own facts', async (t) => {
  const engine = engineWith([policy('a', check(`${node('object.name')}.value().ok`))], {
    facts: slowFacts((name) => ({ ok: name < 'n' })),
  });
  const decisions = await Promise.all(
    [...'azby'].map((name) => engine.decide('validate', reviewText({ uid: name, object: { name } }))),
  );
  t.deepEqual(
    decisions.map(({ uid, allowed }) => `${uid} ${allowed}`),
    ['a true', 'z false', 'b true', 'y false'],
  );
});
