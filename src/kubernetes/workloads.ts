// Where objects keep their pods.
import { getKey, isObject, stringAt, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';

/** A compiled JSONPath: keys, indexes, and null for `[*]`. */
export type Steps = readonly (string | number | null)[];

/**
 * One place that holds pods. The `[*]` steps of the other paths take the values of those in `spec`, in order, so that
 * each pod gets its own metadata.
 */
export type PodSite = {
  spec: Steps;
  metadata?: Steps;
  /** The first that the object has names the service account, ahead of the spec's own `serviceAccountName`. */
  serviceAccount?: readonly Steps[];
  /** The pod exists wherever this does, even without a spec, which a mutation then makes. */
  whenever?: Steps;
  /** Fields of the spec that hold containers under another name, each one container or a list of them. */
  containers?: readonly string[];
};

export type Workload = { group: string; kind: string; pods: readonly PodSite[] };

function templateAt(group: string, kind: string, ...template: string[]): Workload {
  return { group, kind, pods: [{ spec: [...template, 'spec'], metadata: [...template, 'metadata'] }] };
}

export const KUBERNETES_WORKLOADS: readonly Workload[] = [
  templateAt('', 'Pod'),
  templateAt('', 'PodTemplate', 'template'),
  templateAt('', 'ReplicationController', 'spec', 'template'),
  templateAt('apps', 'Deployment', 'spec', 'template'),
  templateAt('apps', 'ReplicaSet', 'spec', 'template'),
  templateAt('apps', 'StatefulSet', 'spec', 'template'),
  templateAt('apps', 'DaemonSet', 'spec', 'template'),
  templateAt('batch', 'Job', 'spec', 'template'),
  templateAt('batch', 'CronJob', 'spec', 'jobTemplate', 'spec', 'template'),
];

export interface FoundPod {
  /** Where the spec lies in the object, or would. */
  path: Path;
  metadataPath?: Path;
  metadata: JsonObject;
  spec: JsonObject;
  serviceAccount: string;
}

/** The pods in an object, as pod rules see them. `workloads` is a rule set's note of that name. */
export function podsOf(object: JsonObject, workloads: readonly Workload[] = KUBERNETES_WORKLOADS): FoundPod[] {
  const group = /^(.*)\//.exec(stringAt(object, ['apiVersion']) ?? '')?.[1] ?? '';
  const sites = workloads.flatMap((own) => (own.group === group && own.kind === object.kind ? own.pods : []));
  return sites.flatMap((site) => {
    const anchor = site.whenever ?? site.spec;
    return pathsOf(object, anchor).map((found) => {
      const wildcards = found.filter((_, index) => anchor[index] === null);
      const resolve = (steps: Steps): Path => fillWildcards(steps, (index) => wildcards[index] ?? 0);
      const path = resolve(site.spec);
      const metadataPath = site.metadata && resolve(site.metadata);
      const spec = objectOr(valueAt(object, path));
      const accounts = (site.serviceAccount ?? []).map((steps) => valueAt(object, resolve(steps)));
      const named = [...accounts, spec.serviceAccountName, spec.serviceAccount].find((name) => name);
      const metadata = objectOr(metadataPath && valueAt(object, metadataPath));
      return { path, metadataPath, metadata, spec, serviceAccount: typeof named === 'string' ? named : 'default' };
    });
  });
}

/** Replaces the first `[*]` with `valueOf(0)`, the second with `valueOf(1)`, and so on. */
export function fillWildcards<T>(steps: Steps, valueOf: (index: number) => T): (string | number | T)[] {
  let seen = 0;
  return steps.map((step) => step ?? valueOf(seen++));
}

function objectOr(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

function pathsOf(value: Json | undefined, steps: Steps, path: Path = []): Path[] {
  if (value === undefined || value === null) return [];
  const step = steps[path.length];
  if (step === undefined) return [path];
  if (step !== null) return pathsOf(valueAt(value, [step]), steps, [...path, step]);
  if (Array.isArray(value)) return value.flatMap((item, index) => pathsOf(item, steps, [...path, index]));
  return isObject(value) ? Object.keys(value).flatMap((key) => pathsOf(getKey(value, key), steps, [...path, key])) : [];
}
