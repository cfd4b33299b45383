import test from 'ava';
import { stringifyJson } from '#src/documents/json.js';
import { applyChange } from '#src/kubernetes/changes.js';
import { dice } from '../support/dice.js';
import { generatedObject } from '../support/generated-objects.js';

const pod = (spec, metadata = {}) => ({ apiVersion: 'v1', kind: 'Pod', metadata, spec });
const custom = (spec) => ({ apiVersion: 'example.com/v1', kind: 'Run', spec });
const specAfter = (spec, strategy, value) => applyChange(pod(spec), strategy, value, ['spec']).spec;
const app = (fields) => ({ containers: [{ name: 'app', ...fields }] });

test('`set` overwrites and `default` does not, both at any depth', (t) => {
  const before = { hostPID: false, securityContext: { runAsUser: 0 } };
  const value = { hostPID: true, securityContext: { runAsUser: 1, runAsGroup: 2 } };
  t.deepEqual(specAfter(before, 'set', value), value);
  t.deepEqual(specAfter(before, 'default', value), {
    hostPID: false,
    securityContext: { runAsUser: 0, runAsGroup: 2 },
  });
  t.deepEqual(specAfter(before, 'set', { securityContext: null }), { hostPID: false });
});

test('keyed lists merge by their keys, in a Pod and in a custom resource', (t) => {
  const before = app({
    env: [{ name: 'A', value: '1' }],
    ports: [{ containerPort: 53, protocol: 'TCP' }],
    args: ['a'],
  });
  const value = app({
    env: [{ name: 'B' }, { name: 'A', value: '2' }],
    ports: [
      { containerPort: 53, name: 'dns' },
      { containerPort: 53, protocol: 'UDP' },
    ],
    args: ['b'],
  });
  const after = app({
    env: [{ name: 'A', value: '2' }, { name: 'B' }],
    ports: [
      { containerPort: 53, protocol: 'TCP', name: 'dns' },
      { containerPort: 53, protocol: 'UDP' },
    ],
    args: ['b'],
  });
  t.deepEqual(specAfter(before, 'set', value), after);
  for (const strategy of ['set', 'applyConfiguration']) {
    const { spec } = applyChange(custom({ stages: [{ pod: before }] }), strategy, value, ['spec', 'stages', 0, 'pod']);
    t.deepEqual(spec.stages[0].pod.containers[0].ports, after.containers[0].ports);
  }
});

test('appending a toleration keeps the others and never doubles it (kyverno/kyverno#7327)', (t) => {
  const own = { key: 'pool', value: 'a', effect: 'NoSchedule' };
  const other = { ...own, value: 'b' };
  t.deepEqual(specAfter({ tolerations: [own] }, 'append', { tolerations: [other, other] }).tolerations, [own, other]);
  const stored = pod({ tolerations: [own, { key: 'spot' }] });
  t.is(
    applyChange(stored, 'append', {
      spec: {
        tolerations: [
          { ...own, operator: 'Equal' },
          { key: 'spot', value: '' },
        ],
      },
    }),
    stored,
  );
});

test('`append` leaves an item that has the key alone', (t) => {
  const before = app({ image: 'mine' });
  const containers = [{ name: 'app', image: 'other', tty: true }, { name: 'proxy' }];
  t.deepEqual(specAfter(before, 'append', { containers }).containers, [...before.containers, { name: 'proxy' }]);
});

test('an item without its key never replaces the list', (t) => {
  const before = app({ image: 'mine' });
  const value = { containers: [{ image: 'other' }] };
  t.throws(() => specAfter(before, 'set', value), { message: /\$\.spec\.containers needs a `name`/ });
  t.deepEqual(specAfter(before, 'applyConfiguration', value).containers, [...before.containers, ...value.containers]);
});

test("a custom resource's list that only has the name of a pod's is replaced whole", (t) => {
  t.deepEqual(applyChange(custom({ env: ['A=1'] }), 'set', { spec: { env: ['B=2'] } }).spec.env, ['B=2']);
});

test('fields that exclude each other never end up together', (t) => {
  const before = {
    volumes: [{ name: 'a', hostPath: { path: '/' } }],
    ...app({ env: [{ name: 'A', valueFrom: { fieldRef: {} } }] }),
  };
  const value = { volumes: [{ name: 'a', emptyDir: {} }], ...app({ env: [{ name: 'A', value: '1' }] }) };
  t.is(specAfter(before, 'default', value), before);
  t.deepEqual(specAfter(before, 'set', value), value);
});

