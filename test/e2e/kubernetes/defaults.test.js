import test from 'ava';
import { stringifyJson } from '#src/documents/json.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { fieldProblems, withServerDefaults } from '#src/kubernetes/defaults.js';
import { diff } from '#src/kubernetes/patch.js';
import { admissionRequest } from '#src/kubernetes/requests.js';
import { resourceOf } from '#src/kubernetes/resources.js';
import { dice } from '../../support/dice.js';
import { generatedObject } from '../../support/generated-objects.js';
import { collectionPath, startAdmissionProbe } from '../support/admission-probe.js';
import { eventually, startControlPlane } from '../support/control-plane.js';
import { withPlaceholders } from './placeholders.js';
import { WORKLOADS, pod } from './workloads.js';

let plane, probe;
test.before(async () => {
  plane = await startControlPlane();
  probe = await startAdmissionProbe(plane);
});
test.after.always(async () => {
  probe?.stop();
  await plane?.stop();
});

const pathOf = ({ apiVersion, kind, metadata }) => collectionPath(resourceOf(apiVersion, kind), metadata.namespace);
const dryRun = (object) => probe.send('POST', `${pathOf(object)}?dryRun=All`, object);

/** What would have to change in our object to give the server's. */
function differences(written, sent, options) {
  const ours = withServerDefaults(admissionRequest({ object: written, user: {} }).object, options);
  return diff(withPlaceholders(ours), withPlaceholders(sent.object));
}

const GENERATED = {
  v1: {
    Pod: 250,
    PodTemplate: 20,
    ReplicationController: 20,
    Service: 60,
    Secret: 20,
    ConfigMap: 10,
    Namespace: 5,
    ServiceAccount: 10,
    PersistentVolumeClaim: 20,
    LimitRange: 20,
  },
  'apps/v1': { Deployment: 30, ReplicaSet: 10, StatefulSet: 40, DaemonSet: 30 },
  'batch/v1': { Job: 40, CronJob: 20 },
  'networking.k8s.io/v1': { Ingress: 10, NetworkPolicy: 20 },
  'policy/v1': { PodDisruptionBudget: 10 },
  'rbac.authorization.k8s.io/v1': { Role: 10, ClusterRole: 10, RoleBinding: 10 },
  'storage.k8s.io/v1': { StorageClass: 10 },
  'scheduling.k8s.io/v1': { PriorityClass: 5 },
};

for (const [apiVersion, counts] of Object.entries(GENERATED)) {
  for (const [kind, count] of Object.entries(counts)) {
    test(`${count} generated ${kind} objects reach the first webhook as we predict (kyverno/kyverno#5476)`, async (t) => {
      const random = dice(count);
      for (let round = 0; round < count; round++) {
        const object = generatedObject(random, apiVersion, kind);
        const { response, mutating } = await dryRun(object);
        t.truthy(mutating, response.body.message);
        t.deepEqual(differences(object, mutating), [], stringifyJson(object));
        const warned = response.warnings.filter((warning) => warning.startsWith('unknown field'));
        t.is(fieldProblems(object).unknownFields.length, warned.length);
      }
    });
  }
}

const simple = (kind, fields) => ({ apiVersion: 'v1', kind, metadata: { generateName: 'made-' }, ...fields });
const appArmor = { 'container.apparmor.security.beta.kubernetes.io/app': 'localhost/strict' };
const limited = (resources) => pod({ containers: [{ name: 'app', image: 'a', resources }] });
const VALID = {
  ...WORKLOADS,
  'a Pod': pod(),
  'a guaranteed Pod': limited({ limits: { cpu: 1, memory: '1Gi' } }),
  'a burstable Pod': limited({ limits: { cpu: 1 } }),
  'a Pod with an AppArmor annotation': pod({}, { annotations: appArmor }),
  'a Pod with generateName': pod({}, { name: undefined, generateName: 'web-' }),
  'a Namespace': simple('Namespace'),
  'a Secret': simple('Secret', { data: { a: 'aG\nk=', b: 'aGk=' }, stringData: { b: 'é' } }),
  'a ConfigMap': simple('ConfigMap', { data: { a: null } }),
};

for (const [title, written] of Object.entries(VALID)) {
  test(`${title} reaches both phases as we predict`, async (t) => {
    const object = JSON.parse(JSON.stringify(written));
    const { response, mutating, validating } = await dryRun(object);
    t.is(response.status, 201, response.body.message);
    t.deepEqual(differences(object, mutating), []);
    t.deepEqual(differences(object, validating, { phase: 'validate' }), []);
    const { uid, userInfo, object: sent } = mutating;
    const ours = admissionRequest({ object, user: userInfo });
    t.deepEqual({ ...ours, uid, object: sent, dryRun: true, options: { ...ours.options, dryRun: ['All'] } }, mutating);
  });
}

test('a Pod gets what its LimitRange, ServiceAccount, PriorityClass and RuntimeClass give it', async (t) => {
  const namespace = 'furnished';
  const tolerations = [
    { key: 'sandbox', operator: 'Exists' },
    { key: 'gpu', value: 'a', effect: 'NoSchedule' },
  ];
  const limits = [
    { type: 'Container', default: { cpu: 0.5 }, defaultRequest: { memory: '64Mi' }, max: { memory: '1Gi' } },
  ];
  const context = [
    { apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'a', namespace }, spec: { limits } },
    {
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'quiet', namespace },
      automountServiceAccountToken: false,
      imagePullSecrets: [{ name: 'registry' }],
    },
    {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'usual' },
      value: 7,
      globalDefault: true,
      preemptionPolicy: 'Never',
    },
    {
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata: { name: 'sandbox' },
      handler: 'runsc',
      overhead: { podFixed: { cpu: 0.1 } },
      scheduling: { nodeSelector: { sandbox: 'yes' }, tolerations },
    },
  ];
  await plane.createNamespace(namespace);
  for (const object of context) t.is((await plane.request('POST', pathOf(object), object)).status, 201);
  await eventually(async () => (await dryRun(pod({}, { namespace }))).mutating.object.spec.priority === 7);

  const cluster = new FileFacts({ context }).clusterObjects;
  for (const spec of [
    { initContainers: [{ name: 'first', image: 'a', resources: { limits: { cpu: 1 } } }] },
    { serviceAccountName: 'quiet' },
    { serviceAccount: 'quiet', automountServiceAccountToken: true, imagePullSecrets: [{ name: 'own' }] },
    {
      runtimeClassName: 'sandbox',
      nodeSelector: { disk: 'ssd' },
      tolerations: [{ key: 'sandbox', value: 'x' }, tolerations[1]],
    },
    { runtimeClassName: 'sandbox', tolerations: [{ operator: 'Exists' }] },
  ]) {
    const object = pod(spec, { namespace });
    const { response, mutating } = await dryRun(object);
    t.is(response.status, 201, response.body.message);
    t.deepEqual(differences(object, mutating, { cluster }), []);
  }
});
