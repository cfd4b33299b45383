import test from 'ava';
import { judgeOf, objectOf, pod, podSpec, policyOf, service, workload } from '../../support/language.js';

const spec = podSpec({
  initContainers: [{ name: 'setup', image: 'busybox' }],
  ephemeralContainers: [{ name: 'debug', image: 'registry.example.com/tools' }],
  nodeSelector: { disk: 'fast' },
  volumes: [{ name: 'data' }],
});

/** What `item` is, each time that a rule runs. */
async function itemsOf(forEach, object, rule = {}) {
  const rules = [{ name: 'r', forEach, validate: 'false', message: '{{ item }}', ...rule }];
  return (await judgeOf(policyOf({ match: { kinds: ['Pod'] }, rules }))).messages(object);
}

test('every offending container is reported, each at its own field', async (t) => {
  const judge = await judgeOf(
    policyOf(`
  match: { kinds: [Pod] }
  params: { registries: [registry.example.com/] }
  rules:
    - name: registry
      forEach: containers
      validate: params.registries.exists(r, item.image.startsWith(r))
      message: "container {{ item.name }} pulls {{ item.image }}"`),
  );
  const { violations } = await judge.validate(workload('Deployment', { spec }));
  t.deepEqual(
    violations.map(({ message, path }) => [message, path.join('.')]),
    [
      ['container setup pulls busybox', 'spec.template.spec.initContainers.0.image'],
      ['container app pulls busybox', 'spec.template.spec.containers.0.image'],
    ],
  );
});

test('forEach takes a JSONPath into the pod, a list, a map or an optional', async (t) => {
  const job = workload('CronJob', { spec });
  t.deepEqual(await itemsOf('$.spec.volumes[*].name', job), ['data']);
  t.deepEqual(await itemsOf('containers.map(c, c.name)', job), ['setup', 'app', 'debug']);
  t.deepEqual(await itemsOf('pod.spec.nodeSelector', job), ['disk']);
  t.deepEqual(await itemsOf('pod.spec.?nodeSelector', job), ['disk']);
});

test('what a pod lacks has no items', async (t) => {
  for (const forEach of ['$.spec.volumes[*]', 'pod.spec.volumes', 'pod.spec.?volumes', 'annotations']) {
    t.deepEqual(await itemsOf(forEach, pod()), [], forEach);
  }
  t.deepEqual(await itemsOf('pod.spec.volumes', pod(podSpec({ volumes: null }))), []);
});

test('`when` guards forEach, and chooses among items through variables', async (t) => {
  t.deepEqual(await itemsOf('object.absent', pod(), { when: 'has(object.absent)' }), []);
  const rule = { variables: { short: 'size(item) < 4' }, when: ['true', 'variables.short'] };
  t.deepEqual(await itemsOf('containers.map(c, c.name)', pod(spec), rule), ['app']);
});

test('`at` points a violation, and a rule without a message quotes its condition', async (t) => {
  const rules = [{ name: 'r', validate: 'size(containers)\n  > 9', at: 'pod.spec.nodeSelector.disk' }];
  const [violation] = (await (await judgeOf(policyOf({ rules }))).validate(pod(spec))).violations;
  t.like(violation, { message: 'failed: size(containers) > 9', path: ['spec', 'nodeSelector', 'disk'] });
});

test('`subject` is the pod or the object, whichever the request holds', async (t) => {
  const rules = [{ name: 'r', validate: 'false', message: '{{ subject.spec.keys() }} {{ labels.of }}' }];
  const judge = await judgeOf(policyOf({ match: { kinds: ['Pod', 'Service', 'Job'] }, rules }));
  const job = workload('Job', { metadata: { labels: { of: 'pod' } }, spec: podSpec() }, { labels: { of: 'job' } });
  t.regex((await judge.messages(job)).join('|'), /^\W*containers\W* pod$/);
  t.regex((await judge.messages(service({ labels: { of: 'service' } }))).join('|'), /^\W*ports\W* service$/);
});

test('oldPod is the same pod before an update', async (t) => {
  const rules = [{ name: 'r', validate: 'false', message: "{{ oldPod == null ? 'new' : oldPod.serviceAccountName }}" }];
  const judge = await judgeOf(policyOf({ rules }));
  const oldObject = workload('Deployment', { spec: podSpec({ serviceAccountName: 'before' }) });
  t.deepEqual(await judge.messages(workload('Deployment'), { oldObject }), ['before']);
  t.deepEqual(await judge.messages(oldObject), ['new']);
});

test('variables and functions may be written in any order, and capture no local name', async (t) => {
  const judge = await judgeOf(
    policyOf(`
  variables: { a: variables.b + 1, b: twice(params.count) }
  functions:
    'minus(x, y)': x - y
    twice(x): 'minus(x, minus(0, x))'
    kind(): object.kind + request.name
  params: { count: 4 }
  rules:
    - name: r
      validate: 'false'
      message: "{{ variables.a }} {{ [1].map(x, [5].map(y, minus(y, x)))[0][0] }} {{ [1].map(object, [2].map(request, kind()))[0][0] }}"`),
  );
  t.deepEqual(await judge.messages(service()), ['9 4 Servicex']);
});