test('a scalar for a label or an annotation becomes its string', (t) => {
  const value = { annotations: { scrape: true, port: 443 }, labels: { big: 2n ** 60n } };
  const expected = { annotations: { scrape: 'true', port: '443' }, labels: { big: '1152921504606846976' } };
  t.deepEqual(applyChange(pod({}), 'default', { metadata: value }).metadata, expected);
  t.deepEqual(applyChange(custom({}), 'set', value, ['spec', 'podMetadata']).spec.podMetadata, expected);
});

test('a missing target is made, but not for a change that adds nothing', (t) => {
  const run = custom({});
  const target = ['spec', 'template', 'pod'];
  t.deepEqual(applyChange(run, 'append', { tolerations: [{ key: 'a' }] }, target).spec, {
    template: { pod: { tolerations: [{ key: 'a' }] } },
  });
  for (const strategy of ['set', 'default', 'append']) {
    for (const value of [{}, null, { nodeSelector: {}, tolerations: [], affinity: { nodeAffinity: {} } }]) {
      t.is(applyChange(run, strategy, value, target), run);
    }
  }
  t.is(applyChange(run, 'remove', [['a']], target), run);
  t.is(applyChange(run, 'jsonPatch', [], target), run);
});

test('a quantity in another notation is no change', (t) => {
  const before = app({ resources: { limits: { cpu: '500m' } } });
  t.is(specAfter(before, 'set', app({ resources: { limits: { cpu: 0.5 } } })), before);
});

test('`remove` reads all its paths against the object as it was', (t) => {
  const before = { args: ['a', 'b', 'c', { d: 1, e: 2 }], f: 1 };
  const paths = [['args', 0], ['args', 2], ['args', 0], ['args', 3, 'd'], ['args', 9], ['f', 'g'], ['h']];
  t.deepEqual(specAfter(before, 'remove', paths), { args: ['b', { e: 2 }], f: 1 });
});

test('a JSON Patch is relative to the target, and is passed over when its test fails', (t) => {
  const patch = (value) => [
    { op: 'add', path: '/b', value: 2 },
    { op: 'test', path: '/a', value },
  ];
  t.deepEqual(specAfter({ a: 1 }, 'jsonPatch', patch(1)), { a: 1, b: 2 });
  t.deepEqual(specAfter({ a: 1 }, 'jsonPatch', patch(2)), { a: 1 });
});

test('a key may be `__proto__`', (t) => {
  const labels = JSON.parse('{"__proto__": "a", "constructor": "b"}');
  for (const strategy of ['set', 'default', 'applyConfiguration']) {
    t.is(
      stringifyJson(applyChange(pod({}), strategy, { metadata: { labels } }).metadata.labels),
      stringifyJson(labels),
    );
  }
});

test('a change that cannot be applied says why', (t) => {
  const refusal = (...change) => t.throws(() => applyChange(pod({ hostname: 'a' }), ...change)).message;
  t.is(refusal('set', [1], []), '`set` needs a map, to merge into $');
  t.is(
    refusal('append', { hostname: ['b'] }, ['spec']),
    'cannot append a list to $.spec.hostname, which is a single value',
  );
  t.is(
    refusal('set', { a: 1 }, ['spec', 'containers', 0]),
    'cannot change $.spec.containers[0]: $.spec.containers has no item 0',
  );
  t.regex(refusal('remove', ['spec'], []), /needs a list of paths/);
  t.regex(refusal('jsonPatch', [{ op: 'add' }], []), /each with an `op` and a `path`/);
  t.regex(
    refusal('applyConfiguration', { spec: { tolerations: [] } }, []),
    /may not mutate atomic arrays, maps or structs: \.spec\.tolerations$/,
  );
});

test('on generated pods a merge leaves its input alone, and a second one changes nothing', (t) => {
  const random = dice(1);
  // As a change, a list may not repeat a key or lack one.
  const keys = { name: 'a', containerPort: 1, mountPath: '/a', devicePath: '/a', ip: 'a', topologyKey: 'a', uid: 'a' };
  const tidy = (value) =>
    Array.isArray(value)
      ? value.slice(0, 1).map((item) => (typeof item === 'object' ? { ...tidy(item), ...keys } : item))
      : value && typeof value === 'object'
        ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, tidy(item)]))
        : value;
  for (let round = 0; round < 80; round++) {
    const [object, value] = [generatedObject(random, 'v1', 'Pod'), tidy(generatedObject(random, 'v1', 'Pod'))];
    const text = stringifyJson([object, value]);
    for (const strategy of ['set', 'default', 'append']) {
      const once = applyChange(object, strategy, value);
      t.is(applyChange(once, strategy, value), once, strategy);
    }
    t.is(stringifyJson([object, value]), text);
  }
});
