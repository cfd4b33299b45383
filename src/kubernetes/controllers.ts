// What Kubernetes' workload controllers create.
import { stringAt, valueAt, type Json, type JsonObject } from '../documents/json.js';
import type { UserInfo } from './admission.js';
import { PLACEHOLDER_UID, RANDOM_SUFFIX } from './creation.js';
import { withServerDefaults } from './defaults.js';
import { listAt, objectAt, objectsAt } from './fields.js';
import { ensureMap } from './type-defaults.js';
import { serviceAccountName, userOf } from './users.js';

export interface MadeObject {
  /** As the controller submits it: `withServerDefaults` is yet to be applied. */
  object: JsonObject;
  user: UserInfo;
}

/** A template's parts, in copies that are the caller's to change. */
interface Draft {
  metadata: JsonObject & { labels: JsonObject; annotations: JsonObject };
  spec: JsonObject;
}

type Maker = (workload: JsonObject, name: string) => JsonObject;

const CONTROLLERS = new Map<string, [account: string, make: Maker]>([
  ['apps/v1 Deployment', ['deployment-controller', replicaSetOf]],
  ['apps/v1 ReplicaSet', ['replicaset-controller', (workload) => podFrom(draftOf(workload))]],
  ['v1 ReplicationController', ['replication-controller', (workload) => podFrom(draftOf(workload))]],
  ['apps/v1 StatefulSet', ['statefulset-controller', statefulPodOf]],
  ['apps/v1 DaemonSet', ['daemon-set-controller', daemonPodOf]],
  ['batch/v1 Job', ['job-controller', jobPodOf]],
  ['batch/v1 CronJob', ['cronjob-controller', jobOf]],
]);

/**
 * The first object that a workload's controller would create, even if the workload is now paused or scaled to zero.
 * Undefined for other kinds. Hashes, times and the name of a DaemonSet's node are placeholders.
 */
export function madeBy(written: JsonObject): MadeObject | undefined {
  const [account, make] = CONTROLLERS.get(`${stringAt(written, ['apiVersion'])} ${stringAt(written, ['kind'])}`) ?? [];
  if (!account || !make) return undefined;
  const workload = withServerDefaults(written, { phase: 'validate' });
  const { apiVersion = null, kind = null } = workload;
  const name = stringAt(workload, ['metadata', 'name']) ?? '';
  const namespace = stringAt(workload, ['metadata', 'namespace']);
  const object = make(workload, name);
  object.metadata = {
    ...(object.kind === 'Pod' && { generateName: `${name}-` }),
    ...objectAt(object, ['metadata']),
    ...(namespace && { namespace }),
    ownerReferences: [{ apiVersion, kind, name, uid: PLACEHOLDER_UID, controller: true, blockOwnerDeletion: true }],
  };
  return { object, user: userOf(serviceAccountName('kube-system', account)) };
}

function draftOf(workload: JsonObject, field = 'template'): Draft {
  const template = valueAt(workload, ['spec', field]);
  const metadata = {
    labels: { ...objectAt(template, ['metadata', 'labels']) },
    annotations: { ...objectAt(template, ['metadata', 'annotations']) },
    finalizers: listAt(template, ['metadata', 'finalizers']),
  };
  return { metadata, spec: objectAt(template, ['spec']) ?? {} };
}

function podFrom({ metadata, spec }: Draft): JsonObject {
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec };
}

function replicaSetOf(deployment: JsonObject, name: string): JsonObject {
  const { replicas: written, minReadySeconds = 0, selector, template = null } = objectAt(deployment, ['spec']) ?? {};
  const replicas = typeof written === 'number' ? written : 1;
  const spec = { replicas, minReadySeconds, selector: { ...objectAt(selector, []) }, template };
  const labels = ensureMap(objectAt(template, ['metadata']), 'labels');
  for (const map of [labels, ensureMap(spec.selector, 'matchLabels')])
    if (map) map['pod-template-hash'] = RANDOM_SUFFIX;
  const annotations: JsonObject = {
    ...objectAt(deployment, ['metadata', 'annotations']),
    'deployment.kubernetes.io/revision': '1',
    'deployment.kubernetes.io/desired-replicas': String(replicas),
    'deployment.kubernetes.io/max-replicas': String(replicas + surgeOf(deployment, replicas)),
  };
  delete annotations['kubectl.kubernetes.io/last-applied-configuration'];
  const metadata = { name: `${name}-${RANDOM_SUFFIX}`, labels: { ...labels }, annotations };
  return { apiVersion: 'apps/v1', kind: 'ReplicaSet', metadata, spec };
}

