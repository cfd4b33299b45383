import test from 'ava';
import { judgeOf, lower, objectOf, pod, podSpec, policyOf, service, workload } from '../../support/language.js';

const refusing = (match, rule = {}) => policyOf({ match, rules: [{ name: 'no', validate: 'false', ...rule }] });

/** The names of the requests that a policy which refuses everything it matches does refuse. */
async function refused(yaml, requests, context) {
  const judge = await judgeOf(yaml, context);
  const names = [];
  for (const [name, request] of Object.entries(requests)) {
    const { violations } = await judge.validate(...[request].flat());
    const error = violations.find(({ cause }) => cause === 'error');
    if (error) throw new Error(`${name}: ${error.message}`);
    if (violations.length > 0) names.push(name);
  }
  return names;
}

const KINDS = {
  pod: pod(),
  deployment: workload('Deployment'),
  service: service(),
  knative: objectOf('serving.knative.dev/v1', 'Service'),
  pipeline: objectOf('tekton.dev/v1', 'Pipeline'),
};

for (const [kinds, expected] of [
  [undefined, Object.keys(KINDS)],
  [[], Object.keys(KINDS)],
  [['Pod'], ['pod', 'deployment']],
  [['Deployment'], ['deployment']],
  [['Service'], ['service']],
  [['Service.serving.knative.dev'], ['knative']],
  [['Pipeline'], ['pipeline']],
  [
    ['*.tekton.dev', 'Deployment.apps'],
    ['deployment', 'pipeline'],
  ],
]) {
  test(`kinds: ${JSON.stringify(kinds)}`, async (t) => {
    t.deepEqual(await refused(refusing({ kinds }), KINDS), expected);
  });
}

test('a rule that reads the pod means Pod when no kind is given', async (t) => {
  t.deepEqual(await refused(refusing({}, { validate: 'size(containers) == 0' }), KINDS), ['pod', 'deployment']);
});

test("a rule's match narrows the policy's", async (t) => {
  const yaml = refusing({ kinds: ['Pod', 'Service'] }, { match: { kinds: ['Deployment', 'Pipeline'] } });
  t.deepEqual(await refused(yaml, KINDS), ['deployment']);
});

test('kinds may come from parameters', async (t) => {
  const params = { kind: 'Pipeline', group: 'tekton.dev', more: ['Service'] };
  const match = { kinds: ['{{ params.kind }}.{{ params.group }}', '{{ params.more }}'] };
  const yaml = policyOf({ params, match, rules: [{ name: 'no', validate: 'false' }] });
  t.deepEqual(await refused(yaml, KINDS), ['service', 'pipeline']);
});

test('kinds on a built-in narrow its pod rules', async (t) => {
  const spec = podSpec({ tolerations: [{ key: 'k' }] });
  const yaml = policyOf({ use: 'toleration-rbac', match: { kinds: ['Deployment'] } });
  t.deepEqual(await refused(yaml, { pod: pod(spec), deployment: workload('Deployment', { spec }) }), ['deployment']);
});

const changed = pod(podSpec({ hostPID: true }));
const WRITES = {
  create: pod(),
  update: [changed, { oldObject: pod() }],
  delete: [null, { oldObject: pod(), operation: 'DELETE' }],
  status: [changed, { oldObject: pod(), resource: 'pods/status' }],
  debug: [changed, { oldObject: pod(), resource: 'pods/ephemeralcontainers' }],
  resize: [changed, { oldObject: pod(), resource: 'pods/resize' }],
  eviction: [objectOf('policy/v1', 'Eviction'), { resource: 'pods/eviction' }],
  exec: [objectOf('v1', 'PodExecOptions'), { resource: 'pods/exec', operation: 'CONNECT' }],
};

test('pod rules cover debug containers, and not status (defenseunicorns/pepr#381)', async (t) => {
  for (const kinds of [['Pod'], undefined]) {
    t.deepEqual(await refused(refusing({ kinds }), WRITES), ['create', 'update', 'debug', 'resize']);
  }
});

test('a kind that arrives through a subresource matches when it is named', async (t) => {
  t.deepEqual(await refused(refusing({ kinds: ['Eviction', 'PodExecOptions'] }), WRITES), ['eviction', 'exec']);
});

test('DELETE is opt-in, and unread variables do not meet its null object (kyverno/kyverno#4374)', async (t) => {
  const judge = await judgeOf(
    policyOf({
      match: { kinds: ['Pod'], operations: ['DELETE'] },
      variables: { unread: 'object.metadata.name' },
      rules: [{ name: 'keep', validate: "!('keep' in labels)", message: '{{ containers[0].name }} stays' }],
    }),
  );
  const oldObject = pod(podSpec(), { labels: { keep: '' } });
  t.deepEqual(await judge.messages(null, { oldObject, operation: 'DELETE' }), ['app stays']);
  t.deepEqual(await judge.messages(oldObject), []);
});

const PLACES = {
  web: service(),
  team: service({ namespace: 'team-a', labels: { tier: 'low' } }),
  cluster: { apiVersion: 'v1', kind: 'Node', metadata: { name: 'node-1' } },
  namespace: { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'team-b', labels: { stage: 'prod' } } },
};
const CONTEXT = '{apiVersion: v1, kind: Namespace, metadata: {name: web, labels: {stage: prod}}}';

