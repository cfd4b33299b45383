// The Workloads that are always in force. They are data here, not YAML, so that starting up reads no file for them.
import type { PodSiteSpec, WorkloadSpec } from './specs.js';

/** Tekton hands a run's own labels and annotations to its pods, and makes them whether or not it has a template. */
const TEKTON: WorkloadSpec[] = [
  {
    group: 'tekton.dev',
    kind: 'TaskRun',
    pods: [{ spec: '$.spec.podTemplate', serviceAccount: '$.spec.serviceAccountName', whenever: '$.spec' }],
  },
  {
    group: 'tekton.dev',
    kind: 'PipelineRun',
    pods: [
      {
        versions: ['v1'],
        spec: '$.spec.taskRunTemplate.podTemplate',
        serviceAccount: '$.spec.taskRunTemplate.serviceAccountName',
        whenever: '$.spec',
      },
      {
        spec: '$.spec.taskRunSpecs[*].podTemplate',
        serviceAccount: ['$.spec.taskRunSpecs[*].serviceAccountName', '$.spec.taskRunTemplate.serviceAccountName'],
      },
      {
        versions: ['v1beta1', 'v1alpha1'],
        spec: '$.spec.podTemplate',
        serviceAccount: '$.spec.serviceAccountName',
        whenever: '$.spec',
      },
      {
        spec: '$.spec.taskRunSpecs[*].taskPodTemplate',
        serviceAccount: ['$.spec.taskRunSpecs[*].taskServiceAccountName', '$.spec.serviceAccountName'],
      },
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

const TEMPLATES = [
  'templates[*]',
  'templateDefaults',
  'templates[*].steps[*][*].inline',
  'templates[*].dag.tasks[*].inline',
];
const OVERRIDES = ['tolerations', 'nodeSelector', 'affinity', 'securityContext', 'volumes', 'metadata.labels'];

/**
 * A workflow's spec has the pod's fields. A template's field replaces the workflow's, so a template is a pod of its own
 * only when it overrides something: to write to the others would cut them off from what they inherit.
 */
function workflowAt(spec: string): PodSiteSpec[] {
  const templates = TEMPLATES.map((template) => ({
    spec: `${spec}.${template}`,
    metadata: `${spec}.${template}.metadata`,
    serviceAccount: [`${spec}.${template}.serviceAccountName`, `${spec}.serviceAccountName`],
    whenever: OVERRIDES.map((field) => `${spec}.${template}.${field}`),
  }));
  return [{ spec, metadata: `${spec}.podMetadata` }, ...templates];
}

export function shippedWorkloads(): WorkloadSpec[] {
  return [
    ...TEKTON,
    ...ARGO_ROLLOUTS,
    { group: 'argoproj.io', kind: 'Workflow', pods: workflowAt('$.spec') },
    { group: 'argoproj.io', kind: 'WorkflowTemplate', pods: workflowAt('$.spec') },
    { group: 'argoproj.io', kind: 'CronWorkflow', pods: workflowAt('$.spec.workflowSpec') },
  ];
}
