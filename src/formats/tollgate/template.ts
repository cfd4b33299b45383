// Text and data with CEL in `{{ }}`.
import type { Expr } from '../../cel/ast.js';
import { balanced, call, constant } from '../../cel/build.js';
import { BOOL, BYTES, DOUBLE, DURATION, INT, STRING, TIMESTAMP, UINT } from '../../cel/types.js';
import { isObject, type Json } from '../../documents/json.js';
import type { Field } from './field.js';
import type { LowerOptions, Scope } from './scope.js';

type Span = NonNullable<LowerOptions['span']>;
export type Part = string | Span;

const PRINTABLE = [STRING, INT, UINT, DOUBLE, BOOL, BYTES, TIMESTAMP, DURATION];
const TOKEN = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]/gs;

/** Literal text and expressions, in order. An expression ends at the first `}}` outside its own strings and braces. */
export function partsOf(field: Field<unknown>, text: string, inKey = false): Part[] {
  const parts: Part[] = [];
  let done = 0;
  for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', done)) {
    const close = closingOf(text, open + 2);
    if (close === undefined) {
      const help = "to write the braces themselves, use `{{ '{{' }}`";
      field.error('this `{{` is never closed', help, inKey ? { key: true } : { offset: open });
      break;
    }
    parts.push(text.slice(done, open), { source: text.slice(open + 2, close), offset: open + 2, inKey });
    done = close + 2;
  }
  return [...parts, text.slice(done)].filter((part) => part !== '');
}

function closingOf(text: string, start: number): number | undefined {
  let depth = 0;
  TOKEN.lastIndex = start;
  for (let found = TOKEN.exec(text); found; found = TOKEN.exec(text)) {
    if (depth === 0 && text.startsWith('}}', found.index)) return found.index;
    if (found[0] === '{') depth++;
    if (found[0] === '}' && depth > 0) depth--;
  }
  return undefined;
}

function joined(parts: readonly Expr[]): Expr {
  return balanced('_+_', parts) ?? constant('');
}

/** A message is always given, even when a part of it cannot be evaluated. Undefined when it has no expression. */
export function lowerMessage(field: Field<string>, scope: Scope): Expr | undefined {
  const parts = partsOf(field, field.value.trimEnd());
  if (parts.every((part) => typeof part === 'string')) return undefined;
  const lower = (span: Span): Expr => call('@text', scope.lower(field, { span }).expr);
  return joined(parts.map((part) => (typeof part === 'string' ? constant(part) : lower(part))));
}

export function lowerText(field: Field<string>, parts: readonly Part[], scope: Scope): Expr {
  const lower = (span: Span): Expr => call('string', scope.lower(field, { span, expected: PRINTABLE }).expr);
  return joined(parts.map((part) => (typeof part === 'string' ? constant(part) : lower(part))));
}

/** A value that is one `{{ }}` keeps its type. If that is an optional without a value, its entry is left out. */
export function lowerData(field: Field<Json>, scope: Scope): { value: Expr; optional: boolean } {
  const { value } = field;
  if (!hasTemplate(value)) return { value: constant(value), optional: false };
  if (typeof value === 'string') {
    const text = field as Field<string>;
    const parts = partsOf(field, value);
    const [span, rest] = parts;
    if (typeof span !== 'object' || parts.length > 2 || (rest ?? '\n') !== '\n') {
      return { value: lowerText(text, parts, scope), optional: false };
    }
    const { expr, type } = scope.lower(text, { span });
    return { value: expr, optional: type.kind === 'optional' };
  }
  if (Array.isArray(value)) {
    const elements = field.items().map((item) => lowerData(item, scope));
    return { value: { kind: 'list', elements, offset: 0 }, optional: false };
  }
  const entries = field.entries<Json>().map(([key, entry]) => ({
    key: lowerText(entry as Field<string>, partsOf(entry, key, true), scope),
    ...lowerData(entry, scope),
  }));
  return { value: { kind: 'map', entries, offset: 0 }, optional: false };
}

export function hasTemplate(value: Json): boolean {
  if (typeof value === 'string') return value.includes('{{');
  if (Array.isArray(value)) return value.some(hasTemplate);
  return isObject(value) && Object.entries(value).some(([key, item]) => key.includes('{{') || hasTemplate(item));
}

/** The strings that a template stands for at load, where only `params` is known. One `{{ }}` may give a list. */
export function constantTexts(field: Field<string>, scope: Scope): string[] {
  const values = partsOf(field, field.value).map((span) => {
    if (typeof span === 'string') return span;
    const { expr, type } = scope.lower(field, { span });
    if (expr.kind === 'constant') return expr.value;
    const help = 'write `{{ params.NAME }}`, for a parameter that has a value';
    if (type.kind !== 'error') field.error('this must be known at load', help, { offset: span.offset });
    return undefined;
  });
  if (values.includes(undefined)) return ['*'];
  const [first] = values;
  return values.length === 1 && Array.isArray(first) ? first.map(String) : [values.join('')];
}
