import type { Json, JsonObject, Path } from '../documents/json.js';
import type { Action } from '../formats/rules.js';
import type { PatchOperation } from '../kubernetes/admission.js';
import type { FactSource, Question } from './facts.js';

export interface Violation {
  policy: string;
  /** Empty when the policy failed before any rule ran. */
  rule: string;
  action: Action;
  message: string;
  /** The offending field, or the closest one that the object has. */
  path: Path;
  /**
   * `failed`: the rule said no. `old`: it also said no before this idle update, so it only warns.
   * `error`: it could not be evaluated. `change`: a mutation under Warn or Audit. `conflict`: mutations never settle.
   */
  cause: 'failed' | 'old' | 'error' | 'change' | 'conflict';
  /** A Kubernetes status reason, where the rule gives one. */
  reason?: string;
}

/** Enough of a request to log it, with none of its objects. */
export interface RequestSummary {
  operation: string;
  group: string;
  kind: string;
  namespace: string;
  name: string;
  user: string;
}

export interface Decision {
  uid: string;
  allowed: boolean;
  /** The names of the policies that matched. */
  matched: string[];
  violations: Violation[];
  auditAnnotations?: Record<string, string>;
  /** Empty unless the phase is `mutate` and the request is allowed. */
  patch: PatchOperation[];
  /** The object after the patch, when there is one. */
  object?: JsonObject;
  /** Who changed which field, in order. */
  changes: { policy: string; rule: string; patch: PatchOperation[] }[];
  /** Rules that needed the author of an `authorless` request. */
  skipped: { policy: string; rule: string }[];
  /** Present when there is a violation or a patch. */
  request?: RequestSummary;
  /** Present when asked for. */
  trace?: TraceEvent[];
}

export type TraceEvent = { policy: string } & (
  | { type: 'matched' }
  | { type: 'notMatched'; why: string }
  | { type: 'fact'; question: Question; answer?: Json; error?: string }
  /** One for each subject and item. A mutation has `failed` when it changes something, and `passed` when not. */
  | { type: 'rule'; rule: string; outcome: 'passed' | 'failed' | 'error' | 'skipped'; why?: string }
);

export interface DecideOptions {
  /** When the answer is due, on the clock of `performance.now()`. The default is 10 seconds away. */
  deadline?: number;
  /** The time that policies and Exceptions see. */
  now?: Date;
  /** Stands in for the engine's own facts. */
  facts?: FactSource;
  trace?: boolean;
  /** Nobody is known to have written the object, as in an audit. */
  authorless?: boolean;
}

/** The bytes are not an AdmissionReview that can be answered. A server replies 400 with the message. */
export class MalformedReviewError extends Error {
  override readonly name = 'MalformedReviewError';
}
