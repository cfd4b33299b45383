import test from 'ava';
import { judgeOf, mistakesIn, objectOf, ours, policyOf } from '../../support/language.js';

const taskRun = (spec, version = 'v1') => objectOf(`tekton.dev/${version}`, 'TaskRun', { spec });
const pipelineRun = (spec) => objectOf('tekton.dev/v1', 'PipelineRun', { spec });
const workflow = (spec) => objectOf('argoproj.io/v1alpha1', 'Workflow', { spec });
const withSteps = (steps, rest, version) => taskRun({ taskSpec: { steps, ...rest } }, version);
const podRule = (rule) => judgeOf(policyOf({ match: { kinds: ['Pod'] }, rules: [{ name: 'r', ...rule }] }));
const image = (name) => ({ image: name });
const [A, B] = [{ key: 'a' }, { key: 'b' }];

const images = await podRule({ forEach: 'containers', validate: "item.image == ''", message: '{{ item.image }}' });
const placing = await podRule({
  mutate: { default: { spec: { nodeSelector: { pool: 'x' } } }, append: { spec: { tolerations: [B] } } },
});

test("rules see Tekton's steps and sidecars, and point at them", async (t) => {
  const run = withSteps([image('a'), { name: 'templated' }], { stepTemplate: image('b'), sidecars: [image('c')] });
  const { violations } = await images.validate(run);
  t.deepEqual(
    violations.map(({ message, path }) => `${message} ${path.join('.')}`),
    ['a spec.taskSpec.steps.0.image', 'b spec.taskSpec.steps.1', 'c spec.taskSpec.sidecars.0.image'],
  );
  const task = (name) => [{ taskSpec: { steps: [image(name)] } }];
  t.deepEqual(await images.messages(pipelineRun({ pipelineSpec: { tasks: task('a'), finally: task('b') } })), [
    'a',
    'b',
  ]);
});

test("rules see every kind of Argo's containers", async (t) => {
  const templates = [
    { container: image('b'), initContainers: [image('a')], sidecars: [image('c')] },
    { script: { source: 'true' } },
    { containerSet: { containers: [image('e')] } },
    { steps: [[{ inline: { container: image('f') } }]] },
    { dag: { tasks: [{ inline: { script: image('g') } }] } },
  ];
  t.deepEqual(await images.messages(workflow({ templateDefaults: { script: image('d') }, templates })), [...'abcdefg']);
});

test('a container whose image is not known yet is left to its Pod', async (t) => {
  const steps = [{ ref: { name: 'action' } }, image('$(params.image)'), image('a:$(params.tag)'), null];
  t.deepEqual(await images.messages(withSteps(steps)), ['a:$(params.tag)']);
  t.deepEqual(await images.messages(workflow({ templates: [{ container: image('{{inputs.parameters.i}}') }] })), []);
});

test('a step reads as a container: in pod.spec, with a name, its resources and its defaults', async (t) => {
  const { messages } = await podRule({
    validate: 'false',
    message: '{{ toJson(pod.spec.containers.map(c, [c.name, c.resources, c.securityContext])) }}',
  });
  const stepTemplate = { computeResources: { limits: { cpu: '1' } }, securityContext: { runAsUser: 1, runAsGroup: 1 } };
  t.deepEqual(await messages(withSteps([{ image: 'a', securityContext: { runAsUser: 2 } }], { stepTemplate })), [
    '[["unnamed",{"limits":{"cpu":"1"}},{"runAsGroup":1,"runAsUser":2}]]',
  ]);
  t.deepEqual(await messages(taskRun({ taskRef: { name: 't' } })), ['[]']);
});

