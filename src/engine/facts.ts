import type { Json } from '../documents/json.js';
import type { AccessRequest } from '../kubernetes/admission.js';

/** A type of object, by its kind or by its resource name. */
export type ObjectType = { apiVersion: string } & ({ kind: string } | { resource: string });

export type Question =
  /** Answered with `{allowed, reason}`. */
  | ({ type: 'access' } & AccessRequest)
  /** Answered with the object, or null if there is none. `namespace` is ignored for a cluster-scoped type. */
  | ({ type: 'object'; namespace: string; name: string } & ObjectType)
  /** Answered with a list of objects. An empty `namespace` means all of them. */
  | ({ type: 'list'; namespace: string } & ObjectType);

/** What a policy may know beyond the request: a cluster, or files that stand for one. */
export interface FactSource {
  /**
   * An answer that is already at hand is returned as it is, which spares an evaluation. A fact that cannot be had is
   * a throw or a rejection, never "absent" or "allowed". `deadline` is on the clock of `performance.now()`.
   */
  answer(question: Question, deadline: number): Json | Promise<Json>;
}
