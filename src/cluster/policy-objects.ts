// The Policies, Workloads and Exceptions that a cluster holds, and their status.
import { jsonEquals, stringAt, valueAt, type Json, type JsonObject } from '../documents/json.js';
import { objectsAt } from '../kubernetes/fields.js';
import { hasCode } from './api-error.js';
import type { ClusterClient } from './client.js';
import type { ApiResource } from './discovery.js';
import { versionOf } from './kept-object.js';
import { Mirror, nameOf } from './mirror.js';

/** Each may refer to those before it. */
export const POLICY_TYPES: readonly ApiResource[] = [
  { apiVersion: 'tollgate.dev/v1', kind: 'Workload', resource: 'workloads', namespaced: false },
  { apiVersion: 'tollgate.dev/v1', kind: 'Policy', resource: 'policies', namespaced: false },
  { apiVersion: 'tollgate.dev/v1', kind: 'Exception', resource: 'exceptions', namespaced: false },
];

export interface PolicyStatus {
  reason: 'Loaded' | 'KeptLastGood' | 'Refused';
  message: string;
  /** The spec in force in place of a bad edit. It is stored so that a replica that starts later enforces it too. */
  lastGoodSpec?: Json;
}

/** Replicas that disagree, as during an upgrade, overwrite each other no more often than this. */
const REPEAT_MS = 30_000;
const MAX_MESSAGE = 8000;

export class PolicyObjects {
  readonly #client: ClusterClient;
  readonly #mirrors: Mirror[];
  readonly #written = new Map<string, number>();

  constructor(client: ClusterClient, signal: AbortSignal, onChange: () => void) {
    this.#client = client;
    this.#mirrors = POLICY_TYPES.map((type) => new Mirror(client, type, { signal, onChange }));
  }

  /** Undefined until all three kinds have been listed. Without the CRDs it is empty. */
  get all(): JsonObject[] | undefined {
    if (this.#mirrors.some(({ objects }) => !objects)) return undefined;
    return this.#mirrors.flatMap(({ objects }) => byName(objects));
  }

  get failure(): Error | undefined {
    return this.#mirrors.find(({ failure }) => failure)?.failure;
  }

  /** What the cluster holds at this moment, which the watches may not have brought yet. */
  async read(deadline: number): Promise<JsonObject[]> {
    const lists = await Promise.all(this.#mirrors.map((mirror) => mirror.read(deadline)));
    return lists.flatMap(({ objects }) => byName(objects));
  }

  /** Writes the status unless the object has it already. */
  async report(object: JsonObject, { reason, message, lastGoodSpec }: PolicyStatus): Promise<void> {
    const type = POLICY_TYPES.find(({ kind }) => kind === object.kind);
    const condition = {
      type: 'Ready',
      status: reason === 'Loaded' ? 'True' : 'False',
      reason,
      message: message.slice(0, MAX_MESSAGE),
      observedGeneration: valueAt(object, ['metadata', 'generation']) ?? 0,
    };
    const { lastTransitionTime, ...stored } = objectsAt(object, ['status', 'conditions'])[0] ?? {};
    if (!type || jsonEquals(stored, condition)) return;

    const now = performance.now();
    for (const [key, at] of this.#written) if (now - at > REPEAT_MS) this.#written.delete(key);
    const key = JSON.stringify([stringAt(object, ['metadata', 'uid']), condition]);
    if (this.#written.has(key)) return;

    const since = stored.status === condition.status ? lastTransitionTime : undefined;
    const status = {
      conditions: [{ ...condition, lastTransitionTime: since ?? new Date().toISOString().replace(/\.\d+/, '') }],
      // A replica that knows no good version leaves alone the one that another has stored.
      ...(reason !== 'Refused' && { lastGood: lastGoodSpec === undefined ? null : [lastGoodSpec] }),
    };
    try {
      const patch = { metadata: { resourceVersion: versionOf(object) }, status };
      await this.#client.merge(type, { name: nameOf(object), subresource: 'status' }, patch);
      this.#written.set(key, now);
    } catch (error) {
      if (!hasCode(error, 409) && !hasCode(error, 404)) throw error;
    }
  }
}

/** It is stored as a list of one, since a merge patch replaces a list whole but would mix two maps. */
export function lastGoodSpecOf(object: JsonObject): Json | undefined {
  return valueAt(object, ['status', 'lastGood', 0]);
}

function byName(objects: Map<string, JsonObject> | undefined): JsonObject[] {
  return [...(objects?.values() ?? [])].sort((left, right) => (nameOf(left) < nameOf(right) ? -1 : 1));
}
