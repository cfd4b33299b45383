// `policy audit`, `tolerations` and `snapshot`, and the guide to isolating builds, against a real API server.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { folderWith, policy } from '../support/cli.js';
import { celTemplate, constraint } from '../support/gatekeeper.js';
import { BUILDS, NO_HOST_PID, nodeWith, podIn, policyNamed, tolerationGrant } from '../support/held-objects.js';
import { eventually, startControlPlane } from './support/control-plane.js';
import { programPath } from './support/programs.js';

const GUIDE = 'examples/isolating-builds';
const VALUES = 'audit.enabled=true,audit.writeReports=true,audit.foreignPolicies=true';
const PAYMENTS = { ...BUILDS, value: 'payments' };
const ANY = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

let plane, chart;
const apply = (objects, ...flags) =>
  plane.kubectl(['apply', '--server-side', '-f-', ...flags], {
    input: objects.map((one) => JSON.stringify(one)).join('\n'),
  });
const jsonOf = async (...args) => {
  const { stdout, ...rest } = await policy([...args, '-o', 'json']);
  return { ...rest, ...(stdout && JSON.parse(stdout)) };
};

function native(kind, spec) {
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, metadata: { name: 'native' }, spec };
}

function definition(group, version, kind, plural, scope, openAPIV3Schema = ANY) {
  const versions = [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }];
  const spec = { group, scope, names: { kind, plural }, versions };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec,
  };
}

/** The fields of wgpolicyk8s.io/v1alpha2 that we may write. Server-side apply refuses any other. */
function reportSchema() {
  const each = (type, names) => Object.fromEntries(names.split(' ').map((name) => [name, { type }]));
  const struct = (properties, required) => ({ type: 'object', properties, required });
  const result = {
    ...each('string', 'policy rule message source'),
    result: { type: 'string', enum: ['pass', 'fail', 'warn', 'error', 'skip'] },
    resources: { type: 'array', items: struct(each('string', 'apiVersion kind namespace name uid')) },
    properties: { type: 'object', additionalProperties: { type: 'string' } },
    timestamp: struct(each('integer', 'seconds nanos'), ['seconds', 'nanos']),
  };
  const results = { type: 'array', items: struct(result, ['policy']) };
  return struct({ results, summary: struct(each('integer', 'pass fail warn error skip')) });
}

test.before(async () => {
  plane = await startControlPlane();
  const helm = ['template', 'tollgate', 'deploy/chart', '--namespace=tollgate', `--set=${VALUES}`];
  const rendered = execFileSync(programPath('helm'), helm, { env: { KUBECONFIG: plane.kubeconfig } });
  chart = parseDocuments(rendered, 'chart').documents.map(({ value }) => value);
  await Promise.all(['tollgate', 'ci', 'shop', 'monitoring'].map((name) => plane.createNamespace(name)));
  await apply([
    ...chart.filter(({ kind, metadata }) => kind === 'CustomResourceDefinition' || metadata.name === 'tollgate-audit'),
    definition('wgpolicyk8s.io', 'v1alpha2', 'PolicyReport', 'policyreports', 'Namespaced', reportSchema()),
    definition('wgpolicyk8s.io', 'v1alpha2', 'ClusterPolicyReport', 'clusterpolicyreports', 'Cluster', reportSchema()),
    definition('templates.gatekeeper.sh', 'v1', 'ConstraintTemplate', 'constrainttemplates', 'Cluster'),
    definition('constraints.gatekeeper.sh', 'v1beta1', 'Check', 'check', 'Cluster'),
    definition('policies.kyverno.io', 'v1alpha1', 'ValidatingPolicy', 'validatingpolicies', 'Cluster'),
    definition('kyverno.io', 'v1', 'ClusterPolicy', 'clusterpolicies', 'Cluster'),
    definition('tekton.dev', 'v1', 'PipelineRun', 'pipelineruns', 'Namespaced'),
    nodeWith('builder', BUILDS),
    nodeWith('vault', PAYMENTS),
    podIn('shop', 'snoop', { hostPID: true, tolerations: [PAYMENTS], nodeName: 'vault' }),
    podIn('shop', 'scheduled'),
  ]);
  const binding = { metadata: { name: 'scheduled' }, target: { kind: 'Node', name: 'builder' } };
  await plane.request('POST', '/api/v1/namespaces/shop/pods/scheduled/binding', binding);
  await plane.kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
});
test.after.always(() => plane?.stop());

