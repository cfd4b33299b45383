// The one rule model. Every format lowers to it, and the compiler knows nothing else.
import type { Expr } from '../cel/ast.js';
import type { Position } from '../documents/diagnostic.js';
import type { Json } from '../documents/json.js';
import type { Operation } from '../kubernetes/admission.js';

export type Action = 'Deny' | 'Warn' | 'Audit';
export type Phase = 'validate' | 'mutate';

export interface RuleSet {
  /** In the order in which they run. */
  groups: RuleGroup[];
  /** Seen by every group, and computed at most once an evaluation. */
  definitions: Definition[];
  /** Wasm modules that other compilers made, by the key that a `delegate` rule names. */
  modules: Record<string, Uint8Array>;
  /** What tools need to know of the policies when they have only the built module, such as the Workloads. */
  notes: Record<string, Json>;
}

/**
 * A name for an expression, evaluated when first read. A name is looked up in the rule, the group, the rule set and
 * then among the roots: `object`, `oldObject` (both null when absent), `@request`, `@subject` and `@item`.
 * `variables.x` in an expression reads the definition of that whole name.
 */
export interface Definition {
  name: string;
  value: Expr;
}

/** In a list of conditions a false one wins over one that errs, as with `&&`. */
export interface Condition {
  /** What it means when the test is false, for explanations: "the namespace is not one of ci, team-*". */
  unmet: string;
  test: Expr;
}

/** Rules of one policy that share a phase and a match. A policy may lower to several groups. */
export interface RuleGroup {
  policy: string;
  phase: Phase;
  position: Position;
  /** What an error in the group's own expressions leads to. */
  actions: Action[];
  failurePolicy: 'Fail' | 'Ignore';
  reach: Reach;
  /**
   * A label without which the group cannot match, which like `reach` only saves time. `among` names a definition of
   * the rule set that lists the label maps in which to look.
   */
  label?: { among: string; key: string; values: string[] };
  /** Decides whether the request concerns the group at all. It cannot read `@subject`. */
  match: Condition[];
  /** A list. The rest of the group runs once for each element, as `@subject`: each pod, or each parameter object. */
  subjects?: Expr;
  /** Where the subject lies in the object, as a list of keys and indexes. */
  subjectPath?: Expr;
  /** Decides whether the rules run for this subject. */
  conditions: Condition[];
  /** Computed at most once a subject. */
  definitions: Definition[];
  /** When true, a violation that the old object also had is only a warning. */
  idle?: Expr;
  /** A list of paths in the object. What a mutation changes at or under one of them is undone. */
  frozen?: Expr;
  /**
   * How often mutations run. `untilStable`, the default, repeats them and reports a conflict. The other two are
   * Kubernetes' reinvocation policies. Under them `match` sees the object as it was before any policy ran, and all
   * rules run for one subject before the next, whose `conditions` are decided once.
   */
  reinvocation?: 'untilStable' | 'IfNeeded' | 'Never';
  /** A policy without a binding. A server passes over it, also in a module that was built offline. */
  unbound?: boolean;
  rules: Rule[];
}

/**
 * A bound on the requests that `match` can accept, as plain data. It narrows the webhook configuration and lets the
 * module pass over a group at no cost, so it may be too wide but never too narrow. An absent field bounds nothing.
 */
export interface Reach {
  operations?: Operation[];
  /** By `request.kind`. A group or a kind may be `*`. */
  kinds?: { group: string; kind: string }[];
  /** By `request.resource`, written as in a webhook's rules. */
  resources?: { apiGroups: string[]; apiVersions: string[]; resources: string[] }[];
  /** Exact values of `request.namespace`, in which '' stands for none. */
  namespaces?: string[];
  /** What `request.namespace` starts with. */
  namespacePrefixes?: string[];
}

export interface Rule {
  name: string;
  position: Position;
  actions: Action[];
  /** Decides whether the rule runs for this subject. Exceptions are added here. */
  conditions: Condition[];
  /** A list, or a map for its keys. The rest of the rule runs once for each, as `@item`. */
  forEach?: Expr;
  /** Computed at most once an item. */
  definitions: Definition[];
  /** Items for which this is false are passed over. */
  where?: Expr;
  body: Validation | Mutation | Annotation | Delegation;
}

export interface Validation {
  type: 'validate';
  test: Expr;
  message: string;
  /** Replaces `message` when it gives a string that is not empty. */
  messageExpression?: Expr;
  /** A violation points at the last field of the object that `test` read or, if given, that this reads. */
  at?: Expr;
  /** A Kubernetes status reason, such as `Invalid`. The default is `Forbidden`. */
  reason?: string;
}

export interface Mutation {
  type: 'mutate';
  /** Applied in order. */
  changes: Change[];
}

export interface Change {
  /**
   * The value is a partial object, but a list of paths for `remove` and of operations for `jsonPatch`.
   * That of `overlay` is a list of Overlays, through which the other changes are made.
   */
  strategy:
    'overlay' | 'set' | 'default' | 'append' | 'remove' | 'jsonPatch' | 'applyConfiguration' | 'serverSideApply';
  value: Expr;
  /** The path in the object to which the value is relative. The default is the root. */
  target?: Expr;
}

/** An audit annotation. A value that is null or empty adds none. */
export interface Annotation {
  type: 'annotate';
  key: string;
  value: Expr;
}

/** A rule whose verdict comes from one of the rule set's `modules`. */
export interface Delegation {
  type: 'delegate';
  module: string;
  /** Handed to the module's runner with each request. */
  settings: Json;
}
