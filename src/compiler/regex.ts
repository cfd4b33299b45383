// A regular expression that is known at compile time is matched inside the module, which spares a host call
// for each text. re2js still parses and compiles it: this only lays out its instructions for wasm/functions/regex.ts.
import { re2 } from '../documents/re2.js';
import type { Constants } from './constants.js';
import { RegexOp } from './layout.js';

/** re2js does not promise this shape, so package.json pins its version and a test compares the two matchers. */
interface Instruction {
  op: number;
  out: number;
  arg: number;
  runes: ArrayLike<number>;
}

const Re2Op = { alt: 1, altMatch: 2, capture: 3, emptyWidth: 4, fail: 5, match: 6, nop: 7, rune: 8, anyButNewline: 11 };
const FOLD_CASE = 1;
/** Beyond ASCII, these are the only code points that fold to an ASCII letter. */
const OTHER_CASES = new Map([
  ['k', 0x212a],
  ['s', 0x17f],
]);

/** The address of the automaton, or undefined if the pattern is one for the host, as an invalid one is. */
export function compileRegex(constants: Constants, pattern: string): number | undefined {
  let program: { inst: Instruction[]; start: number };
  try {
    program = (re2().RE2JS.compile(pattern).re2() as unknown as { prog: typeof program }).prog;
  } catch {
    return undefined;
  }
  const tables = new Map<string, number>();
  const words = [program.inst.length, program.start];
  for (const instruction of program.inst) {
    const { op, out, arg } = instruction;
    if (op === Re2Op.alt || op === Re2Op.altMatch) words.push(RegexOp.Fork, out, arg, 0);
    else if (op === Re2Op.emptyWidth) words.push(RegexOp.Assert, out, arg, 0);
    else if (op === Re2Op.capture || op === Re2Op.nop) words.push(RegexOp.Assert, out, 0, 0);
    else if (op === Re2Op.match || op === Re2Op.fail)
      words.push(op === Re2Op.match ? RegexOp.Match : RegexOp.Fail, 0, 0, 0);
    else {
      const ranges = rangesOf(instruction);
      if (!ranges) return undefined;
      const table = tables.get(String(ranges)) ?? constants.record(ranges);
      tables.set(String(ranges), table);
      words.push(RegexOp.Take, out, ranges.length / 2, table);
    }
  }
  return constants.record(words);
}

/** Lowest and highest code points, in pairs. */
function rangesOf({ op, arg, runes }: Instruction): number[] | undefined {
  if (op < Re2Op.rune || op > Re2Op.anyButNewline) return undefined;
  const points = Array.from(runes);
  const [only] = points;
  if (points.length !== 1 || only === undefined) return points;
  if ((arg & FOLD_CASE) === 0) return [only, only];
  if (only > 0x7f) return undefined;
  const letter = String.fromCharCode(only).toLowerCase();
  const cases = new Set([letter.toUpperCase().charCodeAt(0), letter.charCodeAt(0), OTHER_CASES.get(letter) ?? only]);
  return [...cases].flatMap((point) => [point, point]);
}
