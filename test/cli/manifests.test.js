import test from 'ava';
import { applyPatch } from '#src/kubernetes/patch.js';
import { folderWith, policy } from '../support/cli.js';
import { configMap, deployment, lastLine, pod, podsOnly, podSpec } from '../support/manifests.js';
import { policyOn, runOn, stream, tollgate, trustedImages } from '../support/manifests.js';

async function judged(t, input, args = []) {
  const { code, stdout, stderr } = await runOn(t, 'test', input, ['-o', 'json', ...args]);
  return { code, stderr, ...JSON.parse(stdout) };
}

const WEB = `# The shop's front end
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  template:
    spec:
      containers:
        - name: web
          image: registry.example.com/web:1
        - name: cache
          image: redis:7
`;

test('the JSON report has one result an object, in order, and points at the offending line', async (t) => {
  const manifests = `${WEB}---\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n`;
  const { code, results, summary } = await judged(t, { policies: trustedImages(), manifests });
  const { file } = results[0];
  const path = '$.spec.template.spec.containers[1].image';
  const violations = [
    { policy: 'trusted-images', rule: 'registry', action: 'Deny', message: 'redis:7 is not trusted', path, line: 14 },
  ];
  t.is(code, 1);
  t.true(file.endsWith('manifests.yaml'));
  t.deepEqual(results, [
    { file, line: 2, kind: 'Deployment', namespace: 'shop', name: 'web', allowed: false, violations, patch: [] },
    { file, line: 16, kind: 'Namespace', namespace: '', name: 'shop', allowed: true, violations: [], patch: [] },
  ]);
  t.like(summary, { objects: 2, allowed: 0, denied: 1, notMatched: 1, errors: 0 });
});

test('the text report tells the four outcomes apart (kyverno/kyverno#11519)', async (t) => {
  const policies = [trustedImages(), policyOn('Service', 'broken', { validate: 'object.spec.clusterIP != ""' })];
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: {} };
  const manifests = WEB + '---\n' + stream([pod(), configMap(), service]);
  const { code, stdout } = await runOn(t, 'test', { policies, manifests });
  t.is(code, 1);
  t.regex(
    stdout,
    /^DENIED Deployment shop\/web .*\n.*manifests.yaml:14: deny trusted-images\/registry: redis:7 is not/,
  );
  t.regex(stdout, /ERROR Service default\/web .*\n.* error broken\/rule: .*clusterIP/);
  t.is(lastLine(stdout), '4 objects: 1 allowed, 1 denied, 1 not matched, 1 denied by an error');
});

test('a warning is shown, and does not fail the run', async (t) => {
  const { code, stdout } = await runOn(t, 'test', { policies: trustedImages({ action: 'Warn' }), manifests: WEB });
  t.is(code, 0);
  t.regex(stdout, /warn trusted-images\/registry/);
  t.is(lastLine(stdout), '1 object: 1 allowed, 0 denied; 1 warning');
});

test("objects are judged with the API server's defaults (kyverno/kyverno#5476)", async (t) => {
  const rule = { forEach: 'containers', validate: 'item.imagePullPolicy == "Always"' };
  const manifests = [pod(podSpec('web:latest')), pod(podSpec('web:1'))];
  const { results } = await judged(t, { policies: policyOn('Pod', 'pull', rule), manifests });
  t.deepEqual(
    results.map(({ allowed }) => allowed),
    [true, false],
  );
});

test("a workload is denied for its pods, at the template's line", async (t) => {
  const policies = podsOnly('object.spec.containers.all(c, c.image != "redis:7")');
  const { code, results } = await judged(t, { policies, manifests: WEB });
  t.is(code, 1);
  t.like(results[0].violations, [
    { message: 'in its pods: no', path: '$.spec.template.spec.containers[1].image', line: 14 },
  ]);
});

const template = { spec: podSpec() };
for (const [apiVersion, kind, spec, controller, trait] of [
  ['apps/v1', 'Deployment', { template }, 'replicaset', '"pod-template-hash" in object.metadata.labels'],
  ['apps/v1', 'ReplicaSet', { template }, 'replicaset', 'object.metadata.name.startsWith("w-")'],
  ['apps/v1', 'DaemonSet', { template }, 'daemon-set', 'size(object.spec.tolerations) == 6'],
  ['apps/v1', 'StatefulSet', { template }, 'statefulset', 'object.spec.hostname == "w-0"'],
  ['batch/v1', 'Job', { template }, 'job', 'object.metadata.labels["job-name"] == "w"'],
  [
    'batch/v1',
    'CronJob',
    { jobTemplate: { spec: { template } } },
    'job',
    'object.metadata.ownerReferences[0].kind == "Job"',
  ],
  ['v1', 'ReplicationController', { template }, 'replication', 'object.spec.serviceAccountName == "default"'],
]) {
  test(`the pods of a ${kind} are made by its controller`, async (t) => {
    const isController = `request.userInfo.username == "system:serviceaccount:kube-system:${controller}-controller"`;
    const manifests = { apiVersion, kind, metadata: { name: 'w' }, spec };
    const { summary } = await judged(t, { policies: podsOnly(`${isController} && ${trait}`), manifests });
    t.like(summary, { allowed: 1, notMatched: 0 });
  });
}

