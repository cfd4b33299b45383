// Judges what a cluster already holds, an object at a time. It keeps only counts, so its memory does not grow.
import { ApiError } from '../cluster/api-error.js';
import type { ApiResource } from '../cluster/discovery.js';
import { messageOf } from '../documents/diagnostic.js';
import { stringAt, valueAt, type Json, type JsonObject } from '../documents/json.js';
import { MalformedReviewError, type Violation } from '../engine/decision.js';
import type { FactSource } from '../engine/facts.js';
import { concealer, isSecret, notingSecrets } from '../engine/secrets.js';
import { admissionRequest, reviewBytes } from '../kubernetes/requests.js';
import { parseApiVersion } from '../kubernetes/resources.js';
import type { Workload } from '../kubernetes/workloads.js';
import { unlisted, type Gap } from './cluster-policies.js';
import { typeName, type Holdings } from './holdings.js';
import type { Policies } from './policies.js';
import { targetsOf, type Target } from './targets.js';
import { controllerOf, TolerationsInUse, type TolerationInUse } from './tolerations-in-use.js';

export interface Scope {
  /** Only this namespace, and nothing that is cluster-scoped. */
  namespace?: string;
  sparedNamespaces: readonly string[];
}

/** It holds nothing of the object but its identity. */
export interface AuditResult {
  type: ApiResource;
  /** Empty for a cluster-scoped object. */
  namespace: string;
  name: string;
  uid: string | undefined;
  allowed: boolean;
  /** The policies that matched. */
  matched: string[];
  violations: Violation[];
  skipped: { policy: string; rule: string }[];
}

export interface AuditOutcome {
  /** `denied` counts objects, and `warnings` and `errors` count violations. */
  summary: { objects: number; allowed: number; denied: number; warnings: number; errors: number };
  /** The rules that need an author, and for how many objects. */
  skipped: { policy: string; rule: string; objects: number }[];
  tolerations: TolerationInUse[];
  gaps: Gap[];
}

/** Where results go. The audit waits for each call, so a slow reader slows it down and nothing piles up. */
export interface Reporter {
  add(result: AuditResult): Promise<void>;
  /** It may add gaps of its own. */
  finish(outcome: AuditOutcome): Promise<void>;
}

const MOST_GAPS = 200;

export class Audit {
  readonly #summary = { objects: 0, allowed: 0, denied: 0, warnings: 0, errors: 0 };
  readonly #skipped = new Map<string, AuditOutcome['skipped'][number]>();
  readonly #gaps = new Map<string, Gap>();
  readonly #facts: FactSource = {
    answer: (question, deadline) => {
      const answer = this.policies.facts.answer(question, deadline);
      if (!(answer instanceof Promise)) return answer;
      return answer.catch((error: unknown): Json => {
        const about = question.type === 'access' ? 'access' : 'kind' in question ? question.kind : question.resource;
        this.#addGap({ about: `look-up of ${about}`, message: `cannot look up ${about}: ${messageOf(error)}` });
        throw error;
      });
    },
  };

  constructor(
    private readonly policies: Policies,
    private readonly holdings: Holdings,
    private readonly scope: Scope,
  ) {}

  async run(reporters: readonly Reporter[]): Promise<AuditOutcome> {
    const { engine, gate, gaps } = this.policies;
    const targets = await targetsOf(engine.groups, this.holdings);
    const kinds = new Set(targets.map(({ type }) => type.kind));
    const inUse = new TolerationsInUse(gate, this.#facts, engine.notes.workloads as Workload[] | undefined, kinds);
    for (const [index, target] of targets.entries()) {
      const isFirstVersion = targets.findIndex(({ type }) => typeName(type) === typeName(target.type)) === index;
      for await (const object of this.#objectsOf(target)) {
        const result = await this.#judge(object, target, isFirstVersion ? inUse : undefined);
        if (!result) continue;
        this.#count(result);
        for (const reporter of reporters) await reporter.add(result);
      }
    }
    const outcome = {
      summary: this.#summary,
      skipped: [...this.#skipped.values()],
      tolerations: inUse.all,
      gaps: [...gaps, ...this.#gaps.values()],
    };
    for (const reporter of reporters) await reporter.finish(outcome);
    return outcome;
  }

  async *#objectsOf({ type, namespaces }: Target): AsyncGenerator<JsonObject> {
    const { namespace: only, sparedNamespaces } = this.scope;
    if (only && !type.namespaced) return;
    const reached = type.namespaced && namespaces ? [...namespaces].sort() : [only];
    for (const namespace of reached.filter((name) => !only || name === only)) {
      try {
        for await (const object of this.holdings.objects(type, namespace)) {
          const home = stringAt(object, ['metadata', typeName(type) === 'namespaces' ? 'name' : 'namespace']) ?? '';
          if (!sparedNamespaces.includes(home) && !isOldRevision(object)) yield object;
        }
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.#addGap(unlisted(typeName(type), error));
      }
    }
  }

  async #judge(object: JsonObject, target: Target, inUse?: TolerationsInUse): Promise<AuditResult | undefined> {
    const { type, policies } = target;
    const text = (field: string): string | undefined => stringAt(object, ['metadata', field]);
    const [namespace, name] = [(type.namespaced && text('namespace')) || '', text('name') ?? ''];
    const customTypes = [{ ...type, ...parseApiVersion(type.apiVersion) }];
    const request = admissionRequest({ object, user: {}, customTypes });
    const secrets = [object].filter(isSecret);
    try {
      const options = { authorless: true, facts: notingSecrets(this.#facts, secrets) };
      const decision = await this.policies.engine.decide('validate', reviewBytes(request), options);
      await inUse?.add(request);
      const conceal = concealer([{ request, secrets }]);
      const violations = decision.violations
        .filter(({ policy }) => policies.has(policy))
        .map((violation) => ({ ...violation, message: conceal(violation.message) }));
      return {
        type: { ...type, apiVersion: stringAt(object, ['apiVersion']) ?? type.apiVersion },
        namespace,
        name,
        uid: text('uid'),
        violations,
        allowed: violations.every(({ action }) => action !== 'Deny'),
        matched: [...new Set(decision.matched)].filter((policy) => policies.has(policy)),
        skipped: decision.skipped.filter(({ policy }) => policies.has(policy)),
      };
    } catch (error) {
      if (!(error instanceof MalformedReviewError)) throw error;
      const title = `${type.kind} ${namespace && `${namespace}/`}${name}`;
      this.#addGap({ about: title, message: `cannot judge ${title}: ${error.message}` });
      return undefined;
    }
  }

  #count({ allowed, violations, skipped }: AuditResult): void {
    this.#summary.objects++;
    this.#summary[allowed ? 'allowed' : 'denied']++;
    for (const { cause, action } of violations) {
      if (cause === 'error') this.#summary.errors++;
      else if (action !== 'Deny') this.#summary.warnings++;
    }
    for (const { policy, rule } of skipped) {
      const key = JSON.stringify([policy, rule]);
      this.#skipped.set(key, { policy, rule, objects: (this.#skipped.get(key)?.objects ?? 0) + 1 });
    }
  }

  #addGap(gap: Gap): void {
    if (this.#gaps.size < MOST_GAPS && !this.#gaps.has(gap.about)) this.#gaps.set(gap.about, gap);
  }
}

/** A Deployment keeps ten of these. They run nothing, and would go on failing after the Deployment is mended. */
function isOldRevision(object: JsonObject): boolean {
  return object.kind === 'ReplicaSet' && valueAt(object, ['spec', 'replicas']) === 0 && !!controllerOf(object);
}
