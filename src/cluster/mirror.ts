// A local copy of some objects, kept current by a watch.
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, stringAt, valueAt, type JsonObject } from '../documents/json.js';
import { ApiError, hasCode } from './api-error.js';
import type { ClusterClient } from './client.js';
import type { ApiResource } from './discovery.js';

export interface MirrorOptions {
  namespace?: string;
  /** Only the object of this name, which RBAC can grant by name. */
  name?: string;
  signal: AbortSignal;
  onChange?(): void;
}

const WATCH_SECONDS = 60;
const RETRY_MS = { first: 100, longest: 2000 };

/** While the API server cannot be asked it keeps what it has. A type that is not served has no objects. */
export class Mirror {
  /** By name. Undefined until they have been listed once. */
  objects: Map<string, JsonObject> | undefined;
  /** Why the copy may be out of date. */
  failure: Error | undefined;

  readonly #client: ClusterClient;
  readonly #type: ApiResource;
  readonly #options: MirrorOptions;

  constructor(client: ClusterClient, type: ApiResource, options: MirrorOptions) {
    this.#client = client;
    this.#type = type;
    this.#options = options;
    void this.#run();
  }

  /** Asks the API server, for a caller that cannot bear the watch's lag. */
  async read(deadline?: number): Promise<{ objects: Map<string, JsonObject>; resourceVersion?: string }> {
    const objects = new Map<string, JsonObject>();
    let resourceVersion = '';
    try {
      for await (const page of this.#client.pages(this.#type, { ...this.#scope(), deadline })) {
        for (const object of page.items) objects.set(nameOf(object), object);
        resourceVersion = page.resourceVersion;
      }
    } catch (error) {
      // With nothing to lose, a 404 needs no second opinion.
      if (hasCode(error, 404) && this.objects?.size === 0) return { objects: new Map() };
      // RBAC comes before routing, so a type that does not exist can also be a 403.
      const mayBeUnserved = hasCode(error, 404) || hasCode(error, 403);
      if (!mayBeUnserved || (await this.#client.discovery.serves(this.#type, { deadline }))) throw error;
      return { objects: new Map() };
    }
    return { objects, resourceVersion };
  }

  async #run(): Promise<void> {
    const { signal } = this.#options;
    let delay = RETRY_MS.first;
    while (!signal.aborted) {
      const start = performance.now();
      try {
        const { objects, resourceVersion } = await this.read();
        const changed = !this.objects || this.failure || objects.size > 0 || this.objects.size > 0;
        [this.objects, this.failure] = [objects, undefined];
        if (changed) this.#options.onChange?.();
        if (resourceVersion !== undefined) await this.#follow(objects, resourceVersion);
      } catch (error) {
        // 410: the watch is too far behind, and listing again is the cure.
        if (!signal.aborted && !hasCode(error, 410)) {
          this.failure = error as Error;
          this.#options.onChange?.();
        }
      }
      if (performance.now() - start > WATCH_SECONDS * 1000) delay = RETRY_MS.first;
      await sleep(delay * (1 - Math.random() / 4), undefined, { ref: false });
      delay = Math.min(delay * 2, RETRY_MS.longest);
    }
  }

  /** Returns when a watch ends early, as it does when the API server stops or the type is removed. */
  async #follow(objects: Map<string, JsonObject>, resourceVersion: string): Promise<void> {
    for (let start = -Infinity; performance.now() - start > (WATCH_SECONDS * 1000) / 2;) {
      start = performance.now();
      await this.#client.watch(this.#type, { ...this.#scope(), resourceVersion, seconds: WATCH_SECONDS }, (event) => {
        const { type, object } = event;
        if (!isObject(object)) return;
        if (type === 'ERROR') {
          const code = Number(valueAt(object, ['code']));
          throw new ApiError(`the watch failed: ${stringAt(object, ['message'])}`, code, '');
        }
        resourceVersion = stringAt(object, ['metadata', 'resourceVersion']) ?? resourceVersion;
        if (type === 'BOOKMARK') return;
        if (type === 'DELETED') objects.delete(nameOf(object));
        else objects.set(nameOf(object), object);
        this.#options.onChange?.();
      });
    }
  }

  #scope() {
    const { namespace, name, signal } = this.#options;
    return { namespace, fieldSelector: name && `metadata.name=${name}`, signal };
  }
}

export function nameOf(object: JsonObject): string {
  return stringAt(object, ['metadata', 'name']) ?? '';
}
