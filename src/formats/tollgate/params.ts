// A policy's parameters: checked against their schema, given their defaults and a type.
import {
  BOOL,
  DYN,
  INT,
  listType,
  mapType,
  objectType,
  sameType,
  STRING,
  typeOfSchema,
  type CelType,
} from '../../cel/types.js';
import { didYouMean, type Diagnostic } from '../../documents/diagnostic.js';
import { getKey, isObject, valueAt, type Json, type JsonObject } from '../../documents/json.js';
import { checkSchema, withDefaults } from '../../documents/schema.js';
import { pathsOf } from '../../kubernetes/workloads.js';
import { Field } from './field.js';
import { isProblem, parseJsonPath } from './json-path.js';
import { PARAM_FORMATS } from './param-formats.js';
import type { Params } from './scope.js';

/** As in a CRD, an object that lists its properties has no others unless it says so. */
export function closed(schema: JsonObject): JsonObject {
  const close = (inner: Json): Json => (isObject(inner) ? closed(inner) : inner);
  const result = { ...schema };
  for (const key of ['items', 'additionalProperties']) if (schema[key]) result[key] = close(schema[key]);
  for (const key of ['properties', '$defs', 'definitions']) {
    const named = schema[key];
    if (isObject(named))
      result[key] = Object.fromEntries(Object.entries(named).map(([name, inner]) => [name, close(inner)]));
  }
  const isOpen =
    schema['x-kubernetes-preserve-unknown-fields'] === true || schema.allOf || schema.anyOf || schema.oneOf;
  if (schema.properties && !isOpen) result.additionalProperties ??= false;
  return result;
}

/** `field` is where the parameters are, or would be, written. Undefined when they are wrong. */
export function readParams(field: Field<JsonObject | undefined>, schema: JsonObject | undefined): Params | undefined {
  const given = field.value ?? {};
  if (!schema) {
    const fields = new Map(Object.entries(given).map(([name, value]) => [name, typeOfValue(value)]));
    return { value: given, type: objectType('params', fields) };
  }
  const value = withDefaults(given, schema) as JsonObject;
  const mistakes = checkSchema(field.document, field.path, schema, value);
  const collect = (mistake: Diagnostic): void => void mistakes.push(mistake);
  if (mistakes.length === 0) checkOwnKeywords(new Field(field.document, field.path, collect), value, schema, value);
  mistakes.forEach(field.report);
  return mistakes.length === 0 ? { value, type: typeOfSchema(schema, 'params') } : undefined;
}

/** `x-format`, and the two that relate one parameter to another: `x-unique-by` and `x-enum-from`. */
function checkOwnKeywords(field: Field<unknown>, value: Json, schema: Json | undefined, root: JsonObject): void {
  if (!isObject(schema) || value === null) return;
  checkFormat(field, value, schema);
  const source = schema['x-enum-from'];
  const steps = typeof source === 'string' ? parseJsonPath(source) : undefined;
  if (steps && isProblem(steps)) field.error(`the schema's \`x-enum-from\` is invalid: ${steps.message}`);
  else if (steps) {
    const allowed = pathsOf(root, steps).map((path) => String(valueAt(root, path)));
    const help = didYouMean(String(value), allowed) ?? `there are: ${allowed.join(', ')}`;
    if (!allowed.includes(String(value)))
      field.error(`\`${String(value)}\` is not among \`${source as string}\``, help);
  }
  if (Array.isArray(value)) {
    const key = schema['x-unique-by'];
    const seen = new Set<Json>();
    value.forEach((item, index) => {
      const name = typeof key === 'string' ? valueAt(item, [key]) : undefined;
      if (name !== undefined && seen.has(name))
        field
          .child(index)
          .child(key as string)
          .error(`\`${String(name)}\` is used twice`);
      if (name !== undefined) seen.add(name);
      checkOwnKeywords(field.child(index), item, schema.items, root);
    });
  } else if (isObject(value)) {
    const properties = isObject(schema.properties) ? schema.properties : {};
    for (const [key, item] of Object.entries(value)) {
      checkFormat(field.child(key), key, schema.propertyNames, { key: true });
      checkOwnKeywords(field.child(key), item, getKey(properties, key) ?? schema.additionalProperties, root);
    }
  }
}

function checkFormat(field: Field<unknown>, value: Json, schema: Json | undefined, place?: { key: true }): void {
  const name = valueAt(schema, ['x-format']);
  if (name === undefined) return;
  const complaints = PARAM_FORMATS.get(String(name));
  if (complaints) for (const complaint of complaints(value)) field.error(complaint, undefined, place);
  else field.error(`the schema's \`x-format\` is unknown`, `there are: ${[...PARAM_FORMATS.keys()].join(', ')}`);
}

function typeOfValue(value: Json): CelType {
  const commonType = (values: Json[]): CelType => {
    const [first = DYN, ...others] = values.map(typeOfValue);
    return others.every((other) => sameType(first, other)) ? first : DYN;
  };
  if (typeof value === 'string') return STRING;
  if (typeof value === 'boolean') return BOOL;
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return INT;
  if (Array.isArray(value)) return listType(commonType(value));
  return isObject(value) ? mapType(STRING, commonType(Object.values(value))) : DYN;
}
