// The pod that one of Kubernetes' workload controllers would make from a template.
import { isObject, stringAt, valueAt, type JsonObject, type Path } from '../documents/json.js';
import { listAt, objectAt } from '../kubernetes/fields.js';

export interface ControllerPod {
  pod: JsonObject;
  /** The user name of the controller. */
  creator: string;
  /** Where the template lies in the workload. */
  templatePath: Path;
}

interface Controller {
  account: string;
  templatePath?: Path;
  /** The object that owns the pod, when the workload makes one in between. */
  owner?: { kind: string; suffix: string };
  /** What the controller adds to the template. */
  additions?(
    owner: string,
    spec: JsonObject,
    workload: JsonObject,
  ): { name?: string; labels?: JsonObject; spec?: JsonObject };
}

// Stand-ins for what a cluster generates.
const HASH = '5d8f7c6b9d';
export const UID = '00000000-0000-4000-8000-000000000000';

const CONTROLLERS = new Map<string, Controller>([
  ['v1/ReplicationController', { account: 'replication-controller' }],
  ['apps/v1/ReplicaSet', { account: 'replicaset-controller' }],
  [
    'apps/v1/Deployment',
    {
      account: 'replicaset-controller',
      owner: { kind: 'ReplicaSet', suffix: HASH },
      additions: () => ({ labels: { 'pod-template-hash': HASH } }),
    },
  ],
  ['apps/v1/StatefulSet', { account: 'statefulset-controller', additions: statefulSetAdditions }],
  ['apps/v1/DaemonSet', { account: 'daemon-set-controller', additions: daemonSetAdditions }],
  ['batch/v1/Job', { account: 'job-controller', additions: jobAdditions }],
  [
    'batch/v1/CronJob',
    {
      account: 'job-controller',
      templatePath: ['spec', 'jobTemplate', 'spec', 'template'],
      owner: { kind: 'Job', suffix: '29000000' },
      additions: jobAdditions,
    },
  ],
]);

export function controllerPodOf(workload: JsonObject): ControllerPod | undefined {
  const [apiVersion = '', kind = ''] = [stringAt(workload, ['apiVersion']), stringAt(workload, ['kind'])];
  const controller = CONTROLLERS.get(`${apiVersion}/${kind}`);
  if (!controller) return undefined;
  const { account, owner, templatePath = ['spec', 'template'] } = controller;
  const spec = valueAt(workload, [...templatePath, 'spec']);
  if (!isObject(spec)) return undefined;

  const ownerName = [stringAt(workload, ['metadata', 'name']), owner?.suffix].filter(Boolean).join('-');
  const added = controller.additions?.(ownerName, spec, workload) ?? {};
  const { labels, annotations, finalizers } = objectAt(workload, [...templatePath, 'metadata']) ?? {};
  const allLabels = { ...objectAt(labels, []), ...added.labels };
  const metadata: JsonObject = {
    generateName: `${ownerName}-`,
    ...(added.name && { name: added.name }),
    ...(Object.keys(allLabels).length > 0 && { labels: allLabels }),
    ...(annotations ? { annotations } : {}),
    ...(finalizers ? { finalizers } : {}),
    ownerReferences: [
      { apiVersion, kind: owner?.kind ?? kind, name: ownerName, uid: UID, controller: true, blockOwnerDeletion: true },
    ],
  };
  return {
    pod: { apiVersion: 'v1', kind: 'Pod', metadata, spec: { ...spec, ...added.spec } },
    creator: `system:serviceaccount:kube-system:${account}`,
    templatePath,
  };
}

function jobAdditions(owner: string) {
  const labels = { 'job-name': owner, 'controller-uid': UID };
  return { labels: { ...labels, 'batch.kubernetes.io/job-name': owner, 'batch.kubernetes.io/controller-uid': UID } };
}

function statefulSetAdditions(owner: string, spec: JsonObject, workload: JsonObject) {
  const name = `${owner}-0`;
  const claims = listAt(workload, ['spec', 'volumeClaimTemplates']).map((template) => {
    const claim = stringAt(template, ['metadata', 'name']) ?? '';
    return { name: claim, persistentVolumeClaim: { claimName: `${claim}-${name}` } };
  });
  const subdomain = stringAt(workload, ['spec', 'serviceName']);
  // The controller puts the claims first. They go last here, so that a path still names the template's volume.
  const volumes = [...listAt(spec, ['volumes']), ...claims];
  return {
    name,
    labels: {
      'controller-revision-hash': `${owner}-${HASH}`,
      'statefulset.kubernetes.io/pod-name': name,
      'apps.kubernetes.io/pod-index': '0',
    },
    spec: { hostname: name, ...(subdomain && { subdomain }), ...(volumes.length > 0 && { volumes }) },
  };
}

function daemonSetAdditions(_: string, spec: JsonObject) {
  const tolerate = (effect: string, conditions: string[]): JsonObject[] =>
    conditions.map((condition) => ({ key: `node.kubernetes.io/${condition}`, operator: 'Exists', effect }));
  const own = listAt(spec, ['tolerations']);
  const added = [
    ...tolerate('NoExecute', ['not-ready', 'unreachable']),
    ...tolerate('NoSchedule', ['disk-pressure', 'memory-pressure', 'pid-pressure', 'unschedulable']),
    ...tolerate('NoSchedule', spec.hostNetwork === true ? ['network-unavailable'] : []),
  ].filter((wanted) => !own.some((has) => Object.entries(wanted).every(([key, is]) => valueAt(has, [key]) === is)));
  const nodeSelectorTerms = [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['node'] }] }];
  const nodeAffinity = {
    ...objectAt(spec, ['affinity', 'nodeAffinity']),
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms },
  };
  return {
    labels: { 'controller-revision-hash': HASH, 'pod-template-generation': '1' },
    spec: { tolerations: [...own, ...added], affinity: { ...objectAt(spec, ['affinity']), nodeAffinity } },
  };
}