test('a mutation of the item lands in the step, in the fields that a step has', async (t) => {
  const { mutated } = await podRule({
    forEach: 'containers',
    mutate: {
      target: 'item',
      default: { resources: { limits: { cpu: '1' } }, securityContext: { runAsUser: 5, runAsGroup: 5 }, tty: true },
    },
  });
  const rest = { stepTemplate: { securityContext: { runAsUser: 1 } } };
  const [resources, securityContext] = [{ limits: { cpu: '1' } }, { runAsGroup: 5 }];
  const own = { image: 'b', computeResources: { limits: { cpu: '2' } } };
  t.deepEqual(
    await mutated(withSteps([image('a'), own], rest)),
    withSteps(
      [
        { image: 'a', computeResources: resources, securityContext },
        { ...own, securityContext },
      ],
      rest,
    ),
  );
  t.deepEqual(
    await mutated(withSteps([image('a')], rest, 'v1beta1')),
    withSteps([{ image: 'a', resources, securityContext }], rest, 'v1beta1'),
  );
});

test("a mutation reaches Argo's containers, and can remove one", async (t) => {
  const flow = (container, sidecars) => workflow({ templates: [{ dag: {} }, { container, sidecars }] });
  const pulling = await podRule({
    forEach: 'containers',
    mutate: { target: 'item', set: { imagePullPolicy: 'Never' } },
  });
  const pulled = (name) => ({ image: name, imagePullPolicy: 'Never' });
  t.deepEqual(await pulling.mutated(flow(image('a'), [image('b')])), flow(pulled('a'), [pulled('b')]));
  const removing = await podRule({
    forEach: 'containers',
    when: "item.image == 'b'",
    mutate: { target: 'item', remove: '$' },
  });
  t.deepEqual(await removing.mutated(flow(image('a'), [image('b'), image('c')])), flow(image('a'), [image('c')]));
});

test('a field that Tekton would refuse is not written', async (t) => {
  const { mutated } = await podRule({
    mutate: { append: { spec: { containers: [{ name: 'proxy', image: 'proxy' }], tolerations: [A] } } },
  });
  t.deepEqual(await mutated(taskRun({})), taskRun({ podTemplate: { tolerations: [A] } }));
});

test('a task goes on inheriting what it did not set', async (t) => {
  const run = (podTemplate, ...tasks) =>
    pipelineRun({ taskRunTemplate: { podTemplate }, taskRunSpecs: tasks.map((podTemplate) => ({ podTemplate })) });
  t.deepEqual(
    await placing.mutated(
      run({ nodeSelector: { disk: 'ssd' }, tolerations: [A] }, { schedulerName: 's' }, { nodeSelector: { own: '1' } }),
    ),
    run(
      { nodeSelector: { disk: 'ssd', pool: 'x' }, tolerations: [A, B] },
      { schedulerName: 's' },
      { nodeSelector: { own: '1', pool: 'x' } },
    ),
  );
});

test('a change to one template alone keeps what it inherited', async (t) => {
  const { mutated } = await podRule({
    when: "'build' in labels && 'team' in labels",
    mutate: {
      default: { metadata: { labels: { team: 'other', seen: 'yes' } }, spec: { nodeSelector: { pool: 'x' } } },
      append: { spec: { tolerations: [B] } },
    },
  });
  const flow = (template) =>
    workflow({
      podMetadata: { labels: { team: 'a' } },
      nodeSelector: { disk: 'ssd' },
      templateDefaults: { tolerations: [A] },
      templates: [{ container: image('a') }, { container: image('b'), ...template }],
    });
  t.deepEqual(
    await mutated(flow({ metadata: { labels: { build: '1' } }, tolerations: [] })),
    flow({
      metadata: { labels: { build: '1', seen: 'yes' } },
      nodeSelector: { disk: 'ssd', pool: 'x' },
      tolerations: [A, B],
    }),
  );
});

test('what several templates inherit is reported once', async (t) => {
  const { validate } = await podRule({ forEach: 'pod.spec.tolerations', validate: 'false' });
  const { violations } = await validate(workflow({ tolerations: [A], templates: [{ script: {} }, { container: {} }] }));
  t.deepEqual(
    violations.map(({ path }) => path),
    [['spec', 'tolerations', 0]],
  );
});

