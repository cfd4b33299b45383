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

const eachItem = { forEach: cel('object.list') };
const copyOfValue = change('set', '{"copy": {@item.id: @item.value}}', eachItem);

test('a rule whose failure is ignored changes all of its items or none', async (t) => {
  const list = [{ id: 'a', value: 1 }, { id: 'b' }];
  const ignored = { failurePolicy: 'Ignore' };
  const bySubject = { subjects: cel('object.list'), conditions: [{ unmet: '', test: cel('@subject.value > 0') }] };
  for (const group of [
    policy('a', copyOfValue, ignored),
    policy('a', change('set', { x: 1 }), { ...ignored, ...bySubject }),
  ]) {
    const decision = await mutate([group, policy('b', change('set', { b: 1 }))], { list });
    t.deepEqual(verdicts(decision), ['Audit a: could not be evaluated: no such key: value']);
    t.deepEqual(decision.patch, [{ op: 'add', path: '/b', value: 1 }]);
  }
});

test('an old error of one item does not spare a new item its change', async (t) => {
  const request = { oldObject: { list: [{ id: 'b' }] }, object: { list: [{ id: 'b' }, { id: 'a', value: 1 }] } };
  const decision = await engineWith([policy('a', copyOfValue, { idle: cel('true') })]).decide(
    'mutate',
    reviewText(request),
  );
  t.deepEqual(decision.object.copy, { a: 1 });
});

test('a patch that has done its job for one item still applies to an item that came later', async (t) => {
  const strip = change('jsonPatch', '[{"op": "remove", "path": "/items/" + @item + "/x"}]', {
    forEach: cel('object.items'),
  });
  const inject = change('set', { items: { late: { x: 1, y: 1 } } }, { where: cel('!has(object.items.late)') });
  const { object } = await mutate([policy('a', strip), policy('b', inject)], { items: { first: { x: 1, y: 1 } } });
  t.deepEqual(object.items, { first: { y: 1 }, late: { y: 1 } });
});

test('having changed something does not excuse a rule’s failure in a later pass', async (t) => {
  const groups = [policy('a', change('append', { x: [1] })), policy('b', change('set', { x: 'text' }))];
  t.regex(verdicts(await mutate(groups)).join(), /^Deny a: .*cannot append a list/);
});

test('a change that the old object could not take either does not block an idle update', async (t) => {
  const judge = (oldObject, idle) =>
    engineWith([policy('a', change('jsonPatch', [{ op: 'remove', path: '/x' }]), { idle: cel(idle) })])
      .decide('mutate', reviewText({ oldObject }))
      .then(({ violations }) => violations.map(({ action }) => action));
  t.deepEqual(
    [await judge({}, 'true'), await judge({}, 'false'), await judge({ x: 1 }, 'true')],
    [['Warn'], ['Deny'], ['Deny']],
  );
});

test('a group that runs once and fails between two of its rules denies', async (t) => {
  const fields = { reinvocation: 'Never', subjects: cel('has(object.a) ? object.missing : [1]') };
  const decision = await mutate([policy('a', [change('set', { a: 1 }), change('set', { b: 1 })], fields)]);
  t.deepEqual([verdicts(decision), decision.patch], [['Deny a: could not be evaluated: no such key: missing'], []]);
});

test('a change that does not apply does not quote a Secret', async (t) => {
  const request = { kind: { group: '', version: 'v1', kind: 'Secret' }, object: { key: 'hunter2' } };
  const engine = engineWith([policy('a', change('jsonPatch', '[{"op": "remove", "path": "/" + object.key}]'))]);
  t.deepEqual(verdicts(await engine.decide('mutate', reviewText(request))), [
    'Deny a: could not be evaluated: the change does not apply to the object (not shown, as it may come from a Secret)',
  ]);
});
