// What Kubernetes' default admission plugins add to a new Pod before any webhook sees it.
import { isObject, jsonEquals, stringAt, valueAt, type JsonObject } from '../documents/json.js';
import { RANDOM_SUFFIX } from './creation.js';
import { decode } from './decode.js';
import { listAt, objectAt, objectsAt } from './fields.js';
import { structNamed } from './schema.js';
import { ensureMap, fill } from './type-defaults.js';

/** The objects of a kind that a cluster holds, in a namespace if the kind has them. With `name`, no others are needed. */
export type ClusterObjects = (
  apiVersion: string,
  kind: string,
  namespace: string,
  name?: string,
) => readonly JsonObject[];

const TOKEN_VOLUME = 'kube-api-access-';
const TOKEN_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
const SYSTEM_PRIORITIES = new Map([
  ['system-cluster-critical', 2_000_000_000],
  ['system-node-critical', 2_000_001_000],
]);

/** Works in place, on a Pod that has its defaults. A second call changes nothing. */
export function admitPod(pod: JsonObject, cluster: ClusterObjects): void {
  const { spec } = pod;
  if (!isObject(spec)) return;
  const namespace = stringAt(pod, ['metadata', 'namespace']) ?? 'default';
  const named = (apiVersion: string, kind: string, name: unknown): JsonObject | undefined =>
    cluster(apiVersion, kind, namespace, String(name)).find((object) => valueAt(object, ['metadata', 'name']) === name);

  for (const limitRange of cluster('v1', 'LimitRange', namespace)) applyLimitRange(pod, limitRange);
  if (valueAt(pod, ['metadata', 'annotations', 'kubernetes.io/config.mirror']) === undefined) {
    fill(spec, { serviceAccountName: 'default', serviceAccount: 'default' });
    applyServiceAccount(spec, named('v1', 'ServiceAccount', spec.serviceAccountName) ?? {});
  }
  applyPriority(spec, cluster('scheduling.k8s.io/v1', 'PriorityClass', namespace));
  addDefaultTolerations(spec);
  const runtimeClass = spec.runtimeClassName && named('node.k8s.io/v1', 'RuntimeClass', spec.runtimeClassName);
  if (runtimeClass) applyRuntimeClass(spec, decoded(runtimeClass, 'RuntimeClass'));
}

function decoded(object: JsonObject, type: string): JsonObject {
  return decode(object, structNamed(type)).value as JsonObject;
}

function append(struct: JsonObject, key: string, item: JsonObject): void {
  const list = (struct[key] ??= []);
  if (Array.isArray(list)) list.push(item);
}

function applyLimitRange(pod: JsonObject, limitRange: JsonObject): void {
  const items = objectsAt(decoded(limitRange, 'LimitRange'), ['spec', 'limits']).filter(
    ({ type }) => type === 'Container',
  );
  const notes: string[] = [];
  for (const [list, noun] of [
    ['containers', 'container'],
    ['initContainers', 'init container'],
  ] as const) {
    for (const container of objectsAt(pod, ['spec', list])) {
      for (const [field, source, word] of [
        ['requests', 'defaultRequest', 'request'],
        ['limits', 'default', 'limit'],
      ] as const) {
        const defaults: JsonObject = Object.assign({}, ...items.map((item) => objectAt(item, [source])));
        const missing = Object.keys(defaults).filter(
          (name) => valueAt(container, ['resources', field, name]) === undefined,
        );
        if (missing.length === 0) continue;
        fill(ensureMap(objectAt(container, ['resources']), field), defaults);
        notes.push(`${missing.sort().join(', ')} ${word} for ${noun} ${stringAt(container, ['name'])}`);
      }
    }
  }
  const annotations = notes.length > 0 && ensureMap(objectAt(pod, ['metadata']), 'annotations');
  if (annotations) annotations['kubernetes.io/limit-ranger'] = `LimitRanger plugin set: ${notes.join('; ')}`;
}

