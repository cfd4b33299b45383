// Built-in policies, held against what a real API server does by itself.
import test from 'ava';
import { readDocuments } from '#src/documents/read.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { dice } from '../support/dice.js';
import { judgeOf, objectOf, pod, policyOf } from '../support/language.js';
import { eventually, startControlPlane } from './support/control-plane.js';

const PODS = 300;

test.before(async (t) => {
  t.context.plane = await startControlPlane();
});
test.after.always((t) => t.context.plane?.stop());

/** For each field, a value that `restricted` takes (undefined leaves it out), and then others to try. */
const SHARED = {
  runAsUser: [undefined, 0, 1000],
  appArmorProfile: [undefined, { type: 'RuntimeDefault' }, { type: 'Unconfined' }],
  seLinuxOptions: [undefined, { level: 's0' }, { type: 'container_kvm_t' }, { type: 'spc_t' }, { user: 'u' }],
  windowsOptions: [undefined, { hostProcess: false }],
};
const SECCOMP = [{ type: 'RuntimeDefault' }, { type: 'Localhost', localhostProfile: 'a' }, { type: 'Unconfined' }];
const POD_CONTEXT = {
  ...SHARED,
  runAsNonRoot: [true, undefined, false],
  seccompProfile: [...SECCOMP, undefined],
  sysctls: [undefined, [{ name: 'net.ipv4.tcp_wmem', value: '1' }], [{ name: 'net/ipv4/tcp_wmem', value: '1' }]],
};
const CONTAINER_CONTEXT = {
  ...SHARED,
  runAsNonRoot: [undefined, true, false],
  seccompProfile: [undefined, ...SECCOMP],
  privileged: [undefined, false, true],
  procMount: [undefined, 'Default', 'Unmasked'],
  allowPrivilegeEscalation: [false, undefined, true],
  capabilities: [
    ...[[], ['NET_BIND_SERVICE'], ['KILL'], ['NET_RAW'], ['ALL']].map((add) => ({ drop: ['ALL'], add })),
    ...[undefined, { drop: ['all'] }],
  ],
};
const CONTAINER = {
  ports: [undefined, [{ containerPort: 80 }], [{ containerPort: 80, hostPort: 80 }]],
  readinessProbe: [undefined, { tcpSocket: { port: 80 } }, { tcpSocket: { port: 80, host: 'localhost' } }],
  lifecycle: [undefined, { postStart: { httpGet: { port: 80, host: 'example.com' } } }],
};
const SOURCES = [{}, { csi: { driver: 'a' } }, { hostPath: { path: '/' } }, { nfs: { server: 'a', path: '/' } }];
const SPEC = {
  hostNetwork: [undefined, true],
  hostIPC: [undefined, false, true],
  hostUsers: [undefined, false],
  os: [undefined, { name: 'linux' }, { name: 'windows' }],
  volumes: [undefined, ...SOURCES.map((source) => [{ name: 'v', ...source }])],
};
const ANNOTATIONS = {
  'container.apparmor.security.beta.kubernetes.io/c0': [undefined, '', 'localhost/a', 'unconfined'],
  'seccomp.security.alpha.kubernetes.io/pod': [undefined, 'unconfined'],
};

/** Mostly hardened, so that one field often decides the verdict. */
function generatedPod(choices, namespace) {
  const from = (table) =>
    Object.fromEntries(
      Object.entries(table)
        .map(([field, values]) => [field, choices.chance(0.07) ? choices.pick(values) : values[0]])
        .filter(([, value]) => value !== undefined),
    );
  const container = (name) => ({ name, image: 'a', ...from(CONTAINER), securityContext: from(CONTAINER_CONTEXT) });
  const spec = {
    ...from(SPEC),
    securityContext: from(POD_CONTEXT),
    containers: [container('c0')],
    initContainers: choices.times(0, 1, () => ({ ...container('sidecar'), restartPolicy: 'Always' })),
  };
  return pod(spec, { namespace, annotations: from(ANNOTATIONS) });
}

for (const [seed, level] of ['baseline', 'restricted'].entries()) {
  test(`pod-security at ${level} agrees with Pod Security Admission on generated pods`, async (t) => {
    const { plane } = t.context;
    await plane.createNamespace(level, { labels: { 'pod-security.kubernetes.io/enforce': level } });
    const judge = await judgeOf(policyOf({ use: 'pod-security', params: { level } }));
    const choices = dice(seed);
    const counts = { 201: 0, 403: 0 };
    for (let made = 0; made < PODS; made++) {
      const object = generatedPod(choices, level);
      const { status, body } = await plane.request('POST', `/api/v1/namespaces/${level}/pods?dryRun=All`, object);
      // An invalid pod reaches no validating admission.
      if (status === 422) continue;
      counts[status]++;
      const { allowed } = await judge.validate(withServerDefaults(object));
      t.is(allowed ? 201 : 403, status, `${JSON.stringify(object)}\n${body.message}`);
    }
    t.log(counts);
    t.true(counts[201] > PODS / 5 && counts[403] > PODS / 5);
  });
}

test("pod-metadata's fragment makes the API server refuse another field, and a label that no pod could carry", async (t) => {
  const { plane } = t.context;
  const [{ value: metadata }] = readDocuments(['policies/pod-metadata/crd-fragment.yaml'], { anyMap: true }).documents;
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties: { metadata } } } };
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'pipelines.data.example.com' },
    spec: {
      group: 'data.example.com',
      scope: 'Namespaced',
      names: { kind: 'Pipeline', plural: 'pipelines' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
  await plane.kubectl(['create', '-f', '-'], { input: JSON.stringify(definition) });
  const statusOf = async (block) => {
    const path = '/apis/data.example.com/v1/namespaces/default/pipelines?dryRun=All&fieldValidation=Strict';
    const pipeline = objectOf(
      'data.example.com/v1',
      'Pipeline',
      { spec: { metadata: block } },
      { namespace: 'default' },
    );
    return (await plane.request('POST', path, pipeline)).status;
  };
  const good = { labels: { team: 'vision', empty: '' }, annotations: { note: 'two words' } };
  await eventually(async () => (await statusOf(good)) === 201, { what: 'a good Pipeline is accepted' });
  t.deepEqual([await statusOf({ name: 'a' }), await statusOf({ labels: { team: 'two words' } })], [400, 422]);
});