test('an edit of a step is not idle, and stopping a run is', async (t) => {
  const { validate } = await podRule({ forEach: 'pod.spec.tolerations', validate: 'false' });
  const allows = async (oldObject, object) => (await validate(object, { oldObject })).allowed;
  const podTemplate = { tolerations: [A] };
  const run = (step, rest) => taskRun({ podTemplate, taskSpec: { steps: [step] }, ...rest });
  t.false(await allows(run(image('a')), run(image('b'))));
  t.false(await allows(run({ ref: { name: 'a' } }), run({ ref: { name: 'b' } })));
  t.true(await allows(run(image('a')), run(image('a'), { status: 'TaskRunCancelled' })));
  const pipeline = (name) =>
    pipelineRun({ taskRunSpecs: [{ podTemplate }], pipelineSpec: { tasks: [{ taskSpec: { steps: [image(name)] } }] } });
  t.false(await allows(pipeline('a'), pipeline('b')));
  const flow = (rest) => workflow({ ...podTemplate, templates: [{ container: image('a') }], ...rest });
  t.true(await allows(flow(), flow({ shutdown: 'Terminate', suspend: true })));
  t.false(await allows(flow(), flow({ entrypoint: 'other' })));
});

test('an idle UPDATE leaves the steps alone', async (t) => {
  const { mutated } = await podRule({ forEach: 'containers', mutate: { target: 'item', set: { workingDir: '/w' } } });
  const run = withSteps([image('a')]);
  t.deepEqual(await mutated(run, { oldObject: run }), run);
});

test("a Workload of one's own can have further containers and inherit", async (t) => {
  const pods = [
    { spec: '$.spec.stages[*].pod', containers: ['$.spec.stages[*].jobs[*]'], inherits: '$.spec.common' },
    { spec: '$.spec.common' },
  ];
  const rules = [
    { name: 'r', forEach: 'containers', validate: 'false', message: '{{ item.image + pod.spec.hostname }}' },
  ];
  const { messages } = await judgeOf(policyOf({ rules }) + ours('Workload', 'w', { group: 'x.io', kind: 'Run', pods }));
  const stages = [
    { pod: { containers: [image('a')] }, jobs: [image('b')] },
    { pod: { hostname: '2' }, jobs: [image('c')] },
  ];
  const run = objectOf('x.io/v1', 'Run', { spec: { common: { hostname: '1' }, stages } });
  t.deepEqual(await messages(run), ['a1', 'b1', 'c2']);
});

test('wrong containers, parents and fields are refused', async (t) => {
  const says = async (site) =>
    (
      await mistakesIn(ours('Workload', 'w', { group: 'x.io', kind: 'Run', pods: [{ spec: '$.a[*].pod', ...site }] }))
    ).join();
  t.regex(await says({ containers: ['$.b[*]'] }), /lacks a `\[\*\]` that `spec` has/);
  t.regex(await says({ containers: [{ path: '$.a[*].c', inherits: '$.b[*]' }] }), /that `path` does not/);
  t.regex(await says({ inherits: '$.b' }), /no place of a Run has this `spec`/);
  t.regex(await says({ fields: ['toleration'] }), /did you mean `tolerations`/);
});

test('the built-ins take unnamed containers and null fields', async (t) => {
  const pools = [{ name: 'p', taint: { key: 'a' }, nodeSelector: { pool: 'p' } }];
  const { mutated, validate } = await judgeOf(
    policyOf({ use: 'toleration-rbac' }, 'a') +
      policyOf({ use: 'build-isolation', params: { pools } }, 'b') +
      policyOf({ use: 'pod-security', params: { level: 'baseline' } }, 'c'),
  );
  const empty = { nodeName: null, runtimeClassName: null, nodeSelector: null, affinity: null, securityContext: null };
  const podTemplate = { ...empty, tolerations: [{ key: null, operator: 'Exists', value: null, effect: null }] };
  const computeResources = { requests: null, limits: { 'example.com/gpu': 1 } };
  const steps = [{ image: 'a', computeResources, securityContext: { privileged: true } }];
  const { violations } = await validate(await mutated(taskRun({ podTemplate, taskSpec: { steps } })));
  t.deepEqual(
    violations.map(({ rule, cause }) => `${rule} ${cause}`),
    ['tolerations failed', 'extended-resources failed', 'privileged failed'],
  );
  t.regex(violations[2].message, /container unnamed/);
});
