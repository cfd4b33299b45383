// Shorthands for the expressions that formats and macros put together.
import type { Json } from '../documents/json.js';
import type { Expr } from './ast.js';

export function constant(value: Json): Expr {
  return { kind: 'constant', value, offset: 0 };
}

export function identifier(name: string): Expr {
  return { kind: 'identifier', name, offset: 0 };
}

export function select(operand: Expr, field: string): Expr {
  return { kind: 'select', operand, field, optional: false, offset: 0 };
}

export function call(name: string, ...args: Expr[]): Expr {
  return { kind: 'call', name, member: false, args, offset: 0 };
}

export function list(values: readonly Expr[]): Expr {
  return { kind: 'list', elements: values.map((value) => ({ value, optional: false })), offset: 0 };
}

export function record(fields: Readonly<Record<string, Expr>>): Expr {
  const entries = Object.entries(fields).map(([key, value]) => ({ key: constant(key), value, optional: false }));
  return { kind: 'map', entries, offset: 0 };
}

export function allOf(tests: readonly Expr[]): Expr {
  return balanced('_&&_', tests) ?? constant(true);
}

export function anyOf(tests: readonly Expr[]): Expr {
  return balanced('_||_', tests) ?? constant(false);
}

/** A balanced tree keeps a long chain of one operator shallow. */
export function balanced(operator: string, operands: readonly Expr[]): Expr | undefined {
  if (operands.length < 2) return operands[0];
  const middle = Math.ceil(operands.length / 2);
  const halves = [operands.slice(0, middle), operands.slice(middle)];
  return call(operator, ...halves.flatMap((half) => balanced(operator, half) ?? []));
}
