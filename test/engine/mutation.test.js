import test from 'ava';
import { constant } from '#src/cel/build.js';
import { reviewText } from '../support/cel.js';
import { cel, change, engineWith, policy, verdicts } from '../support/rules.js';

const mutate = (groups, object = {}) => engineWith(groups).decide('mutate', reviewText({ object }));
const count = change('set', '{"n": object.?n.orValue(0) + 1}');

test('each policy sees the last one’s result, and the answer is one patch (kyverno/policies#1423)', async (t) => {
  const groups = [
    policy('a', change('set', '{"late": object.b}', { where: cel('has(object.b)') })),
    policy('b', [change('set', { b: 1 }), change('set', '{"c": object.b + 1}')]),
  ];
  const decision = await mutate(groups, { kept: 9007199254740993n });
  t.deepEqual(decision.object, { kept: 9007199254740993n, b: 1, c: 2, late: 1 });
  t.deepEqual(decision.patch.map(({ path }) => path).sort(), ['/b', '/c', '/late']);
  t.deepEqual(
    decision.changes.map(({ policy }) => policy),
    ['b', 'b', 'a'],
  );
});

test('policies that undo each other are a conflict, and the denial has no patch', async (t) => {
  const engine = engineWith([policy('a', change('set', { x: 1 })), policy('b', change('set', { x: 2 }))]);
  const { response } = await engine.mutate(reviewText());
  t.regex(response.status.message, /^a\/rule: conflict: after 3 passes of a and b, \$\.x still changes/);
  t.deepEqual([response.allowed, response.patch, response.patchType], [false, undefined, undefined]);
});

test('under Warn a change is reported once and not made', async (t) => {
  const decision = await mutate([
    policy('a', change('set', { x: 1 }, { actions: ['Warn'] })),
    policy('b', change('set', { y: 1 })),
  ]);
  t.deepEqual([verdicts(decision), decision.object], [['Warn a: would change $.x'], { y: 1 }]);
});

test('what is frozen stays, with no empty parent left behind', async (t) => {
  const frozen = constant([['spec'], ['outer', 'template']]);
  const rule = change('set', { spec: { a: 2 }, outer: { template: { b: 1 } }, free: 1 });
  t.deepEqual((await mutate([policy('a', rule, { frozen })], { spec: { a: 1 } })).patch, [
    { op: 'add', path: '/free', value: 1 },
  ]);
});

test('removals by several items do not shift each other', async (t) => {
  const rule = change('remove', '[@pathOf(@item)]', { forEach: cel('object.list'), where: cel('@item.drop') });
  const list = [true, false, true, true, false].map((drop, id) => ({ id, drop }));
  t.deepEqual(
    (await mutate([policy('a', rule)], { list })).object.list.map(({ id }) => id),
    [1, 4],
  );
});

test('a patch that cannot be applied denies, but one that has done its job does not', async (t) => {
  const groups = [policy('a', change('jsonPatch', [{ op: 'remove', path: '/x' }]))];
  t.deepEqual((await mutate(groups, { x: 1 })).object, {});
  t.false((await mutate(groups)).allowed);
});

test('Never runs once, and IfNeeded again after any change', async (t) => {
  const other = policy('b', change('set', { b: 1 }));
  const timesRun = async (reinvocation, ...rest) =>
    (await mutate([policy('a', count, { reinvocation }), ...rest])).object.n;
  t.deepEqual(
    [await timesRun('Never', other), await timesRun('IfNeeded'), await timesRun('IfNeeded', other)],
    [1, 2, 2],
  );
});

test('such a group is matched once, before its first change', async (t) => {
  const conditions = [{ unmet: '', test: cel('!has(object.n)') }];
  t.is((await mutate([policy('a', [count, count, count], { reinvocation: 'Never', conditions })])).object.n, 3);
});

test('a deletion has nothing to change', async (t) => {
  const { response } = await engineWith([policy('a', change('set', { x: 1 }))]).mutate(
    reviewText({ operation: 'DELETE', object: null, oldObject: {} }),
  );
  t.deepEqual(response, { uid: 'uid', allowed: true });
});
