// What a Rego file defines and what it reads.
import type { Position } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, type Path } from '../../documents/json.js';
import { isMark, tokenize, type Token } from './tokens.js';

export interface RegoSource {
  text: string;
  /** Where an offset into the text was written. */
  locate(offset: number): Position;
}

/** A key, or what stands between brackets: the path that gives its value, where that is plain to see. */
export type Step = string | { valueAt?: string };

export interface Reference {
  /** Starts with `input`, `data` or a name in the file. An import is followed. */
  path: Step[];
  offset: number;
}

export interface RuleHead {
  name: string;
  /** A `conditional` rule has a value and a body, and a `boolean` one only the body. */
  form: 'collection' | 'value' | 'conditional' | 'boolean' | 'function';
  offset: number;
}

export interface Outline {
  source: RegoSource;
  package: string[];
  rules: RuleHead[];
  references: Reference[];
  strings: Set<string>;
}

/** After one of these, the next line goes on with the same statement. */
const CONTINUING = [
  'if',
  'contains',
  'in',
  'not',
  'with',
  'as',
  'else',
  ':=',
  '=',
  '==',
  '!=',
  ',',
  '|',
  '&',
  '-',
  '+',
];

/** Splits a file into its package clause, imports and rules. */
function statementsOf(tokens: Token[]): Token[][] {
  const statements: Token[][] = [];
  for (const [index, token] of tokens.entries()) {
    const previous = tokens[index - 1];
    const begins = token.depth === 0 && token.type === 'name' && (token.startsLine || isMark(previous, '}', ';'));
    const continues = isMark(previous, ...CONTINUING) && !isMark(tokens[index - 2], '.');
    // In v0, `contains` is a favourite name for a function.
    const isKeyword = isMark(token, ...CONTINUING) && !isMark(tokens[index + 1], '(');
    if (statements.length === 0 || (begins && !continues && !isKeyword)) statements.push([]);
    statements.at(-1)?.push(token);
  }
  return statements;
}

/** The reference that starts at an index, and the index after it. */
function referenceAt(tokens: Token[], start: number): { path: Step[]; end: number } {
  const path: Step[] = [tokens[start]?.text ?? ''];
  let end = start + 1;
  for (let next = tokens[end]; next && !next.startsLine; next = tokens[end]) {
    const inner = tokens[end + 1];
    if (isMark(next, '.') && inner?.type === 'name') {
      path.push(inner.text);
      end += 2;
    } else if (isMark(next, '[') && inner) {
      const opening = end;
      for (end++; (tokens[end]?.depth ?? 0) > next.depth;) end++;
      const inside = tokens.slice(opening + 1, end - 1);
      path.push(inside.length === 1 && inner.type === 'string' ? inner.text : { valueAt: dottedPath(inside) });
    } else break;
  }
  return { path, end };
}

function dottedPath(tokens: Token[]): string | undefined {
  const plain = tokens.every((token, index) => (index % 2 === 0 ? token.type === 'name' : isMark(token, '.')));
  return plain ? tokens.map(({ text }) => text).join('') : undefined;
}

/** Follows `name := a.b`, when that is surely the only thing that the name means in the statement. */
function resolved(valueAt: string, statement: Token[]): string {
  const [name = '', ...rest] = valueAt.split('.');
  const uses = [...statement.keys()].filter((i) => isMark(statement[i], name) && !isMark(statement[i - 1], '.'));
  const [first = 0, ...later] = uses;
  const { end } = referenceAt(statement, first + 2);
  const value = dottedPath(statement.slice(first + 2, end));
  const scope = statement.slice(first, later.at(-1));
  const sure =
    isMark(statement[first + 1], ':=') &&
    (statement[end]?.startsLine || isMark(statement[end], ';')) &&
    scope.every(({ depth }) => depth >= (scope[0]?.depth ?? 0)) &&
    later.every((index) => isMark(statement[index + 1], '.', '[', ')'));
  return sure && value ? [value, ...rest].join('.') : valueAt;
}

/** A brace that follows an operator opens a value. */
function hasBody(statement: Token[]): boolean {
  const opensBody = (token: Token, index: number): boolean =>
    isMark(token, 'if') || (isMark(token, '{') && !isMark(statement[index - 1], ...CONTINUING));
  return statement.some((token, index) => token.depth === 0 && opensBody(token, index));
}

function headOf(statement: Token[]): RuleHead | undefined {
  const [name, next] = isMark(statement[0], 'default') ? statement.slice(1) : statement;
  if (name?.type !== 'name') return undefined;
  let form: RuleHead['form'] = 'collection';
  if (isMark(next, '(')) form = 'function';
  else if (isMark(next, ':=', '=')) form = hasBody(statement) ? 'conditional' : 'value';
  else if (isMark(next, '{', 'if')) form = 'boolean';
  return { name: name.text, form, offset: name.offset };
}

/** The outline of the Rego that is the string at `place` in a document. */
export function outlineAt(document: SourceDocument, place: Path): Outline {
  const text = stringAt(document.value, place) ?? '';
  const source: RegoSource = { text, locate: (offset) => document.locate(place, { offset }) };
  const tokens = tokenize(source.text);
  const strings = new Set(tokens.filter(({ type }) => type === 'string').map(({ text }) => text));
  const outline: Outline = { source, package: [], rules: [], references: [], strings };
  const imports = new Map<string, Step[]>();

  for (const statement of statementsOf(tokens)) {
    if (isMark(statement[0], 'package', 'import')) {
      const { path, end } = referenceAt(statement, 1);
      if (isMark(statement[0], 'package')) outline.package = path.map(String);
      else imports.set(isMark(statement[end], 'as') ? (statement[end + 1]?.text ?? '') : String(path.at(-1)), path);
      continue;
    }
    const head = headOf(statement);
    if (head) outline.rules.push(head);
    for (const [index, { type, text, offset }] of statement.entries()) {
      if (type !== 'name' || isMark(statement[index - 1], '.')) continue;
      const steps = referenceAt(statement, index).path.slice(1);
      const path = [...(imports.get(text) ?? [text]), ...steps].map((step) =>
        typeof step !== 'string' && step.valueAt ? { valueAt: resolved(step.valueAt, statement) } : step,
      );
      // `object.get(input, "request", …)` reads `input.request`.
      const key = isMark(statement[index + 1], ',') && isMark(statement[index - 2], 'get') && statement[index + 2];
      outline.references.push({ path: key && key.type === 'string' ? [...path, key.text] : path, offset });
    }
  }
  return outline;
}

export interface Reading {
  /** What follows the prefix. */
  rest: Step[];
  position(): Position;
}

/** The references that start with a prefix, such as `data.inventory`. */
export function readingsOf(outlines: readonly Outline[], ...prefix: string[]): Reading[] {
  return outlines.flatMap(({ references, source }) =>
    references
      .filter(({ path }) => prefix.every((key, index) => path[index] === key))
      .map(({ path, offset }) => ({ rest: path.slice(prefix.length), position: () => source.locate(offset) })),
  );
}

/** Whether a word is used as a key or as a string. */
export function mentions(outlines: readonly Outline[], word: string): boolean {
  return outlines.some(
    ({ strings, references }) => strings.has(word) || references.some(({ path }) => path.includes(word)),
  );
}