test.serial("the API server accepts the guide's files, and its way to start with Warn", async (t) => {
  const files = ['policies', 'grants', 'workloads', 'network-policy.yaml'].map((name) => `-f=${GUIDE}/${name}`);
  const made = await plane.kubectl(['apply', '--validate=strict', '--warnings-as-errors', '-o=name', ...files]);
  t.is(made.trim().split('\n').length, 13);

  const [, patch] = /kubectl patch --local .* -p '(.*)' -o json/.exec(readFileSync('docs/isolating-builds.md', 'utf8'));
  const input = await plane.kubectl([
    'patch',
    '--local',
    `-f=${GUIDE}/policies`,
    '--type=merge',
    '-p',
    patch,
    '-o=json',
  ]);
  const { items } = JSON.parse(await plane.kubectl(['apply', '-f-', '--dry-run=server', '-o=json'], { input }));
  t.deepEqual(
    items.map(({ spec }) => spec.action),
    ['Warn', 'Warn'],
  );
});

test.serial("the audit's CronJob passes pod-security at restricted", async (t) => {
  const at = folderWith(t, {
    'policy.json': policyNamed('restricted', { use: 'pod-security', params: { level: 'restricted' } }),
    'job.json': chart.find(({ kind }) => kind === 'CronJob'),
  });
  t.like(await jsonOf('test', '-p', at('policy.json'), at('job.json')), { code: 0, summary: { allowed: 1 } });
});

test.serial('offline from a snapshot, the tolerations are those of the live cluster', async (t) => {
  const [file, live] = [folderWith(t)('cluster.yaml'), ['--kubeconfig', plane.kubeconfig]];
  await apply([
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace: 'ci' }, stringData: { key: 'hunter2' } },
    ...tolerationGrant('shop', 'zoe', { kind: 'User', name: 'zoë' }, ['example.com/dedicated']),
  ]);
  t.is((await policy(['snapshot', ...live, '-o', file])).code, 0);
  const saved = readFileSync(file, 'utf8');
  t.notRegex(saved, /kind: Secret|managedFields|last-applied|resourceVersion/);
  await plane.kubectl([
    'patch',
    'node',
    'vault',
    '--subresource=status',
    '-p',
    '{"status":{"nodeInfo":{"bootID":"2"}}}',
  ]);
  t.is((await policy(['snapshot', ...live])).stdout, saved);

  for (const [expected, ...flags] of [
    [[true, false], '-n', 'ci', '--as', 'dana', '--as-group', 'oncall', '--as-group', 'developers'],
    [[false, false], '-n', 'shop', '--as', 'dana', '--as-group', 'developers'],
    [[true, true], '-n', 'shop', '--as', 'zoë'],
    [[true, true], '-n', 'monitoring', '--as', 'system:serviceaccount:monitoring:node-agent'],
    [[false, false], '-n', 'ci', '--as', 'system:serviceaccount:argocd:argocd-application-controller'],
    [[true, true], '-n', 'ci', '--as', 'root', '--as-group', 'system:masters'],
  ]) {
    const essence = ({ user, groups, grants, taints, pools }) => ({ user, groups, grants, taints, pools });
    const online = await jsonOf('tolerations', ...live, ...flags);
    const offline = await jsonOf('tolerations', '--context', file, '-p', `${GUIDE}/policies`, ...flags);
    t.deepEqual(essence(offline), essence(online), online.stderr);
    t.deepEqual(
      online.taints.slice(0, 2).map(({ allowed }) => allowed),
      expected,
      flags.join(' '),
    );
  }
});

