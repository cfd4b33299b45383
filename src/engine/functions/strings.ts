// `'%s has %d'.format([…])` and `strings.quote`, at version 2 of cel-go's library, which Kubernetes pins.
import { decodeUtf8 } from './conversions.js';
import { localFixed, localScientific } from './go/locale.js';
import { formatFixed, formatShortest, quote, shortEscape } from '../../cel/go/strconv.js';
import { fail, int, list, overload, string } from './overloads.js';
import { duration, timestamp, timeText } from './time.js';
import { typeName, TypeValue, Uint, type HostLibrary, type Value, type ValueMap } from './values.js';

const DEFAULT_PRECISION = 6;
const MAX_PRECISION = 100;

const integer = (value: Value): bigint | undefined => (value instanceof Uint ? value.value : int(value));
const refuse = (rule: string, value: Value): never => fail(`${rule}, was given ${typeName(value)}`);

/** `%s`. */
function asText(value: Value): string {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return String(value);
  if (typeof value === 'number') return formatShortest(value);
  if (value instanceof Uint8Array) return decodeUtf8(value);
  if (value instanceof TypeValue) return value.name;
  if (Array.isArray(value)) return `[${value.map(asLiteral).join(', ')}]`;
  if (value instanceof Map) return mapAsText(value);
  const text = timeText(value) ?? integer(value)?.toString();
  return text ?? refuse('string clause can only be used on plain values, lists and maps', value);
}

/** Inside a list or map, a value is written much as CEL source. */
function asLiteral(value: Value): string {
  if (typeof value === 'number') {
    const fixed = formatFixed(value, DEFAULT_PRECISION);
    return Number.isFinite(value) ? fixed : quote(fixed);
  }
  const text = asText(value);
  if (typeof value === 'string') return quote(text);
  if (value instanceof Uint8Array) return `b${quote(text)}`;
  if (timestamp(value)) return `timestamp("${text}")`;
  return duration(value) === undefined ? text : `duration("${text}")`;
}

function keyAsText(key: Value): string {
  const isPlain = typeof key === 'string' || typeof key === 'boolean' || integer(key) !== undefined;
  return isPlain ? asLiteral(key) : refuse('only strings, bools and integers can be formatted as keys', key);
}

function mapAsText(map: ValueMap): string {
  const entries = [...map].map(([key, item]) => ({ key: Buffer.from(keyAsText(key)), item: asLiteral(item) }));
  entries.sort((left, right) => left.key.compare(right.key));
  return `{${entries.map(({ key, item }) => `${key.toString()}:${item}`).join(', ')}}`;
}

function asDouble(value: Value, clause: string): number {
  if (typeof value === 'number') return value;
  if (value === 'NaN' || value === 'Infinity' || value === '-Infinity') return Number(value);
  return refuse(`${clause} clause can only be used on doubles`, value);
}

function asHex(value: Value): string {
  if (typeof value === 'string' || value instanceof Uint8Array) return Buffer.from(value).toString('hex');
  return integer(value)?.toString(16) ?? refuse('only integers, bytes and strings can be formatted as hex', value);
}

function formatClause(verb: string, precision: number, value: Value): string {
  switch (verb) {
    case 's':
      return asText(value);
    case 'd':
      return integer(value)?.toString() ?? refuse('decimal clause can only be used on integers', value);
    case 'o':
      return integer(value)?.toString(8) ?? refuse('octal clause can only be used on integers', value);
    case 'b':
      if (typeof value === 'boolean') return value ? '1' : '0';
      return integer(value)?.toString(2) ?? refuse('only integers and bools can be formatted as binary', value);
    case 'x':
      return asHex(value);
    case 'X':
      return asHex(value).toUpperCase();
    case 'f':
    case 'e':
      if (precision > MAX_PRECISION) fail(`a precision may be at most ${MAX_PRECISION}`);
      if (verb === 'f') return localFixed(asDouble(value, 'fixed-point'), precision);
      return localScientific(asDouble(value, 'scientific'), precision);
    default:
      return fail('unrecognized formatting clause: use %s, %d, %f, %e, %b, %o, %x, %X or %%');
  }
}

function format(template: string, values: Value[]): string {
  let next = 0;
  return template.replace(/%%|%(?:\.(\d+))?(.?)/gs, (clause, precision: string | undefined, verb: string) => {
    if (clause === '%%') return '%';
    const value = values[next++];
    if (value === undefined) return fail(`index ${next - 1} out of range`);
    return formatClause(verb, Number(precision ?? DEFAULT_PRECISION), value);
  });
}

export const strings: HostLibrary = {
  format: overload([string, list], format),
  'strings.quote': overload([string], (text) => `"${text.replace(/["\\\p{Cc}]/gu, (one) => shortEscape(one) ?? one)}"`),
};
