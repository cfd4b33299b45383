// Where objects keep their pods.
import { isObject, stringAt, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';
import { parseApiVersion } from './resources.js';

/** A compiled JSONPath: keys, indexes, and null for `[*]`. */
export type Steps = (string | number | null)[];

/** One place that holds pods. A `[*]` in any other path stands for the same element as it does in `spec`. */
export type PodSite = {
  spec: Steps;
  metadata: Steps;
  /** The first of these that the object has names the service account, ahead of the spec. */
  serviceAccount: Steps[];
  /** There is a pod wherever one of these exists, even without a spec, which a mutation then makes. */
  whenever: Steps[];
  versions?: string[];
  /** Where containers lie, beyond the spec's own lists. */
  containers?: ContainerSite[];
  /** The `spec` of each place from which this one takes what it lacks, nearest first. */
  inherits?: Steps[];
  /** The fields of a pod spec that it can hold. The default is all. */
  fields?: string[];
  /** Fields of its spec that start and stop the pod, and are no part of it. */
  ignoredFields?: string[];
};

export type ContainerSite = {
  path: Steps;
  /** Where its defaults lie. */
  inherits: Steps[];
  /** Its name for `resources`. */
  resources?: string;
  /** The fields of a container that it can hold. The default is all. */
  fields?: string[];
};

export type Workload = { group: string; kind: string; pods: PodSite[] };

/** The pods of a template at `path`, which has `metadata` and `spec`. */
function templateAt(...path: Steps): PodSite {
  return {
    spec: [...path, 'spec'],
    metadata: [...path, 'metadata'],
    serviceAccount: [],
    whenever: [[...path, 'spec']],
  };
}

export const KUBERNETES_WORKLOADS: readonly Workload[] = [
  { group: '', kind: 'Pod', pods: [templateAt()] },
  { group: '', kind: 'PodTemplate', pods: [templateAt('template')] },
  { group: '', kind: 'ReplicationController', pods: [templateAt('spec', 'template')] },
  { group: 'apps', kind: 'Deployment', pods: [templateAt('spec', 'template')] },
  { group: 'apps', kind: 'ReplicaSet', pods: [templateAt('spec', 'template')] },
  { group: 'apps', kind: 'StatefulSet', pods: [templateAt('spec', 'template')] },
  { group: 'apps', kind: 'DaemonSet', pods: [templateAt('spec', 'template')] },
  { group: 'batch', kind: 'Job', pods: [templateAt('spec', 'template')] },
  { group: 'batch', kind: 'CronJob', pods: [templateAt('spec', 'jobTemplate', 'spec', 'template')] },
];

/** The start of a path, through its last `[*]`. */
export function repeatedPart(steps: Steps): Steps {
  return steps.slice(0, steps.lastIndexOf(null) + 1);
}

export interface FoundPod {
  /** Where the spec lies in the object, or would. */
  path: Path;
  metadataPath: Path;
  metadata: JsonObject;
  spec: JsonObject;
  serviceAccount: string;
}

/** The pods in an object, without what they inherit. `workloads` is a rule set's note of that name. */
export function podsOf(object: JsonObject, workloads: readonly Workload[] = KUBERNETES_WORKLOADS): FoundPod[] {
  const { group, version } = parseApiVersion(stringAt(object, ['apiVersion']) ?? '');
  return workloads
    .flatMap((own) => (own.group === group && own.kind === object.kind ? own.pods : []))
    .filter((site) => site.versions?.includes(version) ?? true)
    .flatMap((site) => pathsOf(object, repeatedPart(site.spec)).flatMap((place) => podAt(object, site, place) ?? []));
}

function podAt(object: JsonObject, site: PodSite, place: Path): FoundPod | undefined {
  const resolve = (steps: Steps): Path => steps.map((step, index) => step ?? place[index] ?? 0);
  const read = (steps: Steps): Json => valueAt(object, resolve(steps)) ?? null;
  if (site.whenever.every((steps) => read(steps) === null)) return undefined;
  const spec = objectOr(read(site.spec));
  const account = [...site.serviceAccount.map(read), spec.serviceAccountName, spec.serviceAccount].find(Boolean);
  return {
    path: resolve(site.spec),
    metadataPath: resolve(site.metadata),
    metadata: objectOr(read(site.metadata)),
    spec,
    serviceAccount: typeof account === 'string' ? account : 'default',
  };
}

function objectOr(value: Json): JsonObject {
  return isObject(value) ? value : {};
}

/** The path of every value that the steps select. */
export function pathsOf(value: Json | undefined, steps: Steps, path: Path = []): Path[] {
  if (value === undefined || value === null) return [];
  const step = steps[path.length];
  if (step === undefined) return [path];
  const all = Array.isArray(value) ? [...value.keys()] : Object.keys(objectOr(value));
  return (step === null ? all : [step]).flatMap((key) => pathsOf(valueAt(value, [key]), steps, [...path, key]));
}
