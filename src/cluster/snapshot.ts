// What the offline commands need to know of a cluster, in a form that changes only when the cluster does.
import { InputError } from '../documents/diagnostic.js';
import { isObject, setKey, stringAt, type Json, type JsonObject } from '../documents/json.js';
import { objectAt } from '../kubernetes/fields.js';
import { ApiError } from './api-error.js';
import type { ClusterClient } from './client.js';
import type { ApiResource } from './discovery.js';
import { everyObject } from './every-object.js';

const RBAC = 'rbac.authorization.k8s.io/v1';

/** Nothing else is ever read, so no Secret can be saved. */
const TYPES: readonly ApiResource[] = [
  { apiVersion: 'v1', kind: 'Namespace', resource: 'namespaces', namespaced: false },
  { apiVersion: 'v1', kind: 'Node', resource: 'nodes', namespaced: false },
  { apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', resource: 'runtimeclasses', namespaced: false },
  { apiVersion: RBAC, kind: 'ClusterRole', resource: 'clusterroles', namespaced: false },
  { apiVersion: RBAC, kind: 'ClusterRoleBinding', resource: 'clusterrolebindings', namespaced: false },
  { apiVersion: RBAC, kind: 'Role', resource: 'roles', namespaced: true },
  { apiVersion: RBAC, kind: 'RoleBinding', resource: 'rolebindings', namespaced: true },
];

/** Where deployment tools keep a copy of the whole manifest. */
const APPLIED_COPIES = new Set([
  'kubectl.kubernetes.io/last-applied-configuration',
  'kapp.k14s.io/original',
  'objectset.rio.cattle.io/applied',
]);

/** By kind, namespace and name. It throws if any type cannot be listed: part of RBAC would give wrong verdicts. */
export async function takeSnapshot(client: ClusterClient): Promise<JsonObject[]> {
  const lists: JsonObject[][] = [];
  for (const type of TYPES) {
    const objects: JsonObject[] = [];
    try {
      for await (const object of everyObject(client, type)) objects.push(lastingPartOf(object));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw new InputError(`cannot list ${type.resource}, so nothing was saved: ${error.message}`);
    }
    lists.push(objects.sort((left, right) => (orderOf(left) < orderOf(right) ? -1 : 1)));
  }
  return lists.flat();
}

function orderOf(object: JsonObject): string {
  return ['namespace', 'name'].map((field) => stringAt(object, ['metadata', field]) ?? '').join(' ');
}

function lastingPartOf({ metadata, status, ...content }: JsonObject): JsonObject {
  const { name, namespace, labels, annotations } = isObject(metadata) ? metadata : ({} as JsonObject);
  const kept = Object.entries(isObject(annotations) ? annotations : {}).filter(([key]) => !APPLIED_COPIES.has(key));
  // A node's size is worth looking up. The rest of its status changes by the minute.
  const size = { capacity: objectAt(status, ['capacity']), allocatable: objectAt(status, ['allocatable']) };
  const lasting = {
    ...content,
    metadata: filled({ name, namespace, labels, annotations: Object.fromEntries(kept) }),
    ...filled({ status: filled(size) }),
  };
  return withSortedKeys(lasting) as JsonObject;
}

function filled(fields: Record<string, Json | undefined>): JsonObject {
  const hasContent = (value?: Json): boolean => (isObject(value) ? Object.keys(value).length > 0 : value !== undefined);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => hasContent(value))) as JsonObject;
}

function withSortedKeys(value: Json): Json {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isObject(value)) return value;
  const sorted: JsonObject = {};
  for (const key of Object.keys(value).sort()) setKey(sorted, key, withSortedKeys(value[key] ?? null));
  return sorted;
}