test.serial('a user with no right but their grant sees it, and is told what they cannot see', async (t) => {
  await apply([{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'pipeline', namespace: 'ci' } }]);
  const own = ['--kubeconfig', await plane.serviceAccountKubeconfig('ci', 'pipeline')];
  const reason =
    'RoleBinding "tekton-on-build-nodes/ci" of ClusterRole "tolerate-build-nodes" to ServiceAccount "pipeline/ci"';
  const bare = await jsonOf('tolerations', ...own, '-n', 'ci');
  t.deepEqual([bare.code, bare.grants], [0, [{ name: 'example.com/dedicated=builds', reason }]]);
  t.regex(bare.notes.join('\n'), /cannot list policies.tollgate.dev[^]*nodes cannot be listed[^]*with -p/);
  t.like(await jsonOf('tolerations', ...own, '-n', 'ci', '-p', `${GUIDE}/policies`), {
    pools: [{ allowed: true, reason }],
  });

  const asOther = await jsonOf('tolerations', ...own, '--as', 'dana');
  t.true(asOther.code === 2 && asOther.stderr.includes('cannot impersonate'), asOther.stderr);
  t.like(await policy(['snapshot', ...own]), { code: 2, stdout: '' });
});

/** The CronJob's own arguments and service account, with its ConfigMap as a folder. */
async function runCronJob(t, ...more) {
  const pod = chart.find(({ kind }) => kind === 'CronJob').spec.jobTemplate.spec.template.spec;
  const { name } = pod.volumes.find(({ configMap }) => configMap).configMap;
  const at = folderWith(t, chart.find(({ kind, metadata }) => kind === 'ConfigMap' && metadata.name === name).data);
  const args = pod.containers[0].args.map((arg) => arg.replace('/etc/tollgate/policies', at()));
  return jsonOf(
    ...args,
    '--kubeconfig',
    await plane.serviceAccountKubeconfig('tollgate', pod.serviceAccountName),
    ...more,
  );
}

async function reports() {
  const { items } = JSON.parse(await plane.kubectl(['get', 'policyreports,clusterpolicyreports', '-A', '-o=json']));
  return Object.fromEntries(items.map((one) => [`${one.metadata.namespace ?? ''}/${one.metadata.name}`, one]));
}

test.serial(
  "under the chart's service account it audits by policies of every format, and writes reports",
  async (t) => {
    const validations = [{ expression: "object.metadata.name != 'snoop'" }];
    const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const spec = { matchConstraints: { resourceRules }, validations };
    await apply([
      NO_HOST_PID,
      native('ValidatingAdmissionPolicy', spec),
      native('ValidatingAdmissionPolicyBinding', { policyName: 'native', validationActions: ['Deny'] }),
      celTemplate(validations),
      constraint({ match: { kinds: [{ apiGroups: [''], kinds: ['Pod'] }] } }),
      { apiVersion: 'policies.kyverno.io/v1alpha1', kind: 'ValidatingPolicy', metadata: { name: 'kyverno' }, spec },
    ]);
    const { code, stderr, results, tolerations } = await runCronJob(t);
    t.is(code, 0, stderr);
    const brokenBy = (wanted) => [
      ...new Set(results.find(({ name }) => name === wanted).violations.map((one) => one.policy)),
    ];
    t.deepEqual(brokenBy('snoop').sort(), ['check', 'default-pod-security', 'host', 'kyverno', 'native']);
    t.deepEqual([brokenBy('scheduled'), brokenBy('storefront-1')], [[], ['builds']]);
    t.false(results.some(({ namespace }) => namespace === 'tollgate'));
    t.deepEqual(
      tolerations.map(({ namespace, name, examples }) => [namespace, name, ...examples]),
      [
        ['monitoring', '*', 'DaemonSet/node-agent'],
        ['shop', 'example.com/dedicated=payments', 'Pod/snoop'],
      ],
    );
    await apply(
      tolerations.map(({ role }) => role),
      '--dry-run=server',
    );

    const { results: stored } = (await reports())['shop/tollgate-pods'];
    t.like(
      stored.find((one) => one.policy === 'host'),
      { result: 'fail', resources: [{ kind: 'Pod', name: 'snoop' }] },
    );
    const printed = await policy(['audit', '--kubeconfig', plane.kubeconfig, '-o', 'policyreport']);
    t.is(printed.code, 1);
    await plane.kubectl(['apply', '-f-', '--validate=strict', '--dry-run=server'], { input: printed.stdout });
  },
);

