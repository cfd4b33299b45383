// Values as text that kubectl reads back unchanged.
import { isObject, type Json } from '../json.js';
import { resolvePlain } from '../reading/scalars.js';

/** How a document lays out its blocks. */
export interface BlockStyle {
  /** The columns that each level is indented by. */
  step: number;
  /** Whether a list's dashes are indented under their key. */
  indentLists: boolean;
  /** Whether text of several lines may be a `|` block. */
  literals: boolean;
}

export const KUBECTL_STYLE: BlockStyle = { step: 2, indentLists: false, literals: true };

/** Characters that YAML parsers refuse, drop, or take for line breaks. */
const INVISIBLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** kubectl wants a longer key introduced by `?`. */
const MAX_IMPLICIT_KEY = 1000;

export function escapeInvisible(quoted: string): string {
  return quoted.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function doubleQuoted(text: string): string {
  return escapeInvisible(JSON.stringify(text));
}

export function isOneVisibleLine(text: string): boolean {
  return !/[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u.test(text);
}

function canBePlain(text: string, inFlow: boolean): boolean {
  if (!/^(?:[\p{L}\d_/$(]|--?[a-z]|\.+[a-z/])/iu.test(text) || !isOneVisibleLine(text)) return false;
  if (/: | #|[\s:]$/.test(text) || (inFlow && /[,[\]{}?]/.test(text))) return false;
  // Other tools read dates and 1:30 as something else, though kubectl does not.
  return resolvePlain(text) === text && !/^\d{4}-\d\d?-\d|^\d[\d_:.]*(e[-+]?\d+)?$/i.test(text);
}

function yamlText(text: string, inFlow: boolean): string {
  return canBePlain(text, inFlow) ? text : doubleQuoted(text);
}

/** A value on one line, in YAML's brackets. */
export function flowText(value: Json, inFlow = true): string {
  if (typeof value === 'string') return yamlText(value, inFlow);
  if (Array.isArray(value)) return `[${value.map((item) => flowText(item)).join(', ')}]`;
  if (!isObject(value)) return String(value).replace(/^(-?\d)e/, '$1.0e');
  const entries = Object.entries(value).map(([key, item]) => flowEntry(key, item));
  return `{${entries.join(', ')}}`;
}

export function flowEntry(key: string, value: Json): string {
  const name = yamlText(key, true);
  return `${name.length > MAX_IMPLICIT_KEY ? '? ' : ''}${name}: ${flowText(value)}`;
}

/** JSON, on one line if there is no `step`. `margin` is the indentation of its first line. */
export function jsonText(value: Json, margin: string, step: string): string {
  if (typeof value === 'string') return doubleQuoted(value);
  if (value === null || typeof value !== 'object') return String(value);
  const inner = margin + step;
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const parts = Array.isArray(value)
    ? value.map((item) => jsonText(item, inner, step))
    : Object.entries(value).map(([key, item]) => `${doubleQuoted(key)}: ${jsonText(item, inner, step)}`);
  if (parts.length === 0 || step === '') return `${open}${parts.join(', ')}${close}`;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${margin}${close}`;
}

/** `key: value` or, without a key, `- value`, for a block at `column`. The first line is not indented. */
export function blockEntry(key: string | undefined, value: Json, column: number, style: BlockStyle): string {
  if (key === undefined) return `-${afterIndicator(value, column, false, style)}`;
  const name = yamlText(key, false);
  const head = name.length > MAX_IMPLICIT_KEY ? `? ${name}\n${' '.repeat(column)}` : name;
  return `${head}:${afterIndicator(value, column, true, style)}`;
}

/** What follows the `:` or `-` of an entry in a block at `column`. */
export function afterIndicator(value: Json, column: number, keyed: boolean, style: BlockStyle): string {
  const flush = keyed && Array.isArray(value) && !style.indentLists;
  const inner = flush ? column : column + (keyed ? style.step : 2);
  const margin = ' '.repeat(inner);
  if (typeof value === 'string' && style.literals && canBeLiteral(value)) {
    const lines = value.replace(/\n$/, '').split('\n');
    return ` |${value.endsWith('\n') ? '' : '-'}\n${lines.map((line) => line && margin + line).join('\n')}`;
  }
  if (!hasEntries(value)) return ` ${flowText(value, false)}`;
  return (keyed ? `\n${margin}` : ' ') + blockText(value, inner, style);
}

/** A value in block style. The first line is not indented, and the last is not ended. */
export function blockText(value: Json, column: number, style: BlockStyle): string {
  if (!hasEntries(value)) return flowText(value, false);
  const keyed = !Array.isArray(value);
  return Object.entries(value)
    .map(([key, item]) => blockEntry(keyed ? key : undefined, item, column, style))
    .join(`\n${' '.repeat(column)}`);
}

function hasEntries(value: Json): value is Exclude<Json & object, null> {
  return typeof value === 'object' && value !== null && Object.keys(value).length > 0;
}

function canBeLiteral(text: string): boolean {
  return (
    /^\S/.test(text) &&
    text.includes('\n') &&
    !/[ \t]\n|\n\n$|[ \t]$/.test(text) &&
    isOneVisibleLine(text.replace(/[\n\t]/g, ''))
  );
}
