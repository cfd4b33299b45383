// The JSON Schema keywords that judge one value without looking inside it.
import type * as Validator from '@cfworker/json-schema';
import type * as Re2 from 're2js';
import { didYouMean } from '../diagnostic.js';
import { isObject, jsonEquals, stringifyJson, type Json } from '../json.js';
import { lazyRequire } from '../lazy-require.js';
import { counted, either } from '../phrases.js';
import { re2 } from '../re2.js';

export type Schema = boolean | SchemaObject;
type Schemas = Readonly<Record<string, Schema>>;
type Bound = number | bigint;

/** A schema whose form has been checked. */
export interface SchemaObject {
  $ref?: string;
  type?: string | readonly string[];
  nullable?: boolean;
  enum?: readonly Json[];
  const?: Json;
  default?: Json;
  minimum?: Bound;
  maximum?: Bound;
  /** A boolean in OpenAPI 3.0, where it qualifies `minimum`. */
  exclusiveMinimum?: Bound | boolean;
  exclusiveMaximum?: Bound | boolean;
  multipleOf?: number;
  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  items?: Schema;
  prefixItems?: readonly Schema[];
  contains?: Schema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  properties?: Schemas;
  patternProperties?: Schemas;
  additionalProperties?: Schema;
  propertyNames?: Schema;
  required?: readonly string[];
  dependentRequired?: Readonly<Record<string, readonly string[]>>;
  dependentSchemas?: Schemas;
  minProperties?: number;
  maxProperties?: number;
  allOf?: readonly Schema[];
  anyOf?: readonly Schema[];
  oneOf?: readonly Schema[];
  not?: Schema;
  if?: Schema;
  then?: Schema;
  else?: Schema;
}

/** What is wrong with a value, as the rest of a sentence that starts with its name. */
export interface Complaint {
  predicate: string;
  help?: string;
  /** The types or the values that would have been right. */
  types?: readonly string[];
  values?: readonly Json[];
}

const validator = lazyRequire<typeof Validator>('@cfworker/json-schema');
const patterns = new Map<string, Re2.RE2JS>();
const MAX_CACHED_PATTERNS = 1000;

/** RE2 runs in linear time, and is what Kubernetes uses for `pattern`. Throws for bad syntax. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (patterns.size > MAX_CACHED_PATTERNS) patterns.clear();
  const compiled = patterns.get(pattern) ?? re2().RE2JS.compile(pattern);
  patterns.set(pattern, compiled);
  return compiled.matcher(text).find();
}

const TYPE_NAMES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  integer: 'an integer',
  boolean: 'a boolean',
  array: 'a list',
  object: 'a map',
  null: 'null',
};

export const TYPES = Object.keys(TYPE_NAMES);

function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'bigint' || Number.isInteger(value)) return 'integer';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function wrongType(value: Json, types: readonly string[]): Complaint {
  const expected = either([...new Set(types)].map((type) => TYPE_NAMES[type] ?? type));
  const actual = value === null ? 'empty' : TYPE_NAMES[typeOf(value)];
  const complaint: Complaint = { predicate: `must be ${expected}, but is ${actual}`, types };
  if (typeof value !== 'object' && types.includes('string')) complaint.help = 'put the value in quotes';
  else if (typeof value === 'string' && types.includes('array')) complaint.help = 'write a list of one as `[value]`';
  return complaint;
}

export function wrongValue(value: Json, values: readonly Json[]): Complaint {
  const shown = values.map((option) => `\`${typeof option === 'string' ? option : stringifyJson(option)}\``);
  const names = values.filter((option) => typeof option === 'string');
  const help = typeof value === 'string' ? didYouMean(value, names) : undefined;
  return { predicate: `must be ${either([...new Set(shown)])}`, help, values };
}

/** The first thing that is wrong with a value's type or identity. */
export function checkKind(value: Json, schema: SchemaObject): Complaint | undefined {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values && !values.some((option) => jsonEquals(option, value))) return wrongValue(value, values);
  if (schema.type === undefined) return undefined;
  const types = typeof schema.type === 'string' ? [schema.type] : schema.type;
  const type = typeOf(value);
  return types.includes(type) || (type === 'integer' && types.includes('number')) ? undefined : wrongType(value, types);
}

/** The first bound, pattern or format that a value breaks. */
export function checkBounds(value: Json, schema: SchemaObject): string | undefined {
  if (typeof value === 'string') return checkText(value, schema);
  if (typeof value === 'number' || typeof value === 'bigint') return checkNumber(value, schema);
  if (Array.isArray(value)) return checkSize(value.length, schema.minItems, schema.maxItems, 'item');
  if (isObject(value)) return checkSize(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'field');
  return undefined;
}

function checkSize(size: number, least = 0, most = Infinity, unit: string): string | undefined {
  if (size < least) return least === 1 ? 'must not be empty' : `must have at least ${counted(least, unit)}`;
  return size > most ? `must have at most ${counted(most, unit)}` : undefined;
}

function checkText(text: string, { minLength, maxLength, pattern, format }: SchemaObject): string | undefined {
  const size = (minLength ?? maxLength) !== undefined && checkSize([...text].length, minLength, maxLength, 'character');
  if (size) return size;
  if (pattern !== undefined && !matchesPattern(pattern, text)) return `must match \`${pattern}\``;
  // The library's expression for `url`, which is not a standard format, backtracks.
  const valid = format === undefined || validator().validate(text, { format: format === 'url' ? 'uri' : format }).valid;
  return valid ? undefined : `must be a valid ${format}`;
}

function checkNumber(value: Bound, schema: SchemaObject): string | undefined {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  const exclusive = (bound: Bound | boolean | undefined, inclusive: Bound | undefined): Bound | undefined =>
    bound === true ? inclusive : bound === false ? undefined : bound;
  const [above, below] = [exclusive(exclusiveMinimum, minimum), exclusive(exclusiveMaximum, maximum)];
  if (above !== undefined && value <= above) return `must be more than ${above}`;
  if (below !== undefined && value >= below) return `must be less than ${below}`;
  if (minimum !== undefined && value < minimum) return `must be at least ${minimum}`;
  if (maximum !== undefined && value > maximum) return `must be at most ${maximum}`;
  if (multipleOf === undefined) return undefined;
  const divides =
    typeof value === 'bigint' && Number.isInteger(multipleOf)
      ? value % BigInt(multipleOf) === 0n
      : validator().validate(Number(value), { multipleOf: Number(multipleOf) }).valid;
  return divides ? undefined : `must be a multiple of ${multipleOf}`;
}
