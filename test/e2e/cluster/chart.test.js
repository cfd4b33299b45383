// The chart's life: rendering, install, upgrade, an outage and the uninstall.
import test from 'ava';
import { coverageOf } from '#src/cluster/coverage.js';
import { configurationType } from '#src/cluster/registration.js';
import { entriesFor } from '#src/cluster/webhook-entry.js';
import { parseDocuments } from '#src/documents/read.js';
import { certificateAuthority } from '../../support/certificates.js';
import { folderWith, policy } from '../../support/cli.js';
import { eventually } from '../support/control-plane.js';
import { CHART, configurationPath, NAME, SERVICE_ACCOUNT, withInstallation } from './support/installation.js';
import { outcomeOf, pod } from './support/objects.js';

const PHASES = ['validating', 'mutating'];
const VALUES = { webhook: { sparedNamespaces: ['network'] } };
const EVERY_OPTION = {
  image: { pullSecrets: ['registry'] },
  policyFiles: { 'more.yaml': '# A comment\n' },
  tls: { existingSecret: 'mounted', clientCa: (await certificateAuthority()).cert, clientNames: ['api-server'] },
  digestKey: { existingSecret: 'key' },
  rbac: { readSecrets: true, extraRules: [{ apiGroups: [''], resources: ['services'], verbs: ['list'] }] },
  autoscaling: { enabled: true },
  podAnnotations: { 'prometheus.io/scrape': true, 'prometheus.io/port': 9090 },
  podLabels: { tier: 1 },
  service: { annotations: { 'prometheus.io/probe': true, 'example.com/id': 12345678 } },
  priorityClassName: 'system-cluster-critical',
  nodeSelector: { 'kubernetes.io/os': 'linux' },
  tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }],
  audit: {
    enabled: true,
    writeReports: true,
    foreignPolicies: true,
    extraRules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }],
  },
  monitoring: { serviceMonitor: true, alerts: true, dashboard: true, labels: { release: 'prometheus' } },
};

const cluster = withInstallation(test, {
  controllers: true,
  values: VALUES,
  prepare: ({ createNamespace }) => Promise.all(['team', 'network'].map((name) => createNamespace(name))),
});

const render = (values) => cluster.helm(['template', 'other', CHART], values);
const createPod = (namespace, spec) =>
  cluster.request('POST', `/api/v1/namespaces/${namespace}/pods?dryRun=All`, pod('p', spec));
const exists = async (path) => (await cluster.request('GET', path)).status === 200;

test('the API server accepts everything that the chart renders', async (t) => {
  await cluster.define('monitoring.coreos.com', 'ServiceMonitor', 'servicemonitors');
  await cluster.define('monitoring.coreos.com', 'PrometheusRule', 'prometheusrules');
  for (const values of [{}, EVERY_OPTION]) {
    const input = await render(values);
    const flags = ['--server-side', '--force-conflicts', '--dry-run=server', '--warnings-as-errors', '-o=name'];
    const accepted = await cluster.kubectl(['apply', '-f-', ...flags], { input });
    t.is(accepted.trim().split('\n').length, parseDocuments(input, 'chart').documents.length);
  }
});

test('it accepts webhooks that call the Service, with every condition, and stores them as written', async (t) => {
  const settings = { name: NAME, namespace: NAME, sparedNamespaces: [], timeoutSeconds: 10 };
  const needs = { coverage: coverageOf([{}], []), certificates: ['certificate'] };
  for (const phase of ['validate', 'mutate']) {
    const webhooks = entriesFor(phase, needs, settings);
    const path = `/apis/admissionregistration.k8s.io/v1/${configurationType(phase).resource}?dryRun=All`;
    t.deepEqual((await cluster.request('POST', path, { metadata: { name: 'dry' }, webhooks })).body.webhooks, webhooks);
  }
});

test('annotations become strings, and a misspelt value is refused', async (t) => {
  const objects = parseDocuments(await render(EVERY_OPTION), 'chart').documents.map(({ value }) => value);
  const find = (wanted) => objects.find(({ kind }) => kind === wanted);
  t.like(find('Deployment').spec.template.metadata.annotations, {
    'prometheus.io/scrape': 'true',
    'prometheus.io/port': '9090',
  });
  t.deepEqual(find('Service').metadata.annotations, { 'prometheus.io/probe': 'true', 'example.com/id': '12345678' });
  t.regex((await t.throwsAsync(render({ webhook: { spareNamespaces: [] } }))).stderr, /spareNamespaces/);
});

