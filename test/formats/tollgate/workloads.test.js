import test from 'ava';
import { podsOf } from '#src/kubernetes/workloads.js';
import { judgeOf, lower, objectOf, ours, pod, podSpec, policyOf, workload } from '../../support/language.js';

const POLICIES =
  policyOf({
    rules: [
      {
        name: 'r',
        validate: 'false',
        at: 'pod.spec.hostname',
        message: "{{ pod.spec.?hostname.orValue('-') }} {{ labels[?'of'].orValue('-') }} {{ pod.serviceAccountName }}",
      },
    ],
  }) +
  ours('Workload', 'runs', {
    group: 'ci.example.com',
    kind: 'Run',
    pods: [
      { spec: '$.spec.stages[*].steps[*].pod', metadata: '$.spec.stages[*].meta', serviceAccount: '$.spec.runAs' },
      { spec: '$.spec.roles.*.template.spec' },
    ],
  }) +
  ours('Workload', 'more', { group: 'tekton.dev', kind: 'TaskRun', pods: [{ spec: '$.spec.extra' }] });

const of = (value) => ({ labels: { of: value } });
const host = (hostname, rest) => ({ hostname, ...rest });
const template = { metadata: of('template'), spec: podSpec(host('h')) };
const custom = (apiVersion, kind, spec) => objectOf(apiVersion, kind, { spec }, of('object'));
const argo = (kind, spec) => custom('argoproj.io/v1alpha1', kind, spec);
const KINDS = [
  'PodTemplate',
  'ReplicationController',
  'Deployment',
  'ReplicaSet',
  'StatefulSet',
  'DaemonSet',
  'Job',
  'CronJob',
];

/** Each object, with the hostname, a label and the service account of each of its pods. */
const CASES = [
  ['Pod', pod(host('h', { serviceAccount: 'deprecated' }), of('pod')), ['h pod deprecated']],
  ...KINDS.map((kind) => [kind, workload(kind, template, of('object')), ['h template default']]),
  ['a Deployment of another group', custom('example.com/v1', 'Deployment', { template }), []],
  [
    'a custom resource (kyverno/kyverno#16477)',
    custom('ci.example.com/v1', 'Run', {
      runAs: 'runner',
      stages: [
        {
          meta: of('one'),
          steps: [{ pod: host('a') }, { pod: null }, { pod: host('b', { serviceAccountName: 'own' }) }],
        },
        { steps: [{ pod: host('c') }] },
      ],
      roles: { worker: { template } },
    }),
    ['a one runner', 'b one runner', 'c - runner', 'h template default'],
  ],
  [
    'a TaskRun',
    custom('tekton.dev/v1', 'TaskRun', { serviceAccountName: 'sa', extra: host('e') }),
    ['- object sa', 'e object default'],
  ],
  [
    'a PipelineRun',
    custom('tekton.dev/v1', 'PipelineRun', {
      taskRunTemplate: { serviceAccountName: 'run', podTemplate: host('all') },
      taskRunSpecs: [{ podTemplate: host('a') }, {}, { serviceAccountName: 'task', podTemplate: host('b') }],
    }),
    ['all object run', 'a object run', 'b object task'],
  ],
  [
    'an older PipelineRun',
    custom('tekton.dev/v1beta1', 'PipelineRun', {
      serviceAccountName: 'run',
      taskRunSpecs: [{ taskServiceAccountName: 'task', taskPodTemplate: host('a') }],
    }),
    ['- object run', 'a object task'],
  ],
  ['a Rollout', argo('Rollout', { template }), ['h template default']],
  ['a Rollout of another workload', argo('Rollout', { workloadRef: {}, template: { spec: { containers: null } } }), []],
  ['an Experiment', argo('Experiment', { templates: [{ template }] }), ['h template default']],
  [
    'an AnalysisRun',
    argo('AnalysisRun', { metrics: [{ provider: { job: { spec: { template } } } }] }),
    ['h template default'],
  ],
  [
    'a Workflow',
    argo('Workflow', {
      serviceAccountName: 'flow',
      podMetadata: of('flow'),
      templates: [{ name: 'inherits' }, { metadata: of('own') }, { metadata: of('step'), serviceAccountName: 'step' }],
    }),
    ['- flow flow', '- own flow', '- step step'],
  ],
];

const judge = await judgeOf(POLICIES);
const { ruleSet } = await lower(POLICIES);

for (const [name, object, expected] of CASES) {
  test(`rules and tools find the same pods in ${name}`, async (t) => {
    t.deepEqual(await judge.messages(object), expected);
    const found = podsOf(object, ruleSet.notes.workloads);
    t.deepEqual(
      found.map(
        ({ spec, metadata, serviceAccount }) =>
          `${spec.hostname ?? '-'} ${metadata.labels?.of ?? '-'} ${serviceAccount}`,
      ),
      expected,
    );
  });
}

test('a violation in a custom resource points into the pod that has it', async (t) => {
  const run = custom('ci.example.com/v1', 'Run', { stages: [{}, { steps: [{ pod: host('a') }] }] });
  t.deepEqual((await judge.validate(run)).violations[0].path, ['spec', 'stages', 1, 'steps', 0, 'pod', 'hostname']);
});
