// Facts from a live cluster.
import { LRUCache } from 'lru-cache';
import { isObject, stringAt, stringifyJson, valueAt, type Json, type JsonObject } from '../documents/json.js';
import type { FactSource, Question } from '../engine/facts.js';
import type { AccessRequest } from '../kubernetes/admission.js';
import { apiVersionOf, builtInTypes } from '../kubernetes/resources.js';
import { ApiError, hasCode, timedOut } from './api-error.js';
import type { ClusterClient } from './client.js';
import type { ApiResource } from './discovery.js';

export type FactOutcome = 'cached' | 'shared' | 'fetched' | 'error';
/** `seconds` is given for each call that was made. */
export type FactObserver = (type: Question['type'], outcome: FactOutcome, seconds?: number) => void;

const CACHE_LIFE_MS = 5000;
/** A refusal is kept only long enough to absorb a burst, so that a new grant works at once. */
const REFUSAL_LIFE_MS = 1000;
const CACHE_BYTES = 8 * 2 ** 20;
const MAX_LIST_BYTES = 16 * 2 ** 20;
const LIST_PAGE = 250;
/** Our error, which names the cause, must come before the engine's own deadline. */
const HEADROOM_MS = 25;

const CACHED_RESOURCES = new Set(['namespaces', 'nodes', 'runtimeclasses']);

type Lookup = Exclude<Question, { type: 'access' }>;

export class ClusterFacts implements FactSource {
  readonly #client: ClusterClient;
  readonly #observe: FactObserver | undefined;
  readonly #cache = new LRUCache<string, { answer: Json; until: number }>({ max: 20_000, maxSize: CACHE_BYTES });
  readonly #calls = new Map<string, Promise<Json>>();

  constructor(client: ClusterClient, observe?: FactObserver) {
    this.#client = client;
    this.#observe = observe;
  }

  answer(question: Question, deadline: number): Json | Promise<Json> {
    const key = JSON.stringify(question);
    const cached = this.#cache.get(key);
    if (!cached || performance.now() >= cached.until) return this.#ask(key, question, deadline - HEADROOM_MS);
    this.#observe?.(question.type, 'cached');
    return cached.answer;
  }

  async #ask(key: string, question: Question, deadline: number): Promise<Json> {
    const running = this.#calls.get(key);
    if (!running) {
      const call = this.#fetchAndKeep(key, question, deadline).finally(() => this.#calls.delete(key));
      this.#calls.set(key, call);
      return call;
    }
    this.#observe?.(question.type, 'shared');
    let timer: NodeJS.Timeout | undefined;
    const expiry = new Promise<undefined>((expire) => {
      timer = setTimeout(() => expire(undefined), Math.max(0, deadline - performance.now()));
    });
    try {
      const answer = await Promise.race([running, expiry]);
      if (answer !== undefined) return answer;
    } catch (error) {
      if (!(error instanceof ApiError) || error.reason !== 'Timeout') throw error;
      // The call ran out of its first asker's time, which may be less than ours.
      if (performance.now() + HEADROOM_MS < deadline) return this.#ask(key, question, deadline);
    } finally {
      clearTimeout(timer);
    }
    throw timedOut();
  }

  async #fetchAndKeep(key: string, question: Question, deadline: number): Promise<Json> {
    const start = performance.now();
    let outcome: FactOutcome = 'error';
    try {
      const answer = await (question.type === 'access'
        ? this.#review(question, deadline)
        : this.#lookUp(question, deadline));
      outcome = 'fetched';
      const life = lifeOf(question, answer);
      // An answer is as old as the question, however long it took to come.
      if (life)
        this.#cache.set(key, { answer, until: start + life }, { size: key.length + stringifyJson(answer).length });
      return answer;
    } finally {
      this.#observe?.(question.type, outcome, (performance.now() - start) / 1000);
    }
  }

  async #review(request: AccessRequest, deadline: number): Promise<Json> {
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    const { value } = await this.#client.transport.call('POST', path, { body: accessReview(request), deadline });
    const allowed = valueAt(value, ['status', 'allowed']);
    if (typeof allowed !== 'boolean')
      throw new ApiError('the access review came back without a verdict', 200, 'Malformed');
    const failure = stringAt(value, ['status', 'evaluationError']);
    if (failure && !allowed && valueAt(value, ['status', 'denied']) !== true) {
      throw new ApiError(`the API server could not decide the access review: ${failure}`, 200, 'Undecided');
    }
    return { allowed, reason: stringAt(value, ['status', 'reason']) ?? '' };
  }

  async #lookUp(question: Lookup, deadline: number): Promise<Json> {
    const type = builtInType(question) ?? (await this.#client.discovery.resolve(question, { deadline }));
    if (question.type === 'list') return type ? this.#list(type, question.namespace, deadline) : [];
    const object = type && (await this.#client.get(type, question, { deadline }));
    return object ? withoutManagedFields(object) : null;
  }

  async #list(type: ApiResource, namespace: string, deadline: number): Promise<Json> {
    const objects: JsonObject[] = [];
    let bytes = 0;
    try {
      for await (const page of this.#client.pages(type, { namespace, deadline, limit: LIST_PAGE })) {
        if ((bytes += page.bytes) > MAX_LIST_BYTES) {
          throw new Error(`the list of ${type.resource} is larger than ${MAX_LIST_BYTES / 2 ** 20} MiB`);
        }
        objects.push(...page.items.map(withoutManagedFields));
      }
    } catch (error) {
      if (!hasCode(error, 404) || (await this.#client.discovery.serves(type, { deadline }))) throw error;
      return [];
    }
    return objects;
  }
}

/** Kubernetes' own types need no discovery. */
function builtInType(question: Lookup): ApiResource | undefined {
  const type = builtInTypes().find(
    (known) =>
      ('kind' in question ? known.kind === question.kind : known.resource === question.resource) &&
      apiVersionOf(known) === question.apiVersion,
  );
  return type && { ...type, apiVersion: question.apiVersion };
}

function lifeOf(question: Question, answer: Json): number {
  if (question.type === 'access') return valueAt(answer, ['allowed']) ? CACHE_LIFE_MS : REFUSAL_LIFE_MS;
  const missed = answer === null || (Array.isArray(answer) && answer.length === 0);
  return !missed && CACHED_RESOURCES.has(builtInType(question)?.resource ?? '') ? CACHE_LIFE_MS : 0;
}

function accessReview({ user, resourceAttributes, nonResourceAttributes }: AccessRequest): unknown {
  const selector = (rawSelector?: string) => (rawSelector ? { rawSelector } : undefined);
  const spec = {
    user: user.username,
    uid: user.uid,
    groups: user.groups,
    extra: user.extra,
    nonResourceAttributes,
    resourceAttributes: resourceAttributes && {
      ...resourceAttributes,
      fieldSelector: selector(resourceAttributes.fieldSelector),
      labelSelector: selector(resourceAttributes.labelSelector),
    },
  };
  return { apiVersion: 'authorization.k8s.io/v1', kind: 'SubjectAccessReview', spec };
}

/** They are half of an object's size, and a manifest in `--context` has none. */
function withoutManagedFields(object: JsonObject): JsonObject {
  if (isObject(object.metadata)) delete object.metadata.managedFields;
  return object;
}
