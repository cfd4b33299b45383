import type { Json } from '../documents/json.js';

/** A CEL expression with its macros expanded. `offset` counts UTF-16 units into the source text. */
export type Expr = { offset: number } & (
  | { kind: 'literal'; literal: Literal }
  /** Data that is known at compile time, such as a policy's parameters. */
  | { kind: 'constant'; value: Json }
  | { kind: 'identifier'; name: string }
  /** `operand.field`, or `operand.?field`. */
  | { kind: 'select'; operand: Expr; field: string; optional: boolean }
  | { kind: 'has'; operand: Expr; field: string }
  | Call
  | { kind: 'list'; elements: { value: Expr; optional: boolean }[] }
  | { kind: 'map'; entries: { key: Expr; value: Expr; optional: boolean }[] }
  /** `Object.spec{…}` or `JSONPatch{…}`. It evaluates to a map of its fields. */
  | { kind: 'message'; typeName: string; fields: { name: string; value: Expr; optional: boolean }[] }
  | Comprehension
  /** `cel.bind(name, value, body)`. */
  | { kind: 'bind'; name: string; value: Expr; body: Expr }
);

export type Literal =
  | { type: 'null' }
  | { type: 'bool'; value: boolean }
  | { type: 'int' | 'uint'; value: bigint }
  | { type: 'double'; value: number }
  | { type: 'string'; value: string }
  | { type: 'bytes'; value: Uint8Array }
  /** A type used as a value, by the name that `type()` gives it: `int`, `null_type`, `google.protobuf.Duration`. */
  | { type: 'type'; value: string };

/**
 * Operators have the specification's names: `_&&_`, `_?_:_`, `!_`, `-_`, `_+_`, `_[_]`, `_[?_]`, `@in`.
 * A namespaced function has its whole name, as `sets.contains`.
 */
export interface Call {
  kind: 'call';
  name: string;
  /** Written `args[0].name(…)`. Only the checker tells the two styles apart. */
  member: boolean;
  args: Expr[];
}

/**
 * Every looping macro. With one variable it takes a list's elements or a map's keys. With two, the first takes the
 * index or key, and the second the element or value.
 */
export interface Comprehension {
  kind: 'comprehension';
  /** `list` collects each body, `map` files it under the first variable, and `entries` joins bodies that are maps. */
  result: 'all' | 'exists' | 'existsOne' | 'list' | 'map' | 'entries';
  range: Expr;
  variable: string;
  secondVariable?: string;
  filter?: Expr;
  body: Expr;
}