test("the chart passes Tollgate's own pod-security at restricted", async (t) => {
  const spec = { use: 'pod-security', params: { level: 'restricted' } };
  const at = folderWith(t, {
    'policy.json': { apiVersion: 'tollgate.dev/v1', kind: 'Policy', metadata: { name: 'restricted' }, spec },
    'default.yaml': await render({}),
    'every-option.yaml': await render(EVERY_OPTION),
    'loosened.yaml': await render({ podSecurityContext: { runAsNonRoot: false } }),
  });
  for (const [file, expected] of Object.entries({ default: 0, 'every-option': 0, loosened: 1 })) {
    const { code, stdout, stderr } = await policy(['test', '-p', at('policy.json'), at(`${file}.yaml`)]);
    t.is(code, expected, stdout + stderr);
  }
});

test('the default policies warn, and deny nothing', async (t) => {
  const reply = await createPod('team', { hostPID: true, tolerations: [{ operator: 'Exists' }] });
  t.is(outcomeOf(reply), 'admitted');
  t.regex(reply.warnings.join('\n'), /^default-pod-security.*hostPID/m);
});

test("the service account can touch no Secret and no webhook configuration but the release's own", async (t) => {
  const attempt = async (method, path, body) => {
    const contentType = method === 'PATCH' ? 'application/apply-patch+yaml' : undefined;
    return (await cluster.request(method, `${path}?fieldManager=test`, body, { as: SERVICE_ACCOUNT, contentType }))
      .status;
  };
  const { apiVersion, kind, resource } = configurationType('mutate');
  const another = { apiVersion, kind, metadata: { name: 'another' } };
  t.is(await attempt('GET', '/api/v1/secrets'), 403);
  t.is(await attempt('GET', `/api/v1/namespaces/${NAME}/secrets`), 403);
  t.is(await attempt('POST', `/api/v1/namespaces/${NAME}/secrets`, { metadata: { name: 'another' } }), 403);
  t.is(await attempt('POST', `/apis/${apiVersion}/${resource}`, another), 403);
  t.is(await attempt('PATCH', `/apis/${apiVersion}/${resource}/another`, another), 403);
});

test('an upgrade keeps the digest key, the certificate and the webhooks', async (t) => {
  const state = async () => [
    (await cluster.get(`/api/v1/namespaces/${NAME}/secrets/${NAME}-digest-key`)).data,
    (await cluster.get(`/api/v1/namespaces/${NAME}/secrets/${NAME}-tls`)).data,
    (await cluster.get(configurationPath('validating'))).metadata.generation,
  ];
  const before = await state();
  await cluster.upgrade({ ...VALUES, replicas: 3 });
  t.deepEqual(await state(), before);
});

test("with the server down, guarded writes are refused and the server's own pods are created (open-policy-agent/gatekeeper#3829)", async (t) => {
  await cluster.replicas[0].stop('SIGKILL');
  t.regex(outcomeOf(await createPod('team')), /^500 .*failed calling webhook/);
  for (const namespace of ['kube-system', 'network']) t.is(outcomeOf(await createPod(namespace)), 'admitted');
  t.is(
    outcomeOf(await cluster.request('POST', '/api/v1/namespaces/team/configmaps', { metadata: { name: 'c' } })),
    'admitted',
  );

  const pods = `/api/v1/namespaces/${NAME}/pods`;
  const old = new Set((await cluster.get(pods)).items.map(({ metadata }) => metadata.uid));
  await cluster.request('POST', '/api/v1/nodes', {
    metadata: { name: 'n' },
    status: { capacity: { pods: 9, cpu: 9, memory: '9Gi' } },
  });
  await cluster.request('PATCH', '/api/v1/nodes/n', { spec: { taints: null } });
  await cluster.request('DELETE', pods);
  await eventually(async () =>
    (await cluster.get(pods)).items.some(({ metadata, spec }) => !old.has(metadata.uid) && spec.nodeName),
  );

  await cluster.addReplica();
  t.is(outcomeOf(await createPod('team')), 'admitted');
});

test('a configuration that is deleted comes back', async (t) => {
  await cluster.request('DELETE', configurationPath('validating'));
  await eventually(async () => (await cluster.guarded('validating')).includes('pods'));
  t.like((await cluster.get(configurationPath('validating'))).metadata.ownerReferences, [
    { kind: 'ClusterRole', name: NAME },
  ]);
});

test('an uninstall leaves no webhook behind, though a replica is still running', async (t) => {
  const replica = cluster.replicas.at(-1);
  await cluster.helm(['uninstall', NAME]);
  await eventually(() => replica.logs().some(({ task, error }) => task === 'webhooks' && /40[13]/.test(error)));
  for (const phase of PHASES) await eventually(async () => !(await exists(configurationPath(phase))));
  t.false(await exists(`/api/v1/namespaces/${NAME}/secrets/${NAME}-tls`));
  await replica.stop();
  t.is(outcomeOf(await createPod('team')), 'admitted');
  t.true(await exists('/apis/tollgate.dev/v1/policies'));
});
