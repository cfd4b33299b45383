import test from 'ava';
import { pod } from '../../support/gatekeeper.js';
import { controller, exception, judgeOf, mutating, named } from '../../support/kyverno.js';

const label = (key, value) => `Object{metadata: Object.metadata{labels: {'${key}': ${value}}}}`;
const patch = (op, path, value) => `[JSONPatch{op: '${op}', path: '${path}'${value ? `, value: ${value}` : ''}}]`;
const spec = { containers: [{ name: 'app', image: 'busybox' }] };

test('each policy sees the result of the last, and runs once (kyverno/policies#1423)', async (t) => {
  const { mutated } = await judgeOf([
    mutating(
      [patch('add', '/spec/containers/-', "{'name': 'side'}")],
      { reinvocationPolicy: 'IfNeeded' },
      { name: 'a' },
    ),
    mutating([label('count', 'string(size(object.spec.containers))')], {}, { name: 'b' }),
  ]);
  const result = await mutated(pod({}, spec));
  t.deepEqual(result.metadata.labels, { count: '2' });
  t.is(result.spec.containers.length, 2);
});

test('a mutation sees the one before, but a variable keeps its first value', async (t) => {
  const count = 'string(size(object.spec.containers))';
  const policy = mutating(
    [
      patch('add', '/spec/containers/-', "{'name': 'side-' + variables.early}"),
      label('seen', `[variables.early, variables.late, ${count}].join('-')`),
      patch('remove', '/spec/containers/0'),
      label('last', `variables.late + '-' + ${count}`),
    ],
    {
      variables: named({ early: count, late: count }),
      auditAnnotations: [{ key: 'left', valueExpression: 'object.spec.containers[0].name + variables.late' }],
    },
  );
  const { decide } = await judgeOf([policy]);
  const expected = { labels: { seen: '1-2-2', last: '2-1' }, containers: [{ name: 'side-1' }] };
  const partsOf = ({ metadata: { labels }, spec: { containers } }) => ({ labels, containers });
  const { object, auditAnnotations } = await decide('mutate', pod({}, spec));
  t.deepEqual(partsOf(object), expected);
  t.deepEqual(auditAnnotations, { 'p.left': 'side-12' });
  t.deepEqual(partsOf((await decide('mutate', controller('Deployment', { spec }))).object.spec.template), expected);
});

test('a policy makes all of its mutations or none', async (t) => {
  const under = async (failurePolicy) => {
    const { decide } = await judgeOf([mutating([label('a', "'b'"), patch('remove', '/spec/x/y')], { failurePolicy })]);
    const { allowed, patch: changes } = await decide('mutate', pod({}, spec));
    return { allowed, changes };
  };
  t.deepEqual(await under('Ignore'), { allowed: true, changes: [] });
  t.deepEqual(await under('Fail'), { allowed: false, changes: [] });
});

test("both kinds of patch change a controller's template", async (t) => {
  const { mutated } = await judgeOf([
    mutating([
      label('owner', "object.metadata.name + '.' + object.metadata.labels.app"),
      "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'app', tty: true}]}}",
      patch('add', '/spec/hostname', "'h'"),
    ]),
  ]);
  const template = {
    metadata: { labels: { app: 'inner', owner: 'web.inner' } },
    spec: { containers: [{ ...spec.containers[0], tty: true }], hostname: 'h' },
  };
  for (const kind of ['Deployment', 'Job', 'CronJob']) {
    const own = { labels: { app: 'outer' } };
    const before = controller(kind, { metadata: { labels: { app: 'inner' } }, spec }, own);
    t.deepEqual(await mutated(before), controller(kind, template, own));
  }
});

test('a template that may not change is left alone (open-policy-agent/gatekeeper#2963)', async (t) => {
  const { mutated } = await judgeOf([mutating([label('a', "'b'")])]);
  const job = controller('Job', { spec });
  t.is(await mutated(controller('ReplicaSet', { spec }, { ownerReferences: [{ controller: true }] })), undefined);
  t.is(await mutated(job, { request: { oldObject: job } }), undefined);
  t.truthy(await mutated(controller('ReplicaSet', { spec })));
});

test('only useServerSideApply may replace an atomic list', async (t) => {
  const tolerate = "Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'new'}]}}";
  const under = async (useServerSideApply) =>
    (await judgeOf([mutating([tolerate], { evaluation: { useServerSideApply } })])).decide(
      'mutate',
      pod({}, { ...spec, tolerations: [{ key: 'old' }] }),
    );
  t.deepEqual((await under(true)).object.spec.tolerations, [{ key: 'new' }]);
  t.regex((await under(false)).violations[0].message, /may not mutate atomic/);
});

test('an exception lifts a mutation', async (t) => {
  const policyRefs = [{ name: 'p', kind: 'MutatingPolicy' }];
  const { mutated } = await judgeOf([
    mutating([label('a', "'b'")]),
    exception("object.metadata.name == 'spared'", { policyRefs }),
  ]);
  t.is(await mutated(pod({ name: 'spared' }, spec)), undefined);
  t.deepEqual((await mutated(pod({}, spec))).metadata.labels, { a: 'b' });
});
