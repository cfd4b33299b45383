import { NumberTerm, ObjectTerm, SetTerm, type Term } from '../terms.js';

export interface BuiltinContext {
  now: Date;
}

/** Returns undefined, or throws BadOperand, where OPA's own has no value. Any other throw fails the rule. */
export type Builtin = (operands: Term[], context: BuiltinContext) => Term | undefined;

/** In OPA a built-in that refuses its operands is undefined, and evaluation goes on. */
export class BadOperand extends Error {}

export function stringOf(term: Term | undefined): string {
  if (typeof term !== 'string') throw new BadOperand();
  return term;
}

export function integerOf(term: Term | undefined): bigint {
  const integer = term instanceof NumberTerm ? term.integer : undefined;
  if (integer === undefined) throw new BadOperand();
  return integer;
}

/** The elements of an array or a set. */
export function itemsOf(term: Term | undefined): Term[] {
  if (Array.isArray(term)) return term;
  if (term instanceof SetTerm) return term.items;
  throw new BadOperand();
}

export function entriesOf(term: Term | undefined): [key: Term, value: Term][] {
  if (term instanceof ObjectTerm) return term.entries;
  throw new BadOperand();
}

/** Runs a library's parser, whose refusal is the operand's fault. */
export function parsing<T>(parse: () => T): T {
  try {
    return parse();
  } catch {
    throw new BadOperand();
  }
}