test('a template ends only at its own braces', async (t) => {
  const message = `{{ {'a': {'b': '}}'}}.a.b }} {{ '{{' }} }} {{ "it's" }}`;
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', validate: 'false', message }] }));
  t.deepEqual(await judge.messages(service()), ["}} {{ }} it's"]);
});

test('parameters get the defaults of their schema, and a path among them is compiled', async (t) => {
  const paramsSchema = { type: 'object', properties: { path: { type: 'string', default: '$.spec.ports[*].port' } } };
  const rules = [{ name: 'r', forEach: 'jsonPath(object, params.path)', validate: 'false', message: '{{ item }}' }];
  t.deepEqual(await (await judgeOf(policyOf({ paramsSchema, rules }))).messages(service()), ['80']);
});

test('the softer of the two actions holds', async (t) => {
  const rules = [undefined, 'Deny', 'Warn', 'Audit'].map((action, i) => ({ name: `r${i}`, action, validate: 'false' }));
  const actionsUnder = async (action) =>
    (await (await judgeOf(policyOf({ action, rules }))).validate(service())).violations.map((found) => found.action);
  t.deepEqual(await actionsUnder('Deny'), ['Deny', 'Deny', 'Warn', 'Audit']);
  t.deepEqual(await actionsUnder('Warn'), ['Warn', 'Warn', 'Warn', 'Audit']);
  t.deepEqual(await actionsUnder('Audit'), ['Audit', 'Audit', 'Audit', 'Audit']);
});

test('an error denies, unless the policy says to ignore it', async (t) => {
  const allowedUnder = async (failurePolicy) => {
    const judge = await judgeOf(policyOf({ failurePolicy, rules: [{ name: 'r', validate: 'object.absent' }] }));
    return (await judge.validate(service())).allowed;
  };
  t.false(await allowedUnder(undefined));
  t.true(await allowedUnder('Ignore'));
});

test('requestedBy knows a name or a group, and nobody in an audit', async (t) => {
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', validate: "requestedBy(['ann', 'ops:*'])" }] }));
  const allowed = async (options) => (await judge.validate(service(), options)).allowed;
  t.true(await allowed({ user: 'ann' }));
  t.true(await allowed({ groups: ['ops:night'] }));
  t.false(await allowed({ user: 'bob' }));
  t.false(await allowed({ user: 'ann', authorless: true }));
});

test('an access check asks the same question whether it is written whole or in steps', async (t) => {
  const steps = ".group('g').resource('r').subresource('s').namespace('ns').name('n')";
  const questionsOf = async (validate) => {
    const questions = [];
    const facts = { answer: (question) => (questions.push(question), { allowed: true }) };
    const judge = await judgeOf(policyOf({ rules: [{ name: 'r', validate }] }));
    t.true((await judge.validate(service(), { facts })).allowed);
    return JSON.parse(JSON.stringify(questions));
  };
  for (const start of ['authorizer', "authorizerOf({'username': 'ann'})"]) {
    const whole = await questionsOf(`${start}${steps}.check('get').allowed()`);
    t.is(whole.length, 1);
    t.deepEqual(whole, await questionsOf(`cel.bind(check, ${start}${steps}, check.check('get').allowed())`));
  }
});

test('oldLabels and oldAnnotations are those of the subject, and are empty on CREATE', async (t) => {
  const rules = [{ name: 'r', validate: 'false', message: '{{ toJson([oldLabels, oldAnnotations]) }}' }];
  const template = { metadata: { labels: { of: 'pod' } }, spec: podSpec() };
  const oldObject = workload('Deployment', template, { annotations: { of: 'object' } });
  const seen = async (kind, options) =>
    (await judgeOf(policyOf({ match: { kinds: [kind] }, rules }))).messages(workload('Deployment'), options);
  t.deepEqual(await seen('Pod', { oldObject }), ['[{"of":"pod"},{}]']);
  t.deepEqual(await seen('Deployment', { oldObject }), ['[{},{"of":"object"}]']);
  t.deepEqual([...(await seen('Pod')), ...(await seen('Deployment'))], ['[{},{}]', '[{},{}]']);
});

test('the keys of an untyped map are not taken for list indexes', async (t) => {
  const message = "{{ object.data.keys().filter(key, object.data[key] == '').join(', ') }}";
  const judge = await judgeOf(policyOf({ rules: [{ name: 'r', validate: 'false', message }] }));
  t.deepEqual(await judge.messages(objectOf('v1', 'ConfigMap', { data: { a: '', b: 'x' } })), ['a']);
});

test("variables may be Kubernetes' list, and the object may be read from the request", async (t) => {
  const variables = [
    { name: 'name', expression: 'request.object.metadata.name' },
    { name: 'loud', expression: 'variables.name.upperAscii()' },
  ];
  const rules = [{ name: 'r', validate: 'request.oldObject != null', message: '{{ variables.loud }}' }];
  t.deepEqual(await (await judgeOf(policyOf({ variables, rules }))).messages(pod()), ['X']);
});