function surgeOf(deployment: JsonObject, replicas: number): number {
  const surge = valueAt(deployment, ['spec', 'strategy', 'rollingUpdate', 'maxSurge']);
  if (typeof surge === 'string') return Math.ceil((parseInt(surge) * replicas) / 100) || 0;
  return typeof surge === 'number' ? surge : 0;
}

function statefulPodOf(set: JsonObject, setName: string): JsonObject {
  const { metadata, spec } = draftOf(set);
  const start = valueAt(set, ['spec', 'ordinals', 'start']);
  const ordinal = typeof start === 'number' ? start : 0;
  const name = `${setName}-${ordinal}`;
  metadata.name = spec.hostname = name;
  spec.subdomain = stringAt(set, ['spec', 'serviceName']) ?? '';
  Object.assign(metadata.labels, {
    'controller-revision-hash': `${setName}-${RANDOM_SUFFIX}`,
    'statefulset.kubernetes.io/pod-name': name,
    'apps.kubernetes.io/pod-index': String(ordinal),
  });
  const claims = objectsAt(set, ['spec', 'volumeClaimTemplates']).map(
    (claim) => stringAt(claim, ['metadata', 'name']) ?? '',
  );
  spec.volumes = [
    ...claims.map((claim) => ({ name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}` } })),
    ...listAt(spec, ['volumes']).filter((volume) => !claims.includes(stringAt(volume, ['name']) ?? '')),
  ];
  return podFrom({ metadata, spec });
}

function daemonPodOf(set: JsonObject): JsonObject {
  const { metadata, spec } = draftOf(set);
  Object.assign(metadata.labels, { 'controller-revision-hash': RANDOM_SUFFIX, 'pod-template-generation': '1' });
  const tolerations: Json[] = (spec.tolerations = listAt(spec, ['tolerations']));
  const conditions = ['not-ready', 'unreachable', 'disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable'];
  for (const condition of spec.hostNetwork === true ? [...conditions, 'network-unavailable'] : conditions) {
    const effect = condition === 'not-ready' || condition === 'unreachable' ? 'NoExecute' : 'NoSchedule';
    const wanted = { key: `node.kubernetes.io/${condition}`, operator: 'Exists', effect };
    const index = tolerations.findIndex((own) =>
      Object.entries(wanted).every(([field, value]) => valueAt(own, [field]) === value),
    );
    tolerations[index < 0 ? tolerations.length : index] = wanted;
  }
  // The controller has chosen the node already, so the template's own terms go.
  const affinity = ensureMap(ensureMap(spec, 'affinity'), 'nodeAffinity');
  const term = { matchFields: [{ key: 'metadata.name', operator: 'In', values: [`node-${RANDOM_SUFFIX}`] }] };
  if (affinity) affinity.requiredDuringSchedulingIgnoredDuringExecution = { nodeSelectorTerms: [term] };
  return podFrom({ metadata, spec });
}

function jobPodOf(job: JsonObject, name: string): JsonObject {
  const { metadata, spec } = draftOf(job);
  metadata.finalizers = [...listAt(metadata, ['finalizers']), 'batch.kubernetes.io/job-tracking'];
  if (valueAt(job, ['spec', 'completionMode']) === 'Indexed') {
    const key = 'batch.kubernetes.io/job-completion-index';
    metadata.labels[key] = metadata.annotations[key] = '0';
    metadata.generateName = `${name}-0-`;
    spec.hostname = `${name}-0`;
    const variable = {
      name: 'JOB_COMPLETION_INDEX',
      valueFrom: { fieldRef: { fieldPath: `metadata.labels['${key}']` } },
    };
    for (const container of [...objectsAt(spec, ['initContainers']), ...objectsAt(spec, ['containers'])]) {
      const isSet = objectsAt(container, ['env']).some((own) => own.name === variable.name);
      if (!isSet) container.env = [...listAt(container, ['env']), variable];
    }
  }
  return podFrom({ metadata, spec });
}

function jobOf(cronJob: JsonObject, name: string): JsonObject {
  const { metadata, spec } = draftOf(cronJob, 'jobTemplate');
  const { labels, annotations } = metadata;
  annotations['batch.kubernetes.io/cronjob-scheduled-timestamp'] = '1970-01-01T00:00:00Z';
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: `${name}-${RANDOM_SUFFIX}`, labels, annotations },
    spec,
  };
}
