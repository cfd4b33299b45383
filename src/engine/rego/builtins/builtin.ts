import { isInt64 } from '../../../cel/go/strconv.js';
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

/** An int64 that is written as one. */
export function integerOf(term: Term | undefined): bigint {
  const integer = term instanceof NumberTerm ? term.integer : undefined;
  if (integer === undefined || !isInt64(integer)) throw new BadOperand();
  return integer;
}

/** A whole number, however it is written. A module writes the product of 2 and 1e9 as `2e+9`. */
export function wholeNumberOf(term: Term | undefined): bigint {
  const match = term instanceof NumberTerm && /^(-?\d+)(?:\.(\d*))?(?:e([-+]?\d{1,3}))?$/i.exec(term.text);
  if (!match) throw new BadOperand();
  const [, whole = '', fraction = '', exponent = '0'] = match;
  const power = Number(exponent) - fraction.length;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(power))];
  if (power < 0 && digits % scale !== 0n) throw new BadOperand();
  return power < 0 ? digits / scale : digits * scale;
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
