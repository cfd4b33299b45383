// Objects in a cluster: get, list, apply, patch and watch.
import { isObject, stringAt, type JsonObject } from '../documents/json.js';
import { ApiError, hasCode } from './api-error.js';
import { apiPath, Discovery, type ApiResource } from './discovery.js';
import type { CallOptions, Transport } from './transport.js';

export interface Address {
  /** Empty means all of them. It is ignored for a cluster-scoped type. */
  namespace?: string;
  name?: string;
  subresource?: string;
}

export interface ListOptions extends CallOptions {
  /** Empty means all of them. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Objects a page. The default is 500. */
  limit?: number;
}

export interface Page {
  /** Each with its `apiVersion` and `kind`. */
  items: JsonObject[];
  resourceVersion: string;
  bytes: number;
}

const FIELD_MANAGER = 'tollgate';

/** Every method rejects with an ApiError when the API server cannot be asked or says no. */
export class ClusterClient {
  readonly transport: Transport;
  readonly discovery: Discovery;
  /** The namespace of the kubeconfig's context, or the pod's own. */
  readonly namespace: string;

  constructor(transport: Transport, namespace: string) {
    this.transport = transport;
    this.discovery = new Discovery(transport);
    this.namespace = namespace;
  }

  /** Null when there is no such object, and when no object could have such a name. */
  async get(type: ApiResource, address: Address, options?: CallOptions): Promise<JsonObject | null> {
    if (!isSegment(address.name) || (type.namespaced && !isSegment(address.namespace))) return null;
    try {
      return (await this.transport.call('GET', pathOf(type, address), options)).value;
    } catch (error) {
      if (!hasCode(error, 404)) throw error;
      // A 404 without a Status may be a proxy's, or that of an API server that is still starting.
      if ((error as ApiError).reason !== 'NotFound' && (await this.discovery.serves(type, options))) throw error;
      return null;
    }
  }

  /** One page is held at a time. A type that is not served is an ApiError with the code 404. */
  async *pages(type: ApiResource, options: ListOptions = {}): AsyncGenerator<Page> {
    const { namespace, labelSelector, fieldSelector, limit = 500 } = options;
    if (type.namespaced && namespace && !isSegment(namespace)) return;
    let next: string | undefined;
    do {
      const query = queryOf({ labelSelector, fieldSelector, limit, continue: next });
      const { value, bytes } = await this.transport.call('GET', pathOf(type, { namespace }) + query, options);
      if (value.items !== null && !Array.isArray(value.items)) {
        throw new ApiError(`the API server's list of ${type.resource} has no items`, 200, 'Malformed');
      }
      const items = (value.items ?? []).filter(isObject).map((item) => withType(type, item));
      next = stringAt(value, ['metadata', 'continue']);
      yield { items, bytes, resourceVersion: stringAt(value, ['metadata', 'resourceVersion']) ?? '' };
    } while (next);
  }

  /** Server-side apply, which creates the object if need be and takes over the fields that it sets. */
  async apply(type: ApiResource, object: JsonObject, options?: CallOptions): Promise<JsonObject> {
    const [namespace, name] = ['namespace', 'name'].map((key) => stringAt(object, ['metadata', key]));
    const path = pathOf(type, { namespace, name }) + queryOf({ fieldManager: FIELD_MANAGER, force: true });
    const headers = { 'content-type': 'application/apply-patch+yaml' };
    return (await this.transport.call('PATCH', path, { ...options, headers, body: withType(type, object) })).value;
  }

  /** A JSON merge patch. With `metadata.resourceVersion` in it, it fails with 409 if another write came first. */
  async merge(type: ApiResource, address: Address, patch: unknown, options?: CallOptions): Promise<JsonObject> {
    const path = pathOf(type, address) + queryOf({ fieldManager: FIELD_MANAGER });
    const headers = { 'content-type': 'application/merge-patch+json' };
    return (await this.transport.call('PATCH', path, { ...options, headers, body: patch })).value;
  }

  /** Hands over the events since `resourceVersion`, for about `seconds`. */
  watch(
    type: ApiResource,
    options: ListOptions & { resourceVersion: string; seconds: number },
    onEvent: (event: JsonObject) => void,
  ): Promise<void> {
    const { namespace, labelSelector, fieldSelector, resourceVersion, seconds, signal } = options;
    const watching = { watch: true, allowWatchBookmarks: true, timeoutSeconds: seconds, resourceVersion };
    const path = pathOf(type, { namespace }) + queryOf({ ...watching, labelSelector, fieldSelector });
    // The deadline ends a watch whose connection has died without a word.
    return this.transport.stream(path, { signal, deadline: performance.now() + (seconds + 5) * 1000 }, onEvent);
  }
}

export function pathOf(type: ApiResource, { namespace, name, subresource }: Address = {}): string {
  const scope = type.namespaced && namespace ? ['namespaces', namespace] : [];
  const segments = [...scope, type.resource, name, subresource].filter((segment) => segment !== undefined);
  return `${apiPath(type.apiVersion)}/${segments.map(encodeURIComponent).join('/')}`;
}

/** Kubernetes' rule for all names. They come from users' objects, and `..` or `a/b` would address something else. */
function isSegment(name: string | undefined): boolean {
  return !!name && name.length <= 1024 && !/^\.\.?$|[/%]|\p{Surrogate}/u.test(name);
}

function queryOf(values: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(values).filter(([, value]) => value !== undefined);
  return `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

function withType({ apiVersion, kind }: ApiResource, object: JsonObject): JsonObject {
  return { apiVersion, kind, ...object };
}
