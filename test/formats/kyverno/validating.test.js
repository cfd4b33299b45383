import test from 'ava';
import { objectOf, pod } from '../../support/gatekeeper.js';
import { controller, exception, judgeOf, kyverno, matching, named, validating } from '../../support/kyverno.js';

const noHostNetwork = { expression: '!object.spec.?hostNetwork.orValue(false)', message: 'no' };
const hosted = { spec: { hostNetwork: true } };
const bad = pod({ name: 'web' }, hosted.spec);
const DENIED = ['Deny failed: no'];

test('every API version runs, with its actions and messages', async (t) => {
  const policies = [
    ['v1', {}, { expression: 'false' }],
    ['v1beta1', { validationActions: ['Warn'] }, { expression: 'false', messageExpression: "'a\\n' + object.kind" }],
    [
      'v1alpha1',
      { validationActions: ['Audit'] },
      { expression: 'false', message: 'm', messageExpression: 'object.x' },
    ],
    ['v1', { evaluation: { admission: { enabled: false } } }, { expression: 'false', message: 'background' }],
  ].map(([version, spec, validation], index) => ({
    ...validating([validation], spec, { name: `p${index}` }),
    apiVersion: `policies.kyverno.io/${version}`,
  }));
  t.deepEqual(await (await judgeOf(policies)).faults(bad), [
    'Deny failed: CEL expression validation failed at index 0',
    'Warn failed: a\nPod',
    'Audit failed: m',
    'Audit failed: background',
  ]);
});

test('an audit passes over a policy that is off for background scans', async (t) => {
  const { faults } = await judgeOf([validating([noHostNetwork], { evaluation: { background: { enabled: false } } })]);
  t.deepEqual(await faults(bad), DENIED);
  t.deepEqual(await faults(bad, { authorless: true }), []);
});

test('a validation may rely on those before it', async (t) => {
  const { faults } = await judgeOf([
    validating([
      { expression: 'has(object.metadata.labels)', message: 'labels' },
      { expression: "object.metadata.labels.team != ''", message: 'team' },
      noHostNetwork,
    ]),
  ]);
  t.deepEqual(await faults(bad), ['Deny failed: labels', 'Deny failed: no']);
  t.regex((await faults(pod({ labels: {} }))).join('|'), /^Deny error: [^|]*team[^|]*$/);
  t.deepEqual(await faults(pod({ labels: { team: 'a' } })), []);
});

test('a pod policy covers the six controllers, however it reaches the spec (kyverno/kyverno#16477)', async (t) => {
  const spellings = [
    'object.spec',
    'object.?spec.value()',
    "object['spec']",
    'request.object.spec',
    'variables.pod.spec',
  ];
  const { faults, decide } = await judgeOf([
    validating(
      spellings.map((spec) => ({ expression: `!has(${spec}.hostNetwork)`, message: spec })),
      { variables: named({ pod: 'object' }) },
    ),
  ]);
  for (const kind of ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob']) {
    t.deepEqual(
      await faults(controller(kind, hosted)),
      spellings.map((spec) => `Deny failed: ${spec}`),
      kind,
    );
    t.deepEqual(await faults(controller(kind, { spec: {} })), [], kind);
  }
  t.deepEqual(await faults(controller('ReplicationController', hosted)), []);
  const [{ path }] = (await decide('validate', controller('Deployment', hosted))).violations;
  t.deepEqual(path, ['spec', 'template', 'spec', 'hostNetwork']);
});

test("a controller shows its template's metadata, with its own namespace and kind", async (t) => {
  const seen =
    "[object.kind, object.metadata.namespace, object.metadata.labels.app, oldObject.metadata.labels.app].join(' ')";
  const { faults } = await judgeOf([validating([{ expression: 'false', messageExpression: seen }])]);
  const version = (app) =>
    controller(
      'CronJob',
      { metadata: { namespace: 'forged', labels: { app } }, spec: {} },
      { labels: { app: 'outer' } },
    );
  t.deepEqual(await faults(version('new'), { request: { oldObject: version('old') } }), [
    'Deny failed: CronJob team new old',
  ]);
});

test('controllers are covered only as far as Kyverno covers them', async (t) => {
  const only = (...controllers) => ({ autogen: { podControllers: { controllers } } });
  const specs = {
    all: {},
    jobs: only('jobs'),
    empty: only(),
    none: only('none'),
    named: { matchConstraints: matching('pods', '', { resourceNames: ['web'] }) },
    labelled: { matchConstraints: { ...matching('pods'), objectSelector: { matchLabels: { a: 'b' } } } },
    more: { matchConstraints: matching('pods', '', { resources: ['pods', 'services'] }) },
    elsewhere: { matchConstraints: { ...matching('pods'), namespaceSelector: { matchLabels: { a: 'b' } } } },
  };
  const { decide } = await judgeOf(Object.entries(specs).map(([name, spec]) => validating(['true'], spec, { name })));
  const matched = async (kind) => (await decide('validate', controller(kind, hosted, { labels: { a: 'b' } }))).matched;
  t.deepEqual(await matched('Deployment'), ['all']);
  t.deepEqual(await matched('Job'), ['all', 'jobs']);
});

