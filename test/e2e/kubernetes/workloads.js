const containers = [{ name: 'app', image: 'registry.example.com/app:1' }];

export function pod(spec, metadata) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web', ...metadata }, spec: { containers, ...spec } };
}

function template(name, spec) {
  return { metadata: { labels: { app: name }, annotations: { note: 'of the pod' } }, spec: { containers, ...spec } };
}

function workload(apiVersion, kind, name, spec) {
  return { apiVersion, kind, metadata: { name, namespace: 'default', annotations: { note: 'of the workload' } }, spec };
}

function app(kind, name, spec, podSpec) {
  return workload('apps/v1', kind, name, {
    selector: { matchLabels: { app: name } },
    template: template(name, podSpec),
    ...spec,
  });
}

const once = { restartPolicy: 'Never' };
const claim = {
  metadata: { name: 'data' },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
};
const terms = [{ matchExpressions: [{ key: 'spot', operator: 'DoesNotExist' }] }];

export const WORKLOADS = {
  'a Deployment': app('Deployment', 'deployed'),
  'a ReplicaSet': app('ReplicaSet', 'replicated'),
  'a StatefulSet': app(
    'StatefulSet',
    'stateful',
    { serviceName: 'peers', ordinals: { start: 3 }, volumeClaimTemplates: [claim] },
    { volumes: [{ name: 'scratch' }, { name: 'data' }] },
  ),
  'a DaemonSet': app('DaemonSet', 'daemon'),
  'a DaemonSet on the host network': app(
    'DaemonSet',
    'network',
    {},
    {
      hostNetwork: true,
      tolerations: [
        { key: 'node.kubernetes.io/unreachable', operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 5 },
      ],
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } } },
    },
  ),
  'a ReplicationController': workload('v1', 'ReplicationController', 'legacy', { template: template('legacy') }),
  'a Job': workload('batch/v1', 'Job', 'job', { template: template('job', once) }),
  'a Job with no labels': workload('batch/v1', 'Job', 'bare', { template: { spec: { containers, ...once } } }),
  'an indexed Job': workload('batch/v1', 'Job', 'indexed', {
    completionMode: 'Indexed',
    completions: 1,
    template: template('indexed', once),
  }),
  'a CronJob': workload('batch/v1', 'CronJob', 'cron', {
    schedule: '* * * * *',
    jobTemplate: { metadata: { labels: { of: 'the-job' } }, spec: { template: template('cron', once) } },
  }),
};
