import { compile } from '../compiler/compile.js';
import type { GroupInfo } from '../compiler/manifest.js';
import { isObject, jsonEquals, type Json } from '../documents/json.js';
import type { Phase } from '../formats/rules.js';
import type { AdmissionReviewResponse } from '../kubernetes/admission.js';
import type { DecideOptions, Decision } from './decision.js';
import type { FactSource } from './facts.js';
import { Hearing } from './hearing.js';
import { inputOf, type ReviewBytes } from './input.js';
import { Inquiry } from './inquiry.js';
import { DEFAULT_TIME_MS } from './limits.js';
import { Passes } from './mutation/passes.js';
import { PolicyModule } from './policy-module.js';
import { replay } from './mutation/replay.js';
import { reviewOf } from './response.js';
import { validate } from './validation.js';

export interface EngineOptions {
  facts: FactSource;
  /** The secret for keyed digests. It never enters a module. */
  digestKey?: string | Uint8Array;
  /** As in a cluster, a policy without a binding does nothing. */
  serving?: boolean;
}

export type { ReviewBytes };

/** The one decision path: a review and facts in, a decision out. It keeps nothing from one request to the next. */
export class Engine {
  readonly groups: readonly GroupInfo[];
  readonly notes: Readonly<Record<string, Json>>;
  private readonly modules: PolicyModule[];
  private readonly facts: FactSource;
  private readonly digestKey: Uint8Array | undefined;

  /** Modules mutate in the order given. With none, every well-formed request is allowed. */
  constructor(modules: readonly Uint8Array[], { facts, digestKey, serving = false }: EngineOptions) {
    this.facts = facts;
    this.digestKey = digestKey === undefined ? undefined : Buffer.from(digestKey);
    const given = modules.length > 0 ? modules : [compile({ groups: [], definitions: [], modules: {}, notes: {} })];
    this.modules = given.map((bytes) => new PolicyModule(bytes));
    if (serving) for (const module of this.modules) module.passOverUnbound();
    this.groups = this.modules.flatMap(({ groups }) => groups).filter(({ unbound }) => !(serving && unbound));
    const notes: Record<string, Json> = {};
    for (const { manifest } of this.modules) {
      for (const [key, note] of Object.entries(manifest.notes)) notes[key] = mergeNotes(notes[key], note);
    }
    this.notes = notes;
  }

  /** The size of the modules' memories. */
  get memoryBytes(): number {
    return this.modules.reduce((total, { instance }) => total + instance.memoryBytes, 0);
  }

  /** Rejects with a MalformedReviewError when the bytes are not a review. */
  async decide(phase: Phase, review: ReviewBytes, options: DecideOptions = {}): Promise<Decision> {
    const input = inputOf(review);
    const { facts = this.facts, deadline = performance.now() + DEFAULT_TIME_MS, now } = options;
    const mutating = (): Hearing => new Hearing('mutate', new Inquiry(facts, deadline, this.digestKey, now), options);
    if (phase === 'mutate') return new Passes(input, mutating()).run(this.modules);
    const inquiry = new Inquiry(facts, deadline, this.digestKey, now, () => replay(this.modules, input, mutating()));
    const hearing = new Hearing(phase, inquiry, options);
    for (const module of this.modules) await validate(module, input, hearing);
    return hearing.findings.finish();
  }

  async validate(review: ReviewBytes, options?: DecideOptions): Promise<AdmissionReviewResponse> {
    return reviewOf(await this.decide('validate', review, options));
  }

  async mutate(review: ReviewBytes, options?: DecideOptions): Promise<AdmissionReviewResponse> {
    return reviewOf(await this.decide('mutate', review, options));
  }
}

/** Each module has noted only its own built-ins and Workloads. */
function mergeNotes(earlier: Json | undefined, later: Json): Json {
  if (Array.isArray(earlier) && Array.isArray(later)) {
    return [...earlier, ...later.filter((item) => !earlier.some((known) => jsonEquals(known, item)))];
  }
  return isObject(earlier) && isObject(later) ? { ...earlier, ...later } : later;
}
