// The Workloads that are always in force. They are data here, not YAML, so that starting up reads no file for them.
import type { ContainerSiteSpec, PodSiteSpec, WorkloadSpec } from './specs.js';

const names = (text: string): string[] => text.split(/\s+/);

const BOTH_HOLD =
  'nodeSelector tolerations affinity securityContext volumes schedulerName hostAliases automountServiceAccountToken';
const RUNS_HOLD = `${BOTH_HOLD} dnsPolicy dnsConfig imagePullSecrets hostNetwork`;

/** Tekton refuses a run with a field that it does not know. */
const POD_TEMPLATE = names(
  `${RUNS_HOLD} runtimeClassName enableServiceLinks priorityClassName hostUsers topologySpreadConstraints`,
);
const STEP = names(`name image command args workingDir envFrom env resources volumeMounts volumeDevices imagePullPolicy
  securityContext`);

const V1 = ['v1'];
const BEFORE_V1 = ['v1beta1', 'v1alpha1'];
const TASK = ['$.spec.taskSpec'];
const TASKS = ['$.spec.pipelineSpec.tasks[*].taskSpec', '$.spec.pipelineSpec.finally[*].taskSpec'];

/** Tekton hands a run's own labels and annotations to its pods, and makes them whether or not it has a template. */
function runAt(holder: string, versions: string[], tasks: string[]): PodSiteSpec {
  const resources = versions === V1 ? 'computeResources' : undefined;
  const containers = tasks.flatMap((task): ContainerSiteSpec[] => [
    { path: `${task}.steps[*]`, inherits: `${task}.stepTemplate`, resources, fields: STEP },
    { path: `${task}.sidecars[*]`, resources },
  ]);
  const [spec, serviceAccount] = [`${holder}.podTemplate`, `${holder}.serviceAccountName`];
  return { versions, spec, serviceAccount, whenever: '$.spec', fields: POD_TEMPLATE, containers };
}

function taskOf(run: string, template: string, account: string): PodSiteSpec {
  return {
    spec: `$.spec.taskRunSpecs[*].${template}`,
    serviceAccount: [`$.spec.taskRunSpecs[*].${account}`, `${run}.serviceAccountName`],
    inherits: `${run}.podTemplate`,
    fields: POD_TEMPLATE,
  };
}

const TEKTON: WorkloadSpec[] = [
  { group: 'tekton.dev', kind: 'TaskRun', pods: [runAt('$.spec', V1, TASK), runAt('$.spec', BEFORE_V1, TASK)] },
  {
    group: 'tekton.dev',
    kind: 'PipelineRun',
    pods: [
      runAt('$.spec.taskRunTemplate', V1, TASKS),
      taskOf('$.spec.taskRunTemplate', 'podTemplate', 'serviceAccountName'),
      runAt('$.spec', BEFORE_V1, TASKS),
      taskOf('$.spec', 'taskPodTemplate', 'taskServiceAccountName'),
      // A template that is left in the older place is still judged.
      { ...runAt('$.spec', V1, []), whenever: '$.spec.podTemplate' },
    ],
  },
];

const ANALYSIS_JOBS = [{ spec: '$.spec.metrics[*].provider.job.spec.template.spec' }];

const ARGO_ROLLOUTS: WorkloadSpec[] = [
  {
    group: 'argoproj.io',
    kind: 'Rollout',
    // A Rollout with a workloadRef is stored with an empty template.
    pods: [{ spec: '$.spec.template.spec', whenever: '$.spec.template.spec.containers' }],
  },
  { group: 'argoproj.io', kind: 'Experiment', pods: [{ spec: '$.spec.templates[*].template.spec' }] },
  { group: 'argoproj.io', kind: 'AnalysisRun', pods: ANALYSIS_JOBS },
  { group: 'argoproj.io', kind: 'AnalysisTemplate', pods: ANALYSIS_JOBS },
];

const WORKFLOW = names(`${RUNS_HOLD} serviceAccountName`);
const TEMPLATE = names(`${BOTH_HOLD} serviceAccountName priorityClassName initContainers activeDeadlineSeconds`);
const SIGNS_OF_A_POD = names(`container script containerSet initContainers sidecars tolerations nodeSelector affinity
  securityContext volumes metadata.labels`);

/** A workflow's spec has the pod's fields. A template takes those that it lacks from what surrounds it. */
function workflowAt(spec: string): PodSiteSpec[] {
  const [defaults, named] = [`${spec}.templateDefaults`, `${spec}.templates[*]`];
  const template = (path: string, inherits: string[]): PodSiteSpec => ({
    spec: path,
    metadata: `${path}.metadata`,
    serviceAccount: [...new Set([path, defaults, spec])].map((holder) => `${holder}.serviceAccountName`),
    whenever: SIGNS_OF_A_POD.map((field) => `${path}.${field}`),
    inherits,
    fields: TEMPLATE,
  });
  const running = (path: string, inherits: string[]): PodSiteSpec => ({
    ...template(path, inherits),
    containers: [
      ...['container', 'script'].map((field) => ({ path: `${path}.${field}`, inherits: `${defaults}.${field}` })),
      `${path}.containerSet.containers[*]`,
      `${path}.sidecars[*]`,
    ],
  });
  return [
    { spec, metadata: `${spec}.podMetadata`, fields: WORKFLOW, ignoredFields: ['suspend', 'shutdown', 'parallelism'] },
    { ...template(defaults, [spec]), containers: [`${defaults}.sidecars[*]`] },
    running(named, [defaults, spec]),
    running(`${named}.steps[*][*].inline`, [defaults, named, spec]),
    running(`${named}.dag.tasks[*].inline`, [defaults, named, spec]),
  ];
}

export function shippedWorkloads(): WorkloadSpec[] {
  const workflow = workflowAt('$.spec');
  return [
    ...TEKTON,
    ...ARGO_ROLLOUTS,
    { group: 'argoproj.io', kind: 'Workflow', pods: workflow },
    { group: 'argoproj.io', kind: 'WorkflowTemplate', pods: workflow },
    { group: 'argoproj.io', kind: 'CronWorkflow', pods: workflowAt('$.spec.workflowSpec') },
  ];
}
