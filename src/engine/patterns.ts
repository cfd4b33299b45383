// A pattern may come from the object under review, and a short one can take gigabytes to compile.
import type { RE2JS } from 're2js';
import { re2 } from '../documents/re2.js';
import { fail } from './functions/overloads.js';

const MAX_PATTERN_LENGTH = 16_384;
/** Ignoring case in a range takes a step for each character in it, and one beyond ASCII can hold a hundred thousand. */
const MAX_WIDE_RANGES = 32;
/** A class such as `\pL` has hundreds of ranges, which the parser copies and sorts for each mention. */
const MAX_UNICODE_CLASSES = 256;
/** Sizes are in instructions, each of which takes about this much memory, beside the ranges of its class. */
const INSTRUCTION_BYTES = 256;
const MAX_SIZE = 100_000;

/** A node of re2js's syntax tree. It does not promise this shape, so package.json pins its version. */
interface Syntax {
  op: number;
  runes: Int32Array;
  subs: Syntax[];
}
const LITERAL = 2;

const total = <T>(items: T[], sizeOf: (item: T) => number): number => items.reduce((sum, one) => sum + sizeOf(one), 0);
const instructionSize = ({ runes }: Pick<Syntax, 'runes'>): number => 1 + (4 * runes.length) / INSTRUCTION_BYTES;
const treeSize = (node: Syntax): number =>
  node.op === LITERAL ? node.runes.length : instructionSize(node) + total(node.subs, treeSize);

/** A counted repetition is compiled as that many copies. */
function isTooLarge(pattern: string): boolean {
  if (!/\{\d/.test(pattern)) return false;
  // Even parsing makes a node for each optional copy.
  if (total([...pattern.matchAll(/\{\d+,(\d{1,4})\}/g)], ([, most]) => Number(most)) > MAX_SIZE / 2) return true;
  const parsed = new (re2().RE2Set)();
  parsed.add(pattern);
  return total(parsed.regexps, treeSize) > MAX_SIZE;
}

/** Throws re2js's own error for an invalid pattern, and a plain one for a pattern past a limit. */
export function compilePattern(pattern: string): RE2JS {
  if (pattern.length > MAX_PATTERN_LENGTH) fail(`a regular expression may have ${MAX_PATTERN_LENGTH} characters`);
  if (/\(\?[msU]*i/.test(pattern) && (pattern.match(/-(\\x\{|\P{ASCII})/gu)?.length ?? 0) > MAX_WIDE_RANGES) {
    fail(`a regular expression that ignores case may have ${MAX_WIDE_RANGES} ranges beyond ASCII`);
  }
  if ((pattern.match(/\\p/gi)?.length ?? 0) > MAX_UNICODE_CLASSES) {
    fail(`a regular expression may have ${MAX_UNICODE_CLASSES} Unicode classes`);
  }
  return isTooLarge(pattern) ? fail('the regular expression repeats too much') : re2().RE2JS.compile(pattern);
}

/** In instructions, with the automaton that `test` has built as it went, which may come to 8 MiB. */
export function sizeOfPattern(regex: RE2JS): number {
  const { prog, onepass } = regex.re2();
  const instructions = total(prog.inst, instructionSize) + total(onepass?.inst ?? [], instructionSize);
  return Math.ceil(instructions + automatonBytes(regex) / INSTRUCTION_BYTES);
}

export function automatonBytes(regex: RE2JS): number {
  const { lazyDFA } = regex.re2();
  return lazyDFA ? lazyDFA.stateBudget - lazyDFA.memBudget : 0;
}