test("the patch applies to the user's object and holds no default", async (t) => {
  const toleration = { key: 'builds', operator: 'Exists' };
  const mutate = {
    append: { spec: { tolerations: [toleration] } },
    set: { spec: { securityContext: { runAsUser: 7 } } },
  };
  const { results } = await judged(t, {
    policies: policyOn('Pod', 'place', { mutate }),
    manifests: [pod(), deployment()],
  });
  const spec = { ...podSpec(), tolerations: [toleration], securityContext: { runAsUser: 7 } };
  t.deepEqual(applyPatch(pod(), results[0].patch), pod(spec));
  t.deepEqual(applyPatch(deployment(), results[1].patch), deployment(spec));
});

test('a violation keeps its line when a policy puts a container in front', async (t) => {
  const value = { name: 'proxy', image: 'registry.example.com/proxy:1' };
  const mutate = { patch: [{ op: 'add', path: '/spec/containers/0', value }] };
  const inject = policyOn('Pod', 'inject', { when: 'containers[0].name != "proxy"', mutate });
  const { results } = await judged(t, { policies: [inject, trustedImages()], manifests: WEB });
  t.like(results[0].violations, [{ path: '$.spec.template.spec.containers[1].image', line: 14 }]);
});

test('--as, --as-group and -n set the request', async (t) => {
  const message = '{{ request.userInfo.username }} {{ request.userInfo.groups.join(",") }} {{ request.namespace }}';
  const input = { policies: policyOn('Pod', 'who', { validate: 'false', message }), manifests: pod() };
  const said = async (...args) => (await judged(t, input, args)).results[0].violations[0].message;
  t.is(await said(), 'tollgate:unprivileged system:authenticated default');
  t.is(
    await said('--as', 'alice', '--as-group', 'a', '--as-group', 'b', '-n', 'ci'),
    'alice a,b,system:authenticated ci',
  );
});

test("an object's own namespace wins over -n, with a warning", async (t) => {
  const { results, stderr } = await judged(t, { policies: trustedImages(), manifests: WEB }, ['-n', 'ci']);
  t.is(results[0].namespace, 'shop');
  t.regex(stderr, /manifests.yaml:6:\d+: warning: .*kubectl -n ci/);
});

test('a field that the server would drop or refuse draws a warning', async (t) => {
  const manifests = `${WEB}      HostNetwork: true\n      hostPID: "yes"\n`;
  const { stderr } = await judged(t, { policies: trustedImages(), manifests });
  t.regex(stderr, /:15:7: warning: `spec.template.spec.HostNetwork` is not a field/);
  t.regex(stderr, /:16:7: warning: `spec.template.spec.hostPID` must be true or false/);
});

test('so does a kind that Kubernetes lacks, or an object without a name', async (t) => {
  const warnings = async (manifests) => (await judged(t, { policies: trustedImages(), manifests })).stderr;
  t.regex(
    await warnings({ ...deployment(), kind: 'deployment' }),
    /has no `deployment`.*\n.*did you mean `Deployment`/,
  );
  t.regex(await warnings({ ...deployment(), apiVersion: 'extensions/v1beta1' }), /did you mean `apiVersion: apps\/v1`/);
  t.regex(await warnings({ ...pod(), metadata: {} }), /has no name/);
  t.is(await warnings({ ...deployment(), apiVersion: 'example.com/v1' }), '');
});

test('a change cannot authorise itself, but its other objects can be looked up', async (t) => {
  const grant = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name: 'all' },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'User', name: 'alice' }],
  };
  const exception = tollgate('Exception', 'mine', { policy: 'may', match: { namespaces: ['ci'] } });
  const policies = [
    policyOn('Pod', 'may', { validate: 'authorizer.group("").resource("nodes").check("delete").allowed()' }),
    policyOn('Pod', 'sees', { validate: 'lookup("v1", "ConfigMap", "ci", "settings").hasValue()' }),
  ];
  const broken = async (input) =>
    (await judged(t, { policies, ...input }, ['--as', 'alice', '-n', 'ci'])).results[0].violations.map((v) => v.policy);
  t.deepEqual(await broken({ manifests: [pod(), configMap(), grant, exception] }), ['may']);
  t.deepEqual(await broken({ manifests: [pod()], context: grant }), ['sees']);
});

test('in a folder, other files are counted, a broken one is an error, and the rest are judged', async (t) => {
  const at = folderWith(t, {
    'policy.json': trustedImages(),
    'in/a-broken.yaml': 'apiVersion: v1\nkind: Pod\nmetadata: [\n',
    'in/values.yaml': 'replicas: 3\n',
    'in/web.yaml': WEB,
  });
  const { code, stdout, stderr } = await policy(['test', '-p', at('policy.json'), at('in')]);
  t.is(code, 2);
  t.regex(stderr, /a-broken.yaml:\d+:\d+: error/);
  t.is(lastLine(stdout), '1 object: 0 allowed, 1 denied; 1 file skipped, 1 error in the input');
});

