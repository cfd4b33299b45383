// One object that all replicas keep together, with no leader: each write holds only if nobody else wrote first.
import { stringAt, type JsonObject } from '../documents/json.js';
import { hasCode } from './api-error.js';
import type { ClusterClient } from './client.js';
import type { ApiResource } from './discovery.js';
import { Mirror } from './mirror.js';

export interface KeptObjectOptions {
  type: ApiResource;
  namespace?: string;
  name: string;
  /** The name of the installation's ClusterRole, which owns what we create if there is one. */
  owner: string;
  signal: AbortSignal;
  /** A replica that is stopping creates nothing: whoever stopped it may be removing the webhooks on purpose. */
  stopping: AbortSignal;
  onChange?(): void;
}

/** An uninstall deletes the object and then our rights. This is time enough for the second to follow the first. */
const RECREATE_AFTER_MS = 3000;

const CLUSTER_ROLES: ApiResource = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  resource: 'clusterroles',
  namespaced: false,
};

export class KeptObject {
  readonly #client: ClusterClient;
  readonly #options: KeptObjectOptions;
  readonly #mirror: Mirror;
  #lastSeenAt = -Infinity;
  /** The version that our last write replaced. */
  #replaced: string | undefined;

  constructor(client: ClusterClient, options: KeptObjectOptions) {
    this.#client = client;
    this.#options = options;
    this.#mirror = new Mirror(client, options.type, options);
  }

  /** Null when it does not exist, undefined when that is not known yet. Throws if the API server cannot be asked. */
  read(): JsonObject | null | undefined {
    const { objects, failure } = this.#mirror;
    if (failure) throw failure;
    const object = objects && (objects.get(this.#options.name) ?? null);
    if (object) this.#lastSeenAt = performance.now();
    return object;
  }

  /** Whether a write based on `current` could succeed now. */
  isWritable(current: JsonObject | null): boolean {
    if (current) return versionOf(current) !== this.#replaced;
    return !this.#options.stopping.aborted && performance.now() - this.#lastSeenAt >= RECREATE_AFTER_MS;
  }

  /** Gives the stored object, or nothing when another write came first; the watch then brings that one. */
  async write(
    current: JsonObject | null,
    change: { metadata?: JsonObject } & Record<string, unknown>,
  ): Promise<JsonObject | undefined> {
    const { type, namespace, name } = this.#options;
    if (!current) {
      const metadata = { name, ...(namespace && { namespace }), ownerReferences: await this.#owners() };
      const created = await this.#client.apply(type, { ...(change as JsonObject), metadata });
      this.#lastSeenAt = performance.now();
      return created;
    }
    try {
      const metadata = { ...change.metadata, resourceVersion: versionOf(current) };
      const stored = await this.#client.merge(type, { namespace, name }, { ...change, metadata });
      if (versionOf(stored) !== versionOf(current)) this.#replaced = versionOf(current);
      return stored;
    } catch (error) {
      if (hasCode(error, 409) || hasCode(error, 404)) return undefined;
      throw error;
    }
  }

  /** With an owner, the garbage collector removes what an uninstall does not know of. */
  async #owners(): Promise<JsonObject[]> {
    const name = this.#options.owner;
    const role = await this.#client.get(CLUSTER_ROLES, { name }).catch((error: unknown) => {
      if (!hasCode(error, 403)) throw error;
    });
    const uid = role && stringAt(role, ['metadata', 'uid']);
    return uid ? [{ apiVersion: CLUSTER_ROLES.apiVersion, kind: CLUSTER_ROLES.kind, name, uid }] : [];
  }
}

export function versionOf(object: JsonObject): string | undefined {
  return stringAt(object, ['metadata', 'resourceVersion']);
}