function applyServiceAccount(spec: JsonObject, account: JsonObject): void {
  const secrets = objectsAt(account, ['imagePullSecrets']);
  if (secrets.length > 0) spec.imagePullSecrets ??= secrets.map((secret) => ({ ...secret }));
  if ((spec.automountServiceAccountToken ?? account.automountServiceAccountToken) === false) return;

  const names = objectsAt(spec, ['volumes']).map((volume) => stringAt(volume, ['name']));
  const existing = names.find((name) => name?.startsWith(TOKEN_VOLUME));
  const name = existing ?? `${TOKEN_VOLUME}${RANDOM_SUFFIX}`;
  const unmounted = [...objectsAt(spec, ['initContainers']), ...objectsAt(spec, ['containers'])].filter(
    (container) => !objectsAt(container, ['volumeMounts']).some(({ mountPath }) => mountPath === TOKEN_PATH),
  );
  for (const container of unmounted) append(container, 'volumeMounts', { name, readOnly: true, mountPath: TOKEN_PATH });
  if (existing || unmounted.length === 0) return;
  const sources: JsonObject[] = [
    { serviceAccountToken: { expirationSeconds: 3607, path: 'token' } },
    { configMap: { name: 'kube-root-ca.crt', items: [{ key: 'ca.crt', path: 'ca.crt' }] } },
    {
      downwardAPI: { items: [{ path: 'namespace', fieldRef: { apiVersion: 'v1', fieldPath: 'metadata.namespace' } }] },
    },
  ];
  append(spec, 'volumes', { name, projected: { sources, defaultMode: 0o644 } });
}

function applyPriority(spec: JsonObject, classes: readonly JsonObject[]): void {
  const wanted = stringAt(spec, ['priorityClassName']);
  const chosen = classes.find((own) =>
    wanted ? stringAt(own, ['metadata', 'name']) === wanted : own.globalDefault === true,
  );
  const name = stringAt(chosen, ['metadata', 'name']);
  if (name) spec.priorityClassName = name;
  fill(spec, {
    priority: chosen?.value ?? SYSTEM_PRIORITIES.get(wanted ?? '') ?? 0,
    preemptionPolicy: chosen?.preemptionPolicy ?? 'PreemptLowerPriority',
  });
}

function addDefaultTolerations(spec: JsonObject): void {
  for (const key of ['node.kubernetes.io/not-ready', 'node.kubernetes.io/unreachable']) {
    const tolerated = objectsAt(spec, ['tolerations']).some(
      (own) => (own.key ?? key) === key && (own.effect ?? 'NoExecute') === 'NoExecute',
    );
    if (!tolerated)
      append(spec, 'tolerations', { key, operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 300 });
  }
}

function applyRuntimeClass(spec: JsonObject, runtimeClass: JsonObject): void {
  const overhead = objectAt(runtimeClass, ['overhead', 'podFixed']);
  if (overhead) spec.overhead ??= overhead;
  if (!runtimeClass.scheduling) return;
  const selector = objectAt(runtimeClass, ['scheduling', 'nodeSelector']);
  if (selector) spec.nodeSelector = { ...selector, ...objectAt(spec, ['nodeSelector']) };
  if (listAt(spec, ['tolerations']).length === 0) return;

  // Merging also drops each toleration that another one covers.
  const all = [...objectsAt(spec, ['tolerations']), ...objectsAt(runtimeClass, ['scheduling', 'tolerations'])];
  const merged: JsonObject[] = [];
  all.forEach((toleration, index) => {
    const later = all.slice(index + 1).filter((other) => !jsonEquals(other, toleration));
    if (![...merged, ...later].some((other) => covers(other, toleration))) merged.push(toleration);
  });
  spec.tolerations = merged;
}

function covers(wide: JsonObject, narrow: JsonObject): boolean {
  if (jsonEquals(wide, narrow)) return true;
  if (wide.key !== narrow.key && (wide.key || wide.operator !== 'Exists')) return false;
  if (wide.effect && wide.effect !== narrow.effect) return false;
  const seconds = ({ tolerationSeconds }: JsonObject): number =>
    typeof tolerationSeconds === 'number' ? tolerationSeconds : Infinity;
  if (wide.effect === 'NoExecute' && seconds(narrow) > seconds(wide)) return false;
  return wide.operator === 'Exists' || (narrow.operator === 'Equal' && narrow.value === wide.value);
}