for (const [match, expected] of [
  [{ namespaces: ['web'] }, ['web']],
  [{ namespaces: ['team-*'] }, ['team', 'namespace']],
  [{ namespaces: ['*'] }, ['web', 'team', 'namespace']],
  [{ namespaceSelector: { matchLabels: { stage: 'prod' } } }, ['web', 'namespace']],
  [{ namespaceSelector: { matchExpressions: [{ key: 'stage', operator: 'DoesNotExist' }] } }, ['team']],
  [{ namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'team-a' } } }, ['team']],
  [{ selector: { matchLabels: { tier: 'low' } } }, ['team']],
  [{ names: ['node-*'] }, ['cluster']],
  [{ exclude: { namespaces: ['web'] } }, ['team', 'cluster', 'namespace']],
  [{ exclude: { namespaces: ['team-*'], kinds: ['Service'] } }, ['web', 'cluster', 'namespace']],
  [{ exclude: [{ namespaces: ['team-*'] }, { kinds: ['Service'] }] }, ['cluster']],
  [{ exclude: { namespaces: [] } }, Object.keys(PLACES)],
]) {
  test(`match: ${JSON.stringify(match)}`, async (t) => {
    t.deepEqual(await refused(refusing(match), PLACES, CONTEXT), expected);
  });
}

test('users and groups', async (t) => {
  const requests = {
    ann: [service(), { user: 'ann' }],
    admin: [service(), { user: 'ann', groups: ['ops:admins'] }],
    robot: [service(), { user: 'system:serviceaccount:ci:bot' }],
  };
  t.deepEqual(await refused(refusing({ users: ['system:serviceaccount:ci:*'] }), requests), ['robot']);
  t.deepEqual(await refused(refusing({ users: ['ann'], groups: ['ops:*'] }), requests), ['admin']);
  t.deepEqual(await refused(refusing({ exclude: { groups: ['ops:admins'] } }), requests), ['ann', 'robot']);
});

test("in a pod rule, selector reads the template's labels", async (t) => {
  const labels = { app: 'a' };
  const requests = {
    onTemplate: workload('Deployment', { metadata: { labels }, spec: podSpec() }),
    onObject: workload('Deployment', undefined, { labels }),
  };
  const selector = { matchLabels: labels };
  t.deepEqual(await refused(refusing({ kinds: ['Pod'], selector }), requests), ['onTemplate']);
  t.deepEqual(await refused(refusing({ kinds: ['Pod'], exclude: { selector } }), requests), ['onObject']);
  t.deepEqual(await refused(refusing({ kinds: ['Deployment'], selector }), requests), ['onObject']);
});

test('a pod with only generateName is matched, and has a message (kyverno/kyverno#4101)', async (t) => {
  const message = '{{ object.metadata.name }} [{{ request.name }}]';
  const judge = await judgeOf(refusing({ kinds: ['Pod'], names: ['web-*'] }, { message }));
  const unnamed = { ...pod(), metadata: { generateName: 'web-', namespace: 'web' } };
  t.deepEqual(await judge.messages(unnamed), ['<unknown> []']);
});

test('an explanation says which part of the match was not met', async (t) => {
  const judge = await judgeOf(refusing({ kinds: ['Pod', 'ConfigMap'], namespaces: ['ci', 'team-*'] }));
  const why = async (object) => (await judge.validate(object, { trace: true })).trace.map((event) => event.why);
  t.true((await why(pod())).includes('the namespace is not one of ci, team-*'));
  t.true((await why(service())).includes('the kind is not Pod or a workload'));
});

test('rules that match alike share a group, whose reach is as narrow as the match', async (t) => {
  const rules = [
    { name: 'a', validate: 'true' },
    { name: 'b', mutate: { set: { spec: {} } } },
    { name: 'c', validate: 'true' },
    { name: 'd', validate: 'true', match: { operations: ['UPDATE'] } },
  ];
  const { ruleSet } = await lower(policyOf({ match: { kinds: ['Service'], namespaces: ['web'] }, rules }));
  t.deepEqual(
    ruleSet.groups.map((group) => group.rules.map(({ name }) => name)),
    [['a', 'c'], ['b'], ['d']],
  );
  t.like(ruleSet.groups[2].reach, {
    operations: ['UPDATE'],
    kinds: [{ group: '', kind: 'Service' }],
    namespaces: ['web'],
  });
});

test('a workload named beside Pod is still the subject of a built-in for any object', async (t) => {
  const edited = (object) => [
    { ...object, metadata: { ...object.metadata, finalizers: ['a/b'] } },
    { oldObject: object },
  ];
  const requests = { pod: edited(pod()), deployment: edited(workload('Deployment')), job: edited(workload('Job')) };
  for (const kinds of [
    ['Pod', 'Deployment'],
    ['Deployment', 'Pod'],
  ]) {
    t.deepEqual(await refused(policyOf({ use: 'metadata-edits', match: { kinds } }), requests), ['pod', 'deployment']);
  }
});
