import { compile } from '../compiler/compile.js';
import type { GroupInfo } from '../compiler/manifest.js';
import type { Json } from '../documents/json.js';
import type { Phase } from '../formats/rules.js';
import type { AdmissionReviewResponse } from '../kubernetes/admission.js';
import { MalformedReviewError, type DecideOptions, type Decision } from './decision.js';
import { arrayBufferOf } from './draft.js';
import type { FactSource } from './facts.js';
import { Hearing } from './hearing.js';
import { Inquiry } from './inquiry.js';
import { DEFAULT_TIME_MS, LARGEST_REVIEW_BYTES } from './limits.js';
import { Mutation } from './mutation.js';
import { PolicyModule } from './policy-module.js';
import { replay } from './replay.js';
import { reviewOf } from './response.js';
import { validate } from './validation.js';

export interface EngineOptions {
  facts: FactSource;
  /** The secret for keyed digests. It never enters a module. */
  digestKey?: string | Uint8Array;
}

/** The body of a request: an AdmissionReview, as JSON. */
export type ReviewBytes = Uint8Array | ArrayBuffer | string;

/** The one decision path: a review and facts in, a decision out. It keeps nothing from one request to the next. */
export class Engine {
  readonly groups: readonly GroupInfo[];
  readonly notes: Readonly<Record<string, Json>>;
  private readonly modules: PolicyModule[];
  private readonly facts: FactSource;
  private readonly digestKey: Uint8Array | undefined;

  /** Modules mutate in the order given. With none, every well-formed request is allowed. */
  constructor(modules: readonly Uint8Array[], { facts, digestKey }: EngineOptions) {
    this.facts = facts;
    this.digestKey = digestKey === undefined ? undefined : Buffer.from(digestKey);
    const given = modules.length > 0 ? modules : [compile({ groups: [], definitions: [], modules: {}, notes: {} })];
    this.modules = given.map((bytes) => new PolicyModule(bytes));
    this.groups = this.modules.flatMap(({ groups }) => groups);
    this.notes = Object.assign({}, ...this.modules.map(({ manifest }) => manifest.notes)) as Record<string, Json>;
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
    if (phase === 'mutate') return new Mutation(input, mutating()).run(this.modules);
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

function inputOf(review: ReviewBytes): ArrayBuffer {
  const bytes = typeof review === 'string' ? Buffer.from(review) : review;
  if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) {
    throw new MalformedReviewError('the review must be given as bytes or text, not parsed');
  }
  if (bytes.byteLength > LARGEST_REVIEW_BYTES) {
    throw new MalformedReviewError(`the body is larger than ${LARGEST_REVIEW_BYTES / 2 ** 20} MiB`);
  }
  return bytes instanceof ArrayBuffer ? bytes : arrayBufferOf(bytes);
}
