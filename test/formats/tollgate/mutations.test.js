import test from 'ava';
import { judgeOf, objectOf, ours, pod, podSpec, policyOf, service, workload } from '../../support/language.js';

const APART = ours('Workload', 'runs', {
  group: 'ci.example.com',
  kind: 'Run',
  pods: [{ spec: '$.spec.stages[*].pod', metadata: "$.spec.stages[*]['pod/meta']" }],
});
const run = (...stages) => objectOf('ci.example.com/v1', 'Run', { spec: { stages } });

async function mutated(object, rule, kinds = ['Pod']) {
  const judge = await judgeOf(APART + policyOf({ match: { kinds }, rules: [{ name: 'r', ...rule }] }));
  return judge.mutated(object);
}

test('set overwrites, and default does not', async (t) => {
  const labelled = service({ labels: { a: 'own', b: 'own' } });
  const mutate = {
    set: { metadata: { labels: { a: 'set' } } },
    default: { metadata: { labels: { b: 'no', c: '{{ request.namespace }}' } } },
  };
  t.deepEqual((await mutated(labelled, { mutate }, ['Service'])).metadata.labels, { a: 'set', b: 'own', c: 'web' });
});

test('a change to a pod lands in the template, and containers merge by name', async (t) => {
  const set = { metadata: { labels: { a: 'b' } }, spec: { containers: [{ name: 'app', tty: true }] } };
  t.deepEqual(
    await mutated(workload('CronJob'), { mutate: { set } }),
    workload('CronJob', {
      metadata: { labels: { a: 'b' } },
      spec: { containers: [{ name: 'app', image: 'busybox', tty: true }] },
    }),
  );
});

test('target: object reaches the workload itself', async (t) => {
  const mutate = { target: 'object', set: { metadata: { labels: { a: 'b' } } } };
  t.deepEqual(await mutated(workload('Job'), { mutate }), workload('Job', undefined, { labels: { a: 'b' } }));
});

const LABELLED = { 'pod/meta': { labels: { a: 'b' } }, pod: { hostname: 'h' } };
for (const [form, mutate] of Object.entries({
  'a partial object': { set: { metadata: { labels: { a: 'b' } }, spec: { hostname: 'h' } } },
  'an expression': { set: "{{ {'metadata': {'labels': {'a': 'b'}}}.merge({'spec': {'hostname': 'h'}}) }}" },
})) {
  test(`${form} reaches metadata and spec where they lie apart`, async (t) => {
    t.deepEqual(
      await mutated(run({ pod: {} }, { note: 'no pod' }, { pod: {} }), { mutate }),
      run(LABELLED, { note: 'no pod' }, LABELLED),
    );
  });
}

test("a JSON Patch's paths are the pod's", async (t) => {
  const patch = [
    { op: 'copy', from: '/metadata/labels/name', path: '/spec/hostname' },
    { op: 'add', path: '/metadata/labels/a~1b', value: '{{ string(1 + 1) }}' },
  ];
  t.deepEqual(
    await mutated(run({ 'pod/meta': { labels: { name: 'h' } }, pod: {} }), { mutate: { patch } }),
    run({ 'pod/meta': { labels: { name: 'h', 'a/b': '2' } }, pod: { hostname: 'h' } }),
  );
});

test('a change that leaves the pod is an error, not silence', async (t) => {
  const message = /only metadata and spec|within \/metadata and \/spec/;
  await t.throwsAsync(mutated(pod(), { mutate: { set: "{{ {'status': {}}.merge({}) }}" } }), { message });
  await t.throwsAsync(mutated(pod(), { mutate: { patch: [{ op: 'add', path: '/specs', value: 1 }] } }), { message });
});

test('append adds what is missing, comparing whole elements (kyverno/kyverno#7327)', async (t) => {
  const [own, other] = [
    { key: 'k', effect: 'NoSchedule' },
    { key: 'k', effect: 'NoExecute' },
  ];
  const result = await mutated(pod(podSpec({ tolerations: [own] })), {
    mutate: { append: { spec: { tolerations: [other, own] } } },
  });
  t.deepEqual(result.spec.tolerations, [own, other]);
});

test('a whole template keeps its type, a key may be one, and an empty optional leaves its key out', async (t) => {
  const set = {
    metadata: { annotations: { 'example.com/{{ request.name }}': 'n={{ 1 + 1 }}', absent: "{{ labels[?'none'] }}" } },
    spec: { priority: '{{ 9007199254740993 }}', hostIPC: '{{ 1 > 2 }}\n' },
  };
  t.deepEqual(
    await mutated(pod(), { mutate: { set } }),
    pod(podSpec({ priority: 9007199254740993n, hostIPC: false }), { annotations: { 'example.com/x': 'n=2' } }),
  );
});

test('remove takes paths with [*] and templates, and passes over what is absent', async (t) => {
  const spec = {
    containers: [
      { name: 'a', tty: true },
      { name: 'b', tty: true },
    ],
  };
  const object = workload('Job', { metadata: { annotations: { 'a.b/x': '', keep: '' } }, spec });
  const remove = ['$.spec.containers[*].tty', "$.metadata.annotations['a.b/{{ request.name }}']", '$.spec.hostname'];
  t.deepEqual(
    await mutated(object, { mutate: { remove } }),
    workload('Job', { metadata: { annotations: { keep: '' } }, spec: { containers: [{ name: 'a' }, { name: 'b' }] } }),
  );
});

test('target: item changes each item where it lies', async (t) => {
  const rule = {
    forEach: 'containers',
    when: "item.name != 'b'",
    mutate: { target: 'item', set: { image: 'mirror/{{ item.name }}' } },
  };
  const result = await mutated(
    pod({ initContainers: [{ name: 'a' }], containers: [{ name: 'b' }, { name: 'c' }] }),
    rule,
  );
  t.deepEqual(result.spec, {
    initContainers: [{ name: 'a', image: 'mirror/a' }],
    containers: [{ name: 'b' }, { name: 'c', image: 'mirror/c' }],
  });
});

test('removing some items removes no others', async (t) => {
  const volumes = ['drop1', 'keep1', 'drop2', 'drop3', 'keep2'].map((name) => ({ name }));
  const rule = {
    forEach: '$.spec.volumes[*]',
    when: "item.name.startsWith('drop')",
    mutate: { target: 'item', remove: '$' },
  };
  t.deepEqual((await mutated(pod(podSpec({ volumes })), rule)).spec.volumes, [{ name: 'keep1' }, { name: 'keep2' }]);
});

test('policies apply in order of name, and rules as written (kyverno/policies#1423)', async (t) => {
  const first = (name, kinds) => ({
    name,
    match: { kinds },
    mutate: { default: { metadata: { labels: { first: name } } } },
  });
  const noted = { name: 'note', match: { kinds: ['Pod'] }, mutate: { set: { spec: { hostname: 'h' } } } };
  const judge = await judgeOf(
    policyOf({ rules: [first('b')] }, 'b') + policyOf({ rules: [noted, first('object'), first('pod', ['Pod'])] }, 'a'),
  );
  t.deepEqual(await judge.mutated(pod()), pod(podSpec({ hostname: 'h' }), { labels: { first: 'object' } }));
});
