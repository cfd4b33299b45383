// Rego's values as host built-ins see them. Unlike JSON they have sets, keys of any type and numbers of any size.
import { isObject, jsonInteger, setKey, type Json, type JsonObject } from '../../documents/json.js';
import { lengthMeter } from './limits.js';

export type Term = null | boolean | string | NumberTerm | Term[] | SetTerm | ObjectTerm;

/** A number as it was written, which is also how OPA keeps and prints it. */
export class NumberTerm {
  readonly text: string;

  constructor(value: string | number | bigint) {
    this.text = String(value);
  }

  get integer(): bigint | undefined {
    return /^-?\d+$/.test(this.text) ? BigInt(this.text) : undefined;
  }
}

export class SetTerm {
  readonly items: Term[];

  constructor(items: Term[]) {
    this.items = items.toSorted(compareTerms);
  }
}

export class ObjectTerm {
  readonly entries: [key: Term, value: Term][];

  constructor(entries: [Term, Term][]) {
    this.entries = entries.toSorted(([left], [right]) => compareTerms(left, right));
  }
}

function rank(term: Term): number {
  if (term === null) return 0;
  if (typeof term === 'boolean') return 1;
  if (term instanceof NumberTerm) return 2;
  if (typeof term === 'string') return 3;
  if (Array.isArray(term)) return 4;
  return term instanceof ObjectTerm ? 5 : 6;
}

const partsOf = (term: Term[] | SetTerm | ObjectTerm): Term[] =>
  Array.isArray(term) ? term : term instanceof SetTerm ? term.items : term.entries;

/** Rego's order, which holds across types. */
export function compareTerms(left: Term, right: Term): number {
  if (left === null || rank(left) !== rank(right)) return rank(left) - rank(right);
  if (typeof left === 'boolean') return Number(left) - Number(right);
  if (typeof left === 'string') return Buffer.compare(Buffer.from(left), Buffer.from(right as string));
  if (left instanceof NumberTerm) {
    const valueOf = (term: NumberTerm): number | bigint => term.integer ?? Number(term.text);
    const [a, b] = [valueOf(left), valueOf(right as NumberTerm)];
    return a < b ? -1 : Number(a > b);
  }
  const [ours, theirs] = [partsOf(left), partsOf(right as typeof left)];
  for (let i = 0; i < ours.length && i < theirs.length; i++) {
    const order = compareTerms(ours[i] as Term, theirs[i] as Term);
    if (order !== 0) return order;
  }
  return ours.length - theirs.length;
}

/** Writes a term in Rego's own syntax, with strings quoted by `quote`. */
export function writeTerm(term: Term, quote: (text: string) => string): string {
  // One value may be a part many times over, so a small term can have a vast text.
  const metered = lengthMeter();
  const list = (open: string, parts: string[], close: string): string =>
    metered(open) + parts.join(', ') + metered(close);
  function write(part: Term): string {
    if (typeof part === 'string') return metered(quote(part));
    if (part instanceof NumberTerm) return metered(part.text);
    if (Array.isArray(part)) return list('[', part.map(write), ']');
    if (part instanceof SetTerm)
      return part.items.length === 0 ? metered('set()') : list('{', part.items.map(write), '}');
    if (part instanceof ObjectTerm)
      return list(
        '{',
        part.entries.map((entry) => entry.map(write).join(': ')),
        '}',
      );
    return metered(String(part));
  }
  return write(term);
}

/** Reads what `opa_value_dump` writes: JSON, plus sets and keys that are not strings. */
export function readTerm(text: string): Term {
  const scalar = /set\(\)|null|true|false|[-+.\deE]+/y;
  let offset = 0;

  /** Passes over a mark, and the space that may follow it. */
  function take(mark: string): boolean {
    if (text[offset] !== mark) return false;
    offset += text[offset + 1] === ' ' ? 2 : 1;
    return true;
  }

  function readString(): string {
    const start = offset++;
    while (offset < text.length && text[offset] !== '"') offset += text[offset] === '\\' ? 2 : 1;
    return JSON.parse(text.slice(start, ++offset)) as string;
  }

  function readBraces(): Term {
    const items: Term[] = [];
    const entries: [Term, Term][] = [];
    while (!take('}')) {
      const first = read();
      if (take(':')) entries.push([first, read()]);
      else items.push(first);
      take(',');
    }
    return items.length > 0 ? new SetTerm(items) : new ObjectTerm(entries);
  }

  function read(): Term {
    if (text[offset] === '"') return readString();
    if (take('{')) return readBraces();
    if (take('[')) {
      const items: Term[] = [];
      for (; !take(']'); take(',')) items.push(read());
      return items;
    }
    scalar.lastIndex = offset;
    const word = scalar.exec(text)?.[0];
    if (word === undefined) throw new Error('the Rego module passed a value that cannot be read');
    offset += word.length;
    if (word === 'set()') return new SetTerm([]);
    return /^[a-z]/.test(word) ? (JSON.parse(word) as Term) : new NumberTerm(word);
  }

  return read();
}

export function termOfJson(json: Json): Term {
  if (typeof json === 'number' || typeof json === 'bigint') return new NumberTerm(json);
  if (Array.isArray(json)) return json.map(termOfJson);
  return isObject(json) ? new ObjectTerm(Object.entries(json).map(([key, item]) => [key, termOfJson(item)])) : json;
}

/** A set becomes a list, and a key that is not a string becomes its JSON. */
export function jsonOfTerm(term: Term): Json {
  if (term instanceof NumberTerm) return term.integer === undefined ? Number(term.text) : jsonInteger(term.integer);
  if (Array.isArray(term) || term instanceof SetTerm) return partsOf(term).map(jsonOfTerm);
  if (!(term instanceof ObjectTerm)) return term;
  const object: JsonObject = {};
  for (const [key, value] of term.entries) {
    setKey(object, typeof key === 'string' ? key : JSON.stringify(jsonOfTerm(key)), jsonOfTerm(value));
  }
  return object;
}
