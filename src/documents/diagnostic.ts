import { distance } from 'fastest-levenshtein';

/** A place in a file. Lines and columns count from 1. */
export interface Position {
  file: string;
  line: number;
  column: number;
  /** The text of that line, for showing under a message. */
  sourceLine?: string;
}

export interface Diagnostic {
  severity: 'error' | 'warning';
  message: string;
  position?: Position;
  /** What to do about it, such as "did you mean `image`?". */
  help?: string;
}

/** Input that the user has to correct. It is shown without a stack trace, and a command exits 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly diagnostics: readonly Diagnostic[];

  constructor(problem: string | readonly Diagnostic[]) {
    const diagnostics = typeof problem === 'string' ? [{ severity: 'error', message: problem } as const] : problem;
    super(diagnostics.map(renderDiagnostic).join('\n'));
    this.diagnostics = diagnostics;
  }
}

export function throwIfErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(({ severity }) => severity === 'error')) throw new InputError(diagnostics);
}

/** CI runners obey `##[command]` and `##vso[command]` anywhere in a line of a log, and `::command::` at its start. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]|#(?=#(?:vso)?\[)|:(?=:[a-z-]*[g-z])(?<=^\s*:)/giu;

/** Escapes what would let a user's text start a new line, steer a terminal or a CI runner, or reorder what is shown. */
export function printable(text: string): string {
  if (!/[^ -"$-~]|::/.test(text)) return text;
  return text.replace(UNPRINTABLE, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const EXCERPT_WIDTH = 160;

export function renderDiagnostic({ severity, message, position, help }: Diagnostic): string {
  const place = position ? `${position.file}:${position.line}:${position.column}: ` : '';
  const lines = [printable(`${place}${severity}: ${message}`)];
  if (position?.sourceLine !== undefined) {
    const text = position.sourceLine.replaceAll('\t', ' ');
    const start = text.length > EXCERPT_WIDTH ? Math.max(0, position.column - EXCERPT_WIDTH / 2) : 0;
    const indent = printable(text.slice(start, position.column - 1)).length;
    const gutter = String(position.line);
    lines.push(`  ${gutter} | ${printable(text.slice(start, start + EXCERPT_WIDTH))}`);
    lines.push(`  ${' '.repeat(gutter.length)} | ${' '.repeat(indent)}^`);
  }
  if (help) lines.push(`  help: ${printable(help)}`);
  return lines.join('\n');
}

/** The candidate that `name` most likely misspells. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(name.length / 3)) + 1;
  for (const candidate of candidates) {
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const suggestion = nearest(name, candidates);
  return suggestion === undefined ? undefined : `did you mean \`${suggestion}\`?`;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
