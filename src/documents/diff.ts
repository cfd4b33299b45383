import { diffArrays } from 'diff';
import { printable } from './diagnostic.js';
import type { PrintedFile } from './print.js';

const CONTEXT_LINES = 3;

/** Aligning takes quadratic time. A stretch with more differences than this is shown as replaced whole. */
const MAX_ALIGNED_EDITS = 2000;

/** Each line has its line break, and starts with ` `, `-` or `+`. */
type MarkedLines = string[];

/** The change to a file in the form of `diff -u`, or nothing if there is none. */
export function unifiedDiff({ file, before, after }: PrintedFile): string {
  if (before === after) return '';
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const hunks = hunksOf(compare(linesOf(before), linesOf(after)));
  return `--- ${printable(file)}\n+++ ${printable(file)}\n${hunks.join('')}`;
}

/** Cuts at the lines that each side has once, such as objects' names, so that time grows in step with the objects. */
function compare(before: string[], after: string[]): MarkedLines {
  const inAfter = uniqueLines(after);
  const stretches: MarkedLines[] = [];
  let [from, to] = [0, 0];
  for (const [line, old] of uniqueLines(before)) {
    const now = inAfter.get(line);
    if (now === undefined || now < to) continue;
    stretches.push(align(before.slice(from, old), after.slice(to, now)), [` ${line}`]);
    [from, to] = [old + 1, now + 1];
  }
  stretches.push(align(before.slice(from), after.slice(to)));
  return stretches.flat();
}

function uniqueLines(lines: string[]): Map<string, number> {
  const indexes = new Map<string, number>();
  lines.forEach((line, index) => indexes.set(line, indexes.has(line) ? -1 : index));
  return new Map([...indexes].filter(([, index]) => index !== -1));
}

function align(before: string[], after: string[]): MarkedLines {
  const marked = (mark: string, lines: string[]): MarkedLines => lines.map((line) => mark + line);
  const runs = diffArrays(before, after, { maxEditLength: MAX_ALIGNED_EDITS });
  if (!runs) return [...marked('-', before), ...marked('+', after)];
  return runs.flatMap(({ added, removed, value }) => marked(added ? '+' : removed ? '-' : ' ', value));
}

function hunksOf(lines: MarkedLines): string[] {
  const ranges: { start: number; end: number }[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith(' ')) continue;
    const range = { start: Math.max(0, index - CONTEXT_LINES), end: index + CONTEXT_LINES + 1 };
    const last = ranges.at(-1);
    if (last && range.start <= last.end) last.end = range.end;
    else ranges.push(range);
  }

  let [added, removed] = [0, 0];
  return ranges.map(({ start, end }) => {
    const body = lines.slice(start, end);
    const count = (mark: string): number => body.filter((line) => line.startsWith(mark)).length;
    const span = (passed: number, length: number): string => `${length > 0 ? passed + 1 : passed},${length}`;
    const [plus, minus] = [count('+'), count('-')];
    const header = `@@ -${span(start - added, body.length - plus)} +${span(start - removed, body.length - minus)} @@\n`;
    [added, removed] = [added + plus, removed + minus];
    const ended = body.map((line) => (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
    return header + ended.join('');
  });
}
