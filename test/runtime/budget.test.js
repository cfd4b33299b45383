// The budget can run out at any step of any function. That must be an error, and leave the instance as it was.
import { isDeepStrictEqual } from 'node:util';
import test from 'ava';
import { RULE_BUDGET } from '#src/compiler/layout.js';
import { compileAll } from '../support/cel.js';
import { cel } from '../support/rules.js';

const WORK = `[
  o.text.split(","), o.text.split(""), o.text.replace("", "-"), o.text.replace("é", "ee"), o.words.join("+"),
  o.text.trim(), o.text.upperAscii(), o.text.substring(2, 9), o.text.charAt(7), o.text.lastIndexOf("a"),
  o.text.indexOf("z", 1), o.text.matches("(a|é)+,z"), o.text.matchesGlob(["*q", "*a*z*"]), o.words.sort(),
  o.words.distinct(), o.words.reverse(), [o.words, [o.words]].flatten(2), o.words.max(), sets.equivalent(o.words, o.words),
  o.map.merge({"k3": 0}).size(), o.map.without(["k1"]) == o.map, {1: 1, 1u: 2, 2.0: 3}.size(), o.real * 2.0,
  o.words.transformMapEntry(i, w, {i: w}), {"matchLabels": {"k1": 1}}.selects(o.map), @paths(o, ["words", null]),
  @select(o, ["words", null]), @pathOf(o.flags[3]), toJson(o.words), bytes(o.text), lists.range(5).sum()
]`;

const o = {
  text: ' \u2003aé,a\\"😀,é,z ',
  words: ['c', 'a', 'b', 'a'],
  map: Object.fromEntries(Array.from({ length: 34 }, (_, n) => [`k${n}`, n])),
  flags: [true, null, false, 'here'],
  real: 1.5,
};

test('wherever the budget runs out, the result is the right one or the cost error', async (t) => {
  // A prefix is charged by its length, and takes no time when its first byte differs.
  const burn = `!object.turns.exists(n, object.text.startsWith(object.prefix)) && !object.text.startsWith(object.rest)`;
  const run = compileAll([{ expr: cel(`${burn} ? cel.bind(o, object.o, ${WORK}) : []`) }]);
  const turnUnits = 6000;
  const [text, prefix] = ['a', 'b'].map((letter) => letter.repeat(turnUnits * 16));
  const leaving = async (turns, units) => {
    const object = { o, text, prefix, turns: Array(turns).fill(0), rest: 'b'.repeat(units * 16 + 1) };
    return (await run({ request: { object } }))[0];
  };

  const whole = await leaving(0, 0);
  t.is(whole.value.length, 31);
  let turns = Math.floor(RULE_BUDGET / turnUnits);
  while ((await leaving(turns, 0)).error) turns--;
  const outcomes = new Set();
  for (let units = 0; units < turnUnits; units += 19) {
    const outcome = await leaving(turns, units);
    outcomes.add(isDeepStrictEqual(outcome, whole) ? 'right' : outcome.error);
  }
  for (let units = 0; units < turnUnits; units += 19) outcomes.add((await leaving(turns + 1, units)).error);
  t.deepEqual([...outcomes], ['right', 'cost limit exceeded']);
  t.deepEqual(await leaving(0, 0), whole);
});
