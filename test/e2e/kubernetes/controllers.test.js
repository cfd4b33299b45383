// What needs the controller manager: the pods of workloads, and RBAC with its aggregated roles.
import test from 'ava';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { diff } from '#src/kubernetes/patch.js';
import { Rbac } from '#src/kubernetes/rbac.js';
import { resourceOf } from '#src/kubernetes/resources.js';
import { userOf } from '#src/kubernetes/users.js';
import { descendantsOf } from '../../support/descendants.js';
import { dice } from '../../support/dice.js';
import { collectionPath, startAdmissionProbe } from '../support/admission-probe.js';
import { eventually, startControlPlane } from '../support/control-plane.js';
import { generatedQuestion, generatedRbac, NAMESPACES } from './generated-rbac.js';
import { withPlaceholders } from './placeholders.js';
import { WORKLOADS } from './workloads.js';

const QUESTIONS = 3000;

let plane, probe;
test.before(async () => (plane = await startControlPlane({ controllers: true })));
test.after.always(async () => {
  probe?.stop();
  await plane?.stop();
});

async function create(object) {
  const path = collectionPath(resourceOf(object.apiVersion, object.kind), object.metadata.namespace);
  const { status, body } = await plane.request('POST', path, object);
  if (status !== 201) throw new Error(body.message);
  return `${path}/${object.metadata.name}`;
}

async function review({ user: { username, groups }, ...attributes }) {
  const spec = { user: username, groups, ...attributes };
  return (await plane.request('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec })).body.status;
}

/** Aggregation is over when no aggregating role has changed between two looks and a new one has been filled. */
async function aggregationSettled() {
  const read = async (path) => (await plane.request('GET', path)).body;
  const roles = '/apis/rbac.authorization.k8s.io/v1/clusterroles';
  for (let round = 0, last; ; round++) {
    const aggregationRule = {
      clusterRoleSelectors: [{ matchLabels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } }],
    };
    const canary = await create({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: `canary-${round}` },
      aggregationRule,
    });
    await eventually(async () => (await read(canary)).rules);
    await plane.request('DELETE', canary);
    const versions = (await read(roles)).items.map(({ metadata }) => metadata.resourceVersion).join();
    if (versions === last) return;
    last = versions;
  }
}

test(`${QUESTIONS} generated access questions get SubjectAccessReview's answers`, async (t) => {
  const random = dice(1);
  const objects = generatedRbac(random);
  for (const namespace of NAMESPACES) await plane.createNamespace(namespace);
  for (const object of objects) await create(object);
  await aggregationSettled();

  const rbac = new Rbac(objects);
  const questions = Array.from({ length: QUESTIONS }, () => generatedQuestion(random));
  const answers = await Promise.all(questions.map(review));
  t.deepEqual(
    questions.filter((question, index) => rbac.authorize(question).allowed !== answers[index].allowed),
    [],
  );

  const allowed = answers.filter((answer) => answer.allowed).length;
  t.log(`${allowed} of ${QUESTIONS} are allowed`);
  t.true(allowed > QUESTIONS / 5 && allowed < (QUESTIONS * 4) / 5);
});

test('an answer names its binding and role in the words of the API server', async (t) => {
  const user = userOf('system:serviceaccount:kube-system:bootstrap-signer');
  for (const attributes of [
    { resourceAttributes: { verb: 'list', group: '', resource: 'secrets', namespace: 'kube-system' } },
    { nonResourceAttributes: { verb: 'get', path: '/openapi/v3' } },
  ]) {
    t.deepEqual(new Rbac([]).authorize({ user, ...attributes }), await review({ user, ...attributes }));
  }
});

test('a service account has a kubeconfig, and the groups that we imply', async (t) => {
  const kubeconfig = await plane.serviceAccountKubeconfig('default', 'default');
  const { username, groups } = JSON.parse(
    await plane.kubectl(['auth', 'whoami', '-ojson', `--kubeconfig=${kubeconfig}`]),
  ).status.userInfo;
  t.deepEqual({ username, groups }, userOf('system:serviceaccount:default:default'));
});

for (const [title, workload] of Object.entries(WORKLOADS)) {
  test(`the controllers make of ${title} what we predict`, async (t) => {
    if (!probe) {
      probe = await startAdmissionProbe(plane);
      const node = await create({ apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-xxxxx' } });
      await plane.request('PATCH', node, { spec: { taints: null } });
    }
    const path = await create(workload);
    // A missed run starts at once.
    const lastScheduleTime = new Date(Date.now() - 120_000).toISOString();
    if (workload.kind === 'CronJob') await plane.request('PATCH', `${path}/status`, { status: { lastScheduleTime } });

    const predicted = descendantsOf(workload);
    t.is(predicted.at(-1).object.kind, 'Pod');
    for (const { object, user } of predicted) {
      const isIt = ({ phase, request: { operation, object: sent } }) =>
        phase === 'mutating' &&
        operation === 'CREATE' &&
        sent.kind === object.kind &&
        sent.metadata.ownerReferences?.[0].name.startsWith(workload.metadata.name);
      const { request } = await eventually(() => probe.seen.find(isIt), { what: `a ${object.kind}` });
      t.like(request.userInfo, user);
      t.deepEqual(diff(withPlaceholders(withServerDefaults(object)), withPlaceholders(request.object)), []);
    }
  });
}