test.serial("a file stands in for the cluster's policy of its name", async (t) => {
  const at = folderWith(t, { 'host.json': { ...NO_HOST_PID, spec: { ...NO_HOST_PID.spec, action: 'Warn' } } });
  const flags = ['--kubeconfig', plane.kubeconfig, '-n', 'shop', '--no-foreign-policies', '-p', at('host.json')];
  t.like(await jsonOf('audit', ...flags), { code: 0, stderr: '', summary: { objects: 2, warnings: 1 } });
  t.regex((await jsonOf('audit', ...flags, '-n', 'shpo')).stderr, /there is no namespace shpo/);
});

test.serial('a policy that names an older version sees objects in that version', async (t) => {
  const scaler = {
    maxReplicas: 2,
    targetCPUUtilizationPercentage: 99,
    scaleTargetRef: { kind: 'Deployment', name: 'web', apiVersion: 'apps/v1' },
  };
  const metadata = { name: 'web', namespace: 'shop' };
  await apply([{ apiVersion: 'autoscaling/v1', kind: 'HorizontalPodAutoscaler', metadata, spec: scaler }]);
  const rule = {
    apiGroups: ['autoscaling'],
    apiVersions: ['v1'],
    operations: ['*'],
    resources: ['horizontalpodautoscalers'],
  };
  const validations = [{ expression: 'object.spec.targetCPUUtilizationPercentage < 90' }];
  const at = folderWith(t, {
    'policy.json': native('ValidatingAdmissionPolicy', { matchConstraints: { resourceRules: [rule] }, validations }),
    'binding.json': native('ValidatingAdmissionPolicyBinding', { policyName: 'native', validationActions: ['Deny'] }),
  });
  t.like(await jsonOf('audit', '--kubeconfig', plane.kubeconfig, '--no-cluster-policies', '-p', at()), {
    results: [{ apiVersion: 'autoscaling/v1', allowed: false }],
    summary: { objects: 1, errors: 0 },
  });
});

test.serial('what it may not list, or cannot load, fails the Job and is in a report', async (t) => {
  const rules = [{ name: 'r', validate: 'true' }];
  await apply([
    policyNamed('secrets', { match: { kinds: ['Secret'] }, rules }),
    policyNamed('typo', { use: 'pod-securty' }),
    { apiVersion: 'kyverno.io/v1', kind: 'ClusterPolicy', metadata: { name: 'old' }, spec: { rules: [] } },
  ]);
  const { code, gaps } = await runCronJob(t);
  t.deepEqual([code, gaps.map(({ about }) => about)], [2, ['ClusterPolicy/old', 'Policy/typo', 'secrets']]);
  t.is((await reports())['/tollgate-audit'].summary.error, 3);
});

test.serial("reports that no longer hold are removed, and another tool's are not", async (t) => {
  const metadata = { name: 'scanner', namespace: 'shop' };
  await apply([{ apiVersion: 'wgpolicyk8s.io/v1alpha2', kind: 'PolicyReport', metadata }]);
  await plane.kubectl(['delete', 'policies.tollgate.dev', 'secrets', 'typo']);
  await plane.kubectl(['delete', 'clusterpolicies', 'old']);
  await plane.kubectl(['delete', 'pods', '--all', '-n=shop', '--force']);
  await eventually(async () => (await plane.request('GET', '/api/v1/pods')).body.items.length === 0);

  t.is((await runCronJob(t, '-n', 'ci')).code, 0);
  t.truthy((await reports())['shop/tollgate-pods']);
  t.is((await runCronJob(t)).code, 0);
  t.deepEqual(Object.keys(await reports()), [
    'ci/tollgate-deployments.apps',
    'ci/tollgate-pipelineruns.tekton.dev',
    'monitoring/tollgate-daemonsets.apps',
    'shop/scanner',
  ]);
});
