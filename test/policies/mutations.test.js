// What holds of every mutating built-in, alone and with all the others, on generated pods and workloads.
import test from 'ava';
import library from 'fast-json-patch';
import { parseJson, stringifyJson } from '#src/documents/json.js';
import { builtinNames } from '#src/formats/tollgate/builtins.js';
import { dice } from '../support/dice.js';
import { CONTEXT, generatedWorkload, POLICIES } from '../support/generated-workloads.js';
import { judgeOf, policyOf } from '../support/language.js';

const OBJECTS = 250;
const ONLY_VALIDATE = ['metadata-edits', 'pod-security', 'toleration-rbac'];
const MUTATING = Object.keys(POLICIES).filter((name) => !ONLY_VALIDATE.includes(name));

function judgeWith(names, nameOf = (use) => use) {
  const policies = names.map((use, index) => policyOf({ use, params: POLICIES[use] }, nameOf(use, index)));
  return judgeOf(policies.join(''), CONTEXT.map((object) => JSON.stringify(object)).join('\n---\n'));
}

function objectsFrom(seed) {
  const choices = dice(seed);
  return Array.from({ length: OBJECTS }, () => generatedWorkload(choices));
}

/** The paths of what was written and is no longer there. A list may only grow at its end. */
function lostFrom(written, result, path = '') {
  if (written === null) return [];
  if (typeof written !== 'object') {
    const isResolvedPort = path.endsWith('prometheus.io/port') && written === 'metrics' && /^\d+$/.test(result);
    return written === result || isResolvedPort ? [] : [path];
  }
  if (typeof result !== 'object' || result === null) return [path];
  return Object.entries(written).flatMap(([key, value]) => lostFrom(value, result[key], `${path}/${key}`));
}

/** Gives the decision, once its properties are checked. */
async function mutateAndCheck(t, judge, object) {
  const shown = stringifyJson(object);
  const decision = await judge.mutate(object);
  t.deepEqual(decision.violations, [], shown);
  // Applied by another implementation than the one that made it. A clone by JSON keeps shared values apart.
  const copy = parseJson(shown);
  const patched = decision.patch.reduce((value, step) => library.applyOperation(value, step, true).newDocument, copy);
  t.deepEqual(patched, decision.object ?? object, shown);
  t.deepEqual(lostFrom(object, patched), [], shown);
  t.like(await judge.mutate(patched), { allowed: true, patch: { length: 0 } }, shown);
  t.like(await judge.mutate(patched, { oldObject: patched }), { allowed: true, patch: { length: 0 } }, shown);
  return { ...decision, patched, shown };
}

test('every built-in has parameters here', (t) => {
  t.deepEqual(Object.keys(POLICIES), builtinNames());
});

for (const [seed, name] of MUTATING.entries()) {
  test(`${name}: the patch applies, loses nothing, and a second pass changes nothing`, async (t) => {
    const judge = await judgeWith([name]);
    let changed = 0;
    for (const object of objectsFrom(seed)) {
      if ((await mutateAndCheck(t, judge, object)).patch.length > 0) changed++;
    }
    t.true(changed >= 5, `only ${changed} objects were changed`);
  });
}

const ORDERS = { 'in order of name': (use) => use, 'in reverse': (use, index) => `${9 - index}-${use}` };

for (const [order, nameOf] of Object.entries(ORDERS)) {
  test(`all ten together, ${order}, admit what they have made (kyverno/policies#1423)`, async (t) => {
    const judge = await judgeWith(Object.keys(POLICIES), nameOf);
    const changers = new Set();
    for (const object of objectsFrom(100)) {
      const { changes, patched, shown } = await mutateAndCheck(t, judge, object);
      for (const { policy } of changes) changers.add(policy.replace(/^\d-/, ''));
      for (const oldObject of [undefined, patched]) {
        const { violations } = await judge.validate(patched, { oldObject });
        t.deepEqual(
          violations.filter(({ rule }) => rule !== 'digest-key'),
          [],
          shown,
        );
      }
    }
    t.deepEqual([...changers].sort(), MUTATING);
  });
}
