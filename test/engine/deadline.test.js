// The deadline passes when a rule looks up a Node, so nothing here depends on the machine's speed.
import test from 'ava';
import { GRACE_MS } from '#src/engine/limits.js';
import { reviewText } from '../support/cel.js';
import { cel, change, check, engineWith, policy, verdicts } from '../support/rules.js';

const OUT_OF_TIME = 'could not be evaluated: the request ran out of time';
const SLOW = '!lookup("v1", "Node", "", "n").hasValue()';
const facts = {
  answer() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, GRACE_MS + 1000);
    return null;
  },
};
const review = reviewText({ object: { n: Array.from({ length: 500 }, (_, n) => n) } });
const late = (engine, phase) => engine.decide(phase, review, { facts, deadline: performance.now() + 1000 });

test.serial(
  'a rule that is within its budget stops at the deadline, and cheap policies are still judged',
  async (t) => {
    const loop = `${SLOW} && object.n.all(a, object.n.all(b, a + b >= 0)) || false`;
    const engine = engineWith([
      policy('long', check(loop)),
      policy('content', check('"a" == "a"')),
      policy('strict', check('false')),
    ]);
    t.deepEqual(verdicts(await late(engine, 'validate')), [`Deny long: ${OUT_OF_TIME}`, 'Deny strict: no']);
    t.deepEqual(verdicts(await engine.decide('validate', review)), ['Deny strict: no']);
  },
);

test.serial('no change is made after the deadline', async (t) => {
  const engine = engineWith([
    policy('a', change('set', { a: 1 }, { where: cel(SLOW) })),
    policy('b', change('set', { b: 1 }), { reinvocation: 'Never' }),
  ]);
  const decision = await late(engine, 'mutate');
  t.deepEqual([verdicts(decision), decision.patch], [[`Deny a: ${OUT_OF_TIME}`, `Deny b: ${OUT_OF_TIME}`], []]);
});
