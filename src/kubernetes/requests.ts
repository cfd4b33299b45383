// The admission request that an API server would send for an object.
import { isObject, stringAt, stringifyJson, type JsonObject } from '../documents/json.js';
import type { AdmissionRequest, GroupVersionKind, Operation, UserInfo } from './admission.js';
import { builtInTypes, resourceOf, typeOfResource, type ResourceType } from './resources.js';

export interface RequestInput {
  /** For a DELETE, either this or `oldObject` is the object that goes. */
  object?: JsonObject | null;
  oldObject?: JsonObject | null;
  /** The default is UPDATE when there are two objects, DELETE with only the old one, and else CREATE. */
  operation?: Operation;
  /** Such as `pods/binding` or `statefulsets.apps/scale`, when the kind does not imply it. */
  resource?: string;
  /** Taken as it is: `userOf` adds the implied groups. */
  user: UserInfo;
  /** For an object that names none. The default is `default`. */
  namespace?: string;
  /** Names and scopes of custom resources, from `customTypesOf`. */
  customTypes?: readonly ResourceType[];
}

const OPTIONS = { CREATE: 'CreateOptions', UPDATE: 'UpdateOptions', DELETE: 'DeleteOptions' };
const UPDATED_SUBRESOURCES = new Set(['status', 'scale', 'ephemeralcontainers', 'resize', 'approval', 'finalize']);

/** The objects get their namespace, as in a cluster, but no other default: see `withServerDefaults`. */
export function admissionRequest(input: RequestInput): AdmissionRequest {
  const subject = input.object ?? input.oldObject ?? {};
  const own = resourceOf(stringAt(subject, ['apiVersion']) ?? '', stringAt(subject, ['kind']) ?? '', input.customTypes);
  const { type, subResource } = routeOf(own, input);
  const operation = input.operation ?? impliedOperation(input, own.kind, subResource);
  const name = stringAt(subject, ['metadata', 'name']);
  const written = stringAt(subject, ['metadata', 'namespace']);
  const namespace = type.namespaced || (type.guessed && written) ? written || input.namespace || 'default' : undefined;
  const placed = (object: JsonObject | null | undefined): JsonObject | null =>
    object ? inNamespace(object, namespace) : null;

  const kind = { group: own.group, version: own.version, kind: own.kind };
  const resource = { group: type.group, version: type.version, resource: type.resource };
  // A request about a Namespace is made in that namespace.
  const requestNamespace = type.group === '' && type.resource === 'namespaces' ? name : namespace;
  return {
    uid: '00000000-0000-4000-8000-000000000000',
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    ...(subResource && { subResource, requestSubResource: subResource }),
    ...(name && { name }),
    ...(requestNamespace && { namespace: requestNamespace }),
    operation,
    userInfo: input.user,
    object: operation === 'DELETE' ? null : operation === 'CONNECT' ? subject : placed(subject),
    oldObject: operation === 'UPDATE' || operation === 'DELETE' ? placed(input.oldObject ?? subject) : null,
    dryRun: false,
    options: operation === 'CONNECT' ? null : { kind: OPTIONS[operation], apiVersion: 'meta.k8s.io/v1' },
  };
}

/** The body that a webhook would be sent. */
export function reviewBytes(request: AdmissionRequest): Uint8Array {
  return Buffer.from(stringifyJson({ kind: 'AdmissionReview', apiVersion: 'admission.k8s.io/v1', request }));
}

function impliedOperation({ object, oldObject }: RequestInput, kind: string, subResource = ''): Operation {
  if (oldObject) return object ? 'UPDATE' : 'DELETE';
  if (subResource && kind.endsWith('Options')) return 'CONNECT';
  return UPDATED_SUBRESOURCES.has(subResource) ? 'UPDATE' : 'CREATE';
}

function routeOf(own: ResourceType, input: RequestInput): { type: ResourceType; subResource?: string } {
  if (!input.resource) return (own.guessed && subresourceCarrying(own)) || { type: own };
  const [qualified = '', subResource] = input.resource.split('/');
  const [resource = '', ...groupParts] = qualified.split('.');
  const group = groupParts.length > 0 ? groupParts.join('.') : undefined;
  if (resource === own.resource && (group ?? own.group) === own.group) return { type: own, subResource };
  const known =
    typeOfResource(group ?? own.group, resource, input.customTypes) ??
    (group === undefined && (!own.guessed || subresourceCarrying(own))
      ? [...builtInTypes(), ...(input.customTypes ?? [])].find((type) => type.resource === resource)
      : undefined);
  return { type: known ?? { ...own, group: group ?? own.group, resource }, subResource };
}

/** A Scale, an Eviction or a PodExecOptions is no resource of its own. A Scale is taken for a Deployment's. */
function subresourceCarrying({
  group,
  kind,
}: GroupVersionKind): { type: ResourceType; subResource: string } | undefined {
  for (const type of builtInTypes()) {
    if (kind === 'Scale' && type.kind !== 'Deployment') continue;
    for (const subResource in type.subresources) {
      const carried = type.subresources[subResource];
      if (carried?.kind === kind && carried.group === group) return { type, subResource };
    }
  }
  return undefined;
}

function inNamespace(object: JsonObject, namespace: string | undefined): JsonObject {
  const written = object.metadata ?? {};
  if (!isObject(written) || written.namespace === namespace) return object;
  const metadata: JsonObject = { namespace: null, ...written };
  if (namespace === undefined) delete metadata.namespace;
  else metadata.namespace = namespace;
  return { ...object, metadata };
}