test('resourceNames goes by generateName while there is no name (kyverno/kyverno#4101)', async (t) => {
  const matchConstraints = matching('pods', '', { resourceNames: ['web'] });
  const { faults } = await judgeOf([validating([noHostNetwork], { matchConstraints })]);
  t.deepEqual(await faults(pod({ name: null, generateName: 'web-' }, hosted.spec)), DENIED);
  t.deepEqual(await faults(pod({ name: 'web-1', generateName: 'web-' }, hosted.spec)), []);
});

test('a namespaced policy holds in its namespace alone', async (t) => {
  const { decide } = await judgeOf(['team', 'other'].map((namespace) => validating(['false'], {}, { namespace })));
  t.deepEqual((await decide('validate', bad)).matched, ['team/p']);
  t.deepEqual((await decide('validate', pod({ namespace: 'third' }))).matched, []);
});

test('an exception lifts the policy that it names, and sees the controller itself', async (t) => {
  const { faults } = await judgeOf([
    validating([noHostNetwork]),
    exception("object.metadata.name == 'web' && request.object.metadata.name == 'web'"),
    exception('true', { policyRefs: [{ name: 'p', kind: 'MutatingPolicy' }] }, 'other'),
  ]);
  t.deepEqual(await faults(bad), []);
  t.deepEqual(await faults(controller('Deployment', hosted)), []);
  t.deepEqual(await faults(controller('Job', { ...hosted, metadata: { name: 'web' } }, { name: 'api' })), DENIED);
});

test('an exception ends when it expires (kyverno/kyverno#17473)', async (t) => {
  const { faults } = await judgeOf([
    validating([noHostNetwork]),
    exception('true', { expiresAt: '2030-01-01T00:00:00Z' }),
  ]);
  t.deepEqual(await faults(bad, { now: new Date('2029-12-31T23:59:59Z') }), []);
  t.deepEqual(await faults(bad, { now: new Date('2030-01-01T00:00:01Z') }), DENIED);
});

test('an exception that errs lifts nothing', async (t) => {
  const under = async (failurePolicy) =>
    (await judgeOf([validating([noHostNetwork], { failurePolicy }), exception('object.missing')])).faults(bad);
  t.deepEqual(await under('Ignore'), DENIED);
  t.regex(String(await under('Fail')), /^Deny error/);
});

test('an exception with images or values hands them to the policy', async (t) => {
  const messageExpression = "exceptions.allowedImages.join(',') + ' ' + exceptions.allowedValues.join(',')";
  const { faults } = await judgeOf([
    validating([{ expression: 'false', messageExpression }]),
    exception('true', { images: ['a'] }, 'one'),
    exception('true', { images: ['b'], allowedValues: ['NET_RAW'] }, 'two'),
    exception('false', { images: ['c'] }, 'three'),
  ]);
  t.deepEqual(await faults(bad), ['Deny failed: a,b NET_RAW']);
});

test("Tollgate's own Exception lifts one validation", async (t) => {
  const spec = { policy: 'p', rules: ['validations[0]'], match: { namespaces: ['team'] }, reason: 'known' };
  const ours = { ...kyverno('Exception', spec), apiVersion: 'tollgate.dev/v1' };
  t.deepEqual(await (await judgeOf([validating(['false', noHostNetwork]), ours])).faults(bad), DENIED);
});

test('a look-up that fails denies, and is never taken for an absent object', async (t) => {
  const { faults } = await judgeOf([validating(["resource.Get('v1', 'configmaps', 'team', 'ban') == null"])]);
  const ban = objectOf('v1', 'ConfigMap', { name: 'ban' });
  const from = (answer) => faults(bad, { facts: { answer } });
  t.deepEqual(await from(async () => null), []);
  t.regex(String(await from(async () => ban)), /^Deny failed/);
  t.regex(String(await from(() => Promise.reject(new Error('forbidden')))), /^Deny error: .*forbidden/);
});

test('failurePolicy Ignore forgives an error in a match condition, and not one in a validation', async (t) => {
  const faults = async (validations, spec) =>
    (await judgeOf([validating(validations, { failurePolicy: 'Ignore', ...spec })])).faults(bad);
  t.deepEqual(await faults(['false'], { matchConditions: named({ erring: 'object.missing' }) }), []);
  t.regex(String(await faults(['object.missing'])), /^Deny error/);
  t.regex(String(await faults(['object.missing'], { validationActions: ['Warn'] })), /^Warn error/);
});
