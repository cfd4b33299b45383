import test from 'ava';
import { judgeOf, objectOf, pod, podSpec, policyOf, service, workload } from '../../support/language.js';

const causes = async (judge, object, oldObject) =>
  (await judge.validate(object, { oldObject })).violations.map(({ cause, action }) => `${cause} ${action}`);
const patched = async (judge, object, oldObject) =>
  (await judge.mutate(object, { oldObject })).patch.map(({ path }) => path);

const scaled = (object) => ({ ...object, spec: { ...object.spec, replicas: 7 } });
const annotated = (annotations) => workload('Deployment', { metadata: { annotations }, spec: podSpec() });
const newImage = { containers: [{ name: 'app', image: 'other' }] };

test('a new pod rule blocks no finalizer, scaling or restart (kyverno/kyverno#8815)', async (t) => {
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', forEach: 'containers', validate: 'false' }] }));
  const deployment = workload('Deployment');
  t.deepEqual(await causes(judge, pod(), pod(podSpec(), { finalizers: ['example.com/hold'] })), ['old Warn']);
  t.deepEqual(await causes(judge, scaled(deployment), deployment), ['old Warn']);
  t.deepEqual(await causes(judge, annotated({ 'kubectl.kubernetes.io/restartedAt': 'now' }), deployment), ['old Warn']);
  t.deepEqual(await causes(judge, annotated({ note: 'x' }), deployment), ['failed Deny']);
  t.deepEqual(await causes(judge, pod(newImage), pod()), ['failed Deny']);
});

test('an idle update cannot bring a new violation', async (t) => {
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', forEach: 'labels', validate: "item == 'fine'" }] }));
  const [before, after] = [service({ labels: { old: '' } }), service({ labels: { old: '', new: '' } })];
  t.deepEqual(await causes(judge, after, before), ['old Warn', 'failed Deny']);
  t.deepEqual(await causes(judge, { ...before, status: { changed: true } }, before), ['old Warn']);
  t.deepEqual(await causes(judge, { ...before, spec: {} }, before), ['failed Deny']);
});

test("a change of a run's service account is not idle", async (t) => {
  const judge = await judgeOf(policyOf({ match: { kinds: ['Pod'] }, rules: [{ name: 'r', validate: 'false' }] }));
  const run = (spec) => objectOf('tekton.dev/v1', 'TaskRun', { spec });
  t.deepEqual(await causes(judge, run({ status: 'TaskRunCancelled' }), run({})), ['old Warn']);
  t.deepEqual(await causes(judge, run({ serviceAccountName: 'admin' }), run({})), ['failed Deny']);
});

const set = { metadata: { labels: { a: 'b' } }, spec: { hostname: 'h' } };
const podMutation = (rule) =>
  judgeOf(policyOf({ match: { kinds: ['Pod'] }, rules: [{ name: 'r', mutate: { set }, ...rule }] }));
const TEMPLATE = ['/spec/template/spec/hostname', '/spec/template/metadata'].sort();

for (const onIdleUpdate of [false, true]) {
  const suffix = onIdleUpdate ? ', also with onIdleUpdate' : '';

  test(`a Pod's spec and a Job's template are mutated on CREATE only${suffix} (open-policy-agent/gatekeeper#4121)`, async (t) => {
    const judge = await podMutation({ onIdleUpdate });
    t.deepEqual((await patched(judge, workload('Job'))).sort(), TEMPLATE);
    t.deepEqual(await patched(judge, workload('Job', { spec: newImage }), workload('Job')), []);
    t.deepEqual(await patched(judge, pod(newImage), pod()), ['/metadata/labels']);
  });

  test(`an owned ReplicaSet's template is left alone${suffix} (open-policy-agent/gatekeeper#2963)`, async (t) => {
    const judge = await podMutation({ onIdleUpdate });
    const ownedBy = (controller) => workload('ReplicaSet', undefined, { ownerReferences: [{ name: 'd', controller }] });
    t.deepEqual(await patched(judge, ownedBy(true)), []);
    t.deepEqual((await patched(judge, ownedBy(false))).sort(), TEMPLATE);
  });
}

test('a new mutation rolls no pods, unless it opts in', async (t) => {
  const deployment = workload('Deployment');
  const judge = await podMutation();
  t.deepEqual(await patched(judge, scaled(deployment), deployment), []);
  t.deepEqual((await patched(judge, workload('Deployment', { spec: newImage }), deployment)).sort(), TEMPLATE);
  t.deepEqual((await patched(await podMutation({ onIdleUpdate: true }), deployment, deployment)).sort(), TEMPLATE);
});

test('a rule about the whole object rolls none either, and changes the rest', async (t) => {
  const mutate = { set: { spec: { paused: true, template: set } } };
  const judge = await judgeOf(policyOf({ match: { kinds: ['Deployment'] }, rules: [{ name: 'r', mutate }] }));
  t.deepEqual(await patched(judge, scaled(workload('Deployment')), workload('Deployment')), ['/spec/paused']);
});

test('a rule that errs on an old pod does not keep its finalizer in place (kyverno/kyverno#8815)', async (t) => {
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', validate: '!pod.spec.hostNetwork' }] }));
  t.false((await judge.validate(pod())).allowed);
  t.true((await judge.validate(pod(), { oldObject: pod(podSpec(), { finalizers: ['example.com/hold'] }) })).allowed);
});

for (const [where, spec] of Object.entries({
  'a mutation': { rules: [{ name: 'r', mutate: { set: { metadata: { labels: { owner: '{{ labels.team }}' } } } } }] },
  "a mutating policy's condition": {
    when: "labels.team == 'a'",
    rules: [{ name: 'r', mutate: { remove: '$.spec.hostname' } }],
  },
  "a validating policy's condition": { when: "labels.team == 'a'", rules: [{ name: 'r', validate: 'true' }] },
})) {
  test(`an old error in ${where} blocks neither scaling nor a finalizer's removal`, async (t) => {
    const { mutate, validate } = await judgeOf(policyOf({ match: { kinds: ['Pod'] }, ...spec }));
    const allows = async (object, oldObject) =>
      (await mutate(object, { oldObject })).allowed && (await validate(object, { oldObject })).allowed;
    const deployment = workload('Deployment');
    t.true(await allows(pod(), pod(undefined, { finalizers: ['example.com/hold'] })));
    t.true(await allows({ ...deployment, spec: { ...deployment.spec, replicas: 0 } }, deployment));
    t.false(await allows(pod()));
    t.false(await allows(pod(), pod(undefined, { labels: { team: 'b' } })));
  });
}
