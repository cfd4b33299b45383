// Which types a cluster serves.
import { LRUCache } from 'lru-cache';
import type { ObjectType } from '../engine/facts.js';
import { ApiError, hasCode } from './api-error.js';
import type { CallOptions, Transport } from './transport.js';

/** Enough to address the objects of one type. */
export interface ApiResource {
  apiVersion: string;
  kind: string;
  resource: string;
  namespaced: boolean;
}

export interface ServedType extends ApiResource {
  group: string;
  verbs: string[];
  /** With the kind of object that a request to each carries. */
  subresources: { name: string; group: string; kind: string }[];
}

interface ResourceList {
  resources?: { name: string; kind: string; namespaced: boolean }[];
}

interface AggregatedResource {
  resource: string;
  responseKind?: { group?: string; kind: string };
  scope: string;
  verbs?: string[];
  subresources?: { subresource: string; responseKind?: { group?: string; kind: string } }[];
}

interface AggregatedList {
  kind?: string;
  items?: { metadata?: { name?: string }; versions?: { version: string; resources?: AggregatedResource[] }[] }[];
}

const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList';
const API_VERSION = /^([a-z0-9]([-a-z0-9.]*[a-z0-9])?\/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

export function apiPath(apiVersion: string): string {
  return `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
}

export class Discovery {
  readonly #transport: Transport;
  readonly #versions = new LRUCache<string, ApiResource[]>({ max: 500, ttl: 60_000 });
  readonly #roots = new Map<string, { etag?: string; types: ServedType[] }>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Undefined only when the API server has just said that it serves no such type. */
  async resolve(type: ObjectType, options?: CallOptions): Promise<ApiResource | undefined> {
    if (!API_VERSION.test(type.apiVersion)) return undefined;
    const wanted = ({ kind, resource }: ApiResource): boolean =>
      'kind' in type ? kind === type.kind : resource === type.resource;
    return (
      this.#versions.get(type.apiVersion)?.find(wanted) ?? (await this.#read(type.apiVersion, options)).find(wanted)
    );
  }

  /** Asks the API server again, whatever is remembered. */
  async serves({ apiVersion, resource }: ApiResource, options?: CallOptions): Promise<boolean> {
    return (await this.#read(apiVersion, options)).some((served) => served.resource === resource);
  }

  /** Every resource once, in the most preferred version that has it. Asking again is cheap while nothing changes. */
  async all(options?: CallOptions): Promise<ServedType[]> {
    return (await Promise.all(['/api', '/apis'].map((root) => this.#readRoot(root, options)))).flat();
  }

  async #read(apiVersion: string, options?: CallOptions): Promise<ApiResource[]> {
    let list: ResourceList;
    try {
      list = (await this.#transport.call('GET', apiPath(apiVersion), options)).value;
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
      this.#versions.delete(apiVersion);
      return [];
    }
    if (!Array.isArray(list.resources))
      throw new ApiError(`discovery of ${apiVersion} lists nothing`, 200, 'Malformed');
    const types = list.resources
      .filter(({ name }) => !name.includes('/'))
      .map(({ name, kind, namespaced }) => ({ apiVersion, kind, resource: name, namespaced }));
    this.#versions.set(apiVersion, types);
    return types;
  }

  async #readRoot(root: string, options?: CallOptions): Promise<ServedType[]> {
    const known = this.#roots.get(root);
    const headers = { accept: AGGREGATED, ...(known?.etag && { 'if-none-match': known.etag }) };
    const { value, etag, bytes } = await this.#transport.call('GET', root, { ...options, headers });
    if (known && bytes === 0) return known.types;
    const types = typesIn(value);
    this.#roots.set(root, { etag, types });
    return types;
  }
}

function typesIn({ kind, items = [] }: AggregatedList): ServedType[] {
  if (kind !== 'APIGroupDiscoveryList') {
    throw new ApiError('the API server has no aggregated discovery, which came with Kubernetes 1.30', 200, 'Malformed');
  }
  return items.flatMap(({ metadata, versions = [] }) => {
    const group = metadata?.name ?? '';
    const types = new Map<string, ServedType>();
    for (const { version, resources = [] } of versions) {
      for (const found of resources) {
        if (!types.has(found.resource)) types.set(found.resource, servedType(group, version, found));
      }
    }
    return [...types.values()];
  });
}

function servedType(group: string, version: string, found: AggregatedResource): ServedType {
  return {
    group,
    apiVersion: group ? `${group}/${version}` : version,
    kind: found.responseKind?.kind ?? '',
    resource: found.resource,
    namespaced: found.scope === 'Namespaced',
    verbs: found.verbs ?? [],
    subresources: (found.subresources ?? []).map(({ subresource, responseKind }) => ({
      name: subresource,
      group: responseKind?.group || group,
      kind: responseKind?.kind ?? '',
    })),
  };
}
