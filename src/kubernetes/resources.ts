// Which resource serves a kind, and whether its objects live in a namespace.
import { stringAt, type JsonObject } from '../documents/json.js';
import type { GroupVersionKind } from './admission.js';
import { objectsAt } from './fields.js';
import { RESOURCES } from './generated/resources.js';

export interface ResourceType {
  group: string;
  version: string;
  kind: string;
  resource: string;
  namespaced: boolean;
  /** Set when neither Kubernetes nor a CustomResourceDefinition told us: the name and the scope follow convention. */
  guessed?: true;
}

export interface BuiltInType extends ResourceType {
  /** The kind that a request to each subresource carries. */
  subresources: Record<string, GroupVersionKind>;
}

/** Common custom kinds that are cluster-scoped although their names do not say so. */
const CLUSTER_SCOPED =
  /^(tollgate\.dev|(templates|constraints|mutations)\.gatekeeper\.sh|karpenter\.(sh|k8s\.aws))\/|^policies\.kyverno\.io\/(?!Namespaced|PolicyException)|^gateway\.networking\.k8s\.io\/GatewayClass$|^policy\/PodSecurityPolicy$|^kueue\.x-k8s\.io\/ResourceFlavor$|^snapshot\.storage\.k8s\.io\/VolumeSnapshot(Class|Content)$|\/Cluster[A-Z]/;

let builtIns: BuiltInType[] | undefined;
let builtInsByKind: Map<string, BuiltInType> | undefined;

export function parseApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/');
  return { group: slash < 0 ? '' : apiVersion.slice(0, slash), version: apiVersion.slice(slash + 1) };
}

export function apiVersionOf({ group, version }: { group: string; version: string }): string {
  return group === '' ? version : `${group}/${version}`;
}

/** Every resource of Kubernetes 1.34, once for each version that it is served in. */
export function builtInTypes(): readonly BuiltInType[] {
  return (builtIns ??= RESOURCES.trim().split('\n').map(parseRow));
}

function parseRow(row: string): BuiltInType {
  const [apiVersion = '', kind = '', resource = '', scope, ...subresources] = row.split(' ');
  const entries = subresources.map((text) => {
    const [name = '', ownKind = kind, ownApiVersion = apiVersion] = text.split(':');
    return [name, { ...parseApiVersion(ownApiVersion), kind: ownKind }] as const;
  });
  const namespaced = scope === 'Namespaced';
  return { ...parseApiVersion(apiVersion), kind, resource, namespaced, subresources: Object.fromEntries(entries) };
}

/** The type of a kind: Kubernetes' own, one of `customTypes`, or else a guess. */
export function resourceOf(apiVersion: string, kind: string, customTypes: readonly ResourceType[] = []): ResourceType {
  const { group, version } = parseApiVersion(apiVersion);
  builtInsByKind ??= new Map(builtInTypes().map((type) => [`${type.group}/${type.kind}`, type]));
  const known =
    builtInsByKind.get(`${group}/${kind}`) ?? customTypes.find((type) => type.group === group && type.kind === kind);
  if (known) return { group, version, kind, resource: known.resource, namespaced: known.namespaced };
  const namespaced = !CLUSTER_SCOPED.test(`${group}/${kind}`);
  return { group, version, kind, resource: pluralOf(kind), namespaced, guessed: true };
}

/** The type that a resource name stands for, where that is known. */
export function typeOfResource(
  group: string,
  resource: string,
  customTypes: readonly ResourceType[] = [],
): ResourceType | undefined {
  const isIt = (type: ResourceType): boolean => type.group === group && type.resource === resource;
  return builtInTypes().find(isIt) ?? customTypes.find(isIt);
}

/** The types that the CustomResourceDefinitions among `objects` define. */
export function customTypesOf(objects: readonly JsonObject[]): ResourceType[] {
  return objects.flatMap((object) => {
    if (object.kind !== 'CustomResourceDefinition') return [];
    const group = stringAt(object, ['spec', 'group']);
    const kind = stringAt(object, ['spec', 'names', 'kind']);
    const resource = stringAt(object, ['spec', 'names', 'plural']);
    if (!group || !kind || !resource) return [];
    const namespaced = stringAt(object, ['spec', 'scope']) !== 'Cluster';
    const versions = objectsAt(object, ['spec', 'versions']).map((version) => stringAt(version, ['name']) ?? 'v1');
    return (versions.length > 0 ? versions : ['v1']).map((version) => ({ group, version, kind, resource, namespaced }));
  });
}

function pluralOf(kind: string): string {
  const singular = kind.toLowerCase();
  if (/(s|x|z|ch|sh)$/.test(singular)) return `${singular}es`;
  return /[^aeiou]y$/.test(singular) ? `${singular.slice(0, -1)}ies` : `${singular}s`;
}