test('policies in a List are loaded, and none at all is exit 2 (kyverno/kyverno#13348)', async (t) => {
  const list = (...items) => ({ apiVersion: 'v1', kind: 'List', items });
  t.is((await runOn(t, 'test', { policies: list(trustedImages()), manifests: list(pod(podSpec('redis'))) })).code, 1);
  const { code, stdout, stderr } = await runOn(t, 'test', { policies: list(), manifests: WEB });
  t.deepEqual([code, stdout], [2, '']);
  t.regex(stderr, /no polic/);
});

test('documents with only comments are skipped, and no manifest is exit 2 (kyverno/kyverno#16416)', async (t) => {
  const comments = '---\n# Source: shop/templates/off.yaml\n---\n';
  t.like((await judged(t, { policies: trustedImages(), manifests: comments + WEB })).summary, {
    objects: 1,
    denied: 1,
  });
  const { code, stderr } = await runOn(t, 'test', { policies: trustedImages(), manifests: comments });
  t.is(code, 2);
  t.regex(stderr, /found no manifest/);
});

test('with a broken context nothing is judged', async (t) => {
  const { code, stdout, stderr } = await runOn(t, 'test', {
    policies: trustedImages(),
    manifests: pod(),
    context: '{',
  });
  t.deepEqual([code, stdout], [2, '']);
  t.regex(stderr, /context.yaml:1/);
});

test('0666 is octal (cdk8s-team/cdk8s#348)', async (t) => {
  const manifests = `apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  volumes: [{name: v, secret: {defaultMode: 0666}}]\n`;
  const policies = policyOn('Pod', 'mode', { validate: 'object.spec.volumes[0].secret.defaultMode == 438' });
  t.like((await judged(t, { policies, manifests })).summary, { allowed: 1 });
});

test('an expired Exception holds no longer (kyverno/kyverno#17473)', async (t) => {
  const lift = { policy: 'trusted-images', match: { namespaces: ['shop'] }, expires: '2021-06-30' };
  const input = { policies: [trustedImages(), tollgate('Exception', 'redis', lift)], manifests: WEB };
  t.is((await judged(t, input, ['--now', '2021-06-29'])).code, 0);
  t.is((await judged(t, input)).code, 1);
  t.is((await runOn(t, 'test', input, ['--now', '2021-02-30'])).code, 2);
});

test('a pod with only generateName is judged and named (kyverno/kyverno#4101)', async (t) => {
  const manifests = { ...pod(podSpec('redis')), metadata: { generateName: 'job-' } };
  t.regex((await runOn(t, 'test', { policies: trustedImages(), manifests })).stdout, /^DENIED Pod default\/job-\*/);
});

test('--explain says why policies matched, what they asked, and who changed what', async (t) => {
  const policies = [
    policyOn('Pod', 'elsewhere', { validate: 'true' }, { match: { kinds: ['Pod'], namespaces: ['ci'] } }),
    policyOn('Pod', 'label', { mutate: { set: { spec: { hostname: 'a' } } } }),
    policyOn('Pod', 'may', { validate: 'authorizer.group("apps").resource("deployments").check("get").allowed()' }),
    policyOn('Pod', 'sees', { validate: 'lookup("v1", "ConfigMap", "ci", "settings").hasValue()' }),
  ];
  const { stdout } = await runOn(t, 'test', { policies, manifests: pod() }, ['--explain', '--as', 'alice']);
  t.regex(stdout, /mutating the Pod:\n +label matched\n(.*\n)* +rule rule: add \/spec\/hostname\n/);
  t.regex(stdout, /elsewhere did not match\n.*namespace.*ci/);
  t.regex(stdout, /may matched\n(.*\n)? +asked whether alice may get deployments.apps: no\n/);
  t.regex(stdout, /asked for ConfigMap settings in ci: not found/);
});

test('the digest key comes from the environment or from a file', async (t) => {
  const at = folderWith(t, { key: 'sesame\n', empty: '' });
  const message = '{{ keyedDigest("a").orValue("none") }}';
  const input = { policies: policyOn('Pod', 'digest', { validate: 'false', message }), manifests: pod() };
  const run = (env) => runOn(t, 'test', input, [], { env });
  const digest = async (env) => /digest\/rule: (\w+)/.exec((await run(env)).stdout)[1];
  t.is(await digest({}), 'none');
  t.regex(await digest({ TOLLGATE_DIGEST_KEY: 'sesame' }), /^[0-9a-f]{64}$/);
  t.is(await digest({ TOLLGATE_DIGEST_KEY_FILE: at('key') }), await digest({ TOLLGATE_DIGEST_KEY: 'sesame' }));
  t.is((await run({ TOLLGATE_DIGEST_KEY_FILE: at('empty') })).code, 2);
  t.is((await run({ TOLLGATE_DIGEST_KEY_FILE: at('absent') })).code, 2);
});
