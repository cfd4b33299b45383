import { getKey, isObject, type Json, type JsonObject } from '../documents/json.js';

export interface CelType {
  /** A `variable` is yet to be inferred. An `error` fits anywhere, so that one mistake is reported once. */
  readonly kind:
    'dyn' | 'primitive' | 'list' | 'map' | 'optional' | 'type' | 'opaque' | 'object' | 'variable' | 'error';
  readonly name: string;
  readonly parameters: readonly CelType[];
  /** Present on objects. */
  readonly fields?: Fields;
}

/** An object's fields. They are asked for one at a time, so a schema may be large or recursive. */
export interface Fields {
  get(name: string): CelType | undefined;
  keys(): Iterable<string>;
}

function primitive(name: string): CelType {
  return { kind: 'primitive', name, parameters: [] };
}

export const DYN: CelType = { kind: 'dyn', name: 'dyn', parameters: [] };
export const ERROR: CelType = { kind: 'error', name: 'dyn', parameters: [] };
export const NULL = primitive('null_type');
export const BOOL = primitive('bool');
export const INT = primitive('int');
export const UINT = primitive('uint');
export const DOUBLE = primitive('double');
export const STRING = primitive('string');
export const BYTES = primitive('bytes');
export const TIMESTAMP = opaqueType('google.protobuf.Timestamp');
export const DURATION = opaqueType('google.protobuf.Duration');
export const AUTHORIZER = opaqueType('kubernetes.authorization.Authorizer');
export const RESOURCE_CHECK = opaqueType('kubernetes.authorization.ResourceCheck');

export function listType(element: CelType): CelType {
  return { kind: 'list', name: 'list', parameters: [element] };
}

export function mapType(key: CelType, value: CelType): CelType {
  return { kind: 'map', name: 'map', parameters: [key, value] };
}

export function optionalType(value: CelType): CelType {
  return { kind: 'optional', name: 'optional', parameters: [value] };
}

/** The type of a type that is used as a value. */
export function typeType(type: CelType): CelType {
  return { kind: 'type', name: 'type', parameters: [type] };
}

export function opaqueType(name: string): CelType {
  return { kind: 'opaque', name, parameters: [] };
}

/** `fields` is a table, or anything that looks fields up as a Map does. */
export function objectType(name: string, fields: Readonly<Record<string, CelType>> | Fields): CelType {
  const lookup = typeof fields.get === 'function' ? (fields as Fields) : new Map(Object.entries(fields));
  return { kind: 'object', name, parameters: [], fields: lookup };
}

/** A list's element, a map's key (0) or value (1), or an optional's value. It is `dyn` for any other type. */
export function parameterOf(type: CelType, index = 0): CelType {
  return type.parameters[index] ?? (type.kind === 'error' ? ERROR : DYN);
}

export function sameType(left: CelType, right: CelType): boolean {
  return left.name === right.name && left.parameters.every((type, i) => sameType(type, parameterOf(right, i)));
}

export function formatType({ kind, name, parameters }: CelType): string {
  if (kind === 'variable') return 'dyn';
  if (parameters.length > 0) return `${name}(${parameters.map(formatType).join(', ')})`;
  return name.startsWith('google.protobuf.') ? name.slice('google.protobuf.'.length).toLowerCase() : name;
}

/** The type of the values that a JSON Schema allows. `name` is what messages call it. */
export function typeOfSchema(schema: Json | undefined, name = 'object'): CelType {
  if (!isObject(schema)) return DYN;
  switch (schema.type ?? (schema.properties ? 'object' : undefined)) {
    case 'string':
      return STRING;
    case 'boolean':
      return BOOL;
    case 'integer':
      return INT;
    case 'array':
      return listType(typeOfSchema(schema.items, `${name}[]`));
    case 'object':
      return typeOfObjectSchema(schema, name);
    default:
      // That includes `number`, whose whole values are read as ints.
      return DYN;
  }
}

function typeOfObjectSchema(schema: JsonObject, name: string): CelType {
  const { properties, additionalProperties } = schema;
  if (!isObject(properties)) {
    return mapType(STRING, schema.patternProperties ? DYN : typeOfSchema(additionalProperties, `${name}[]`));
  }
  const open = Boolean(
    additionalProperties || schema.patternProperties || schema['x-kubernetes-preserve-unknown-fields'],
  );
  return objectType(name, {
    keys: () => Object.keys(properties),
    get: (field: string) => {
      const property = getKey(properties, field);
      if (property === undefined) return open ? DYN : undefined;
      return typeOfSchema(property, `${name}.${field}`);
    },
  });
}

/** The type that a name such as `int` or `net.IP` stands for when it is used as a value. */
export function typeNamed(name: string): CelType | undefined {
  if (name === 'list') return listType(DYN);
  if (name === 'map') return mapType(DYN, DYN);
  if (name === 'type') return typeType(DYN);
  if (name === 'optional_type') return optionalType(DYN);
  if (name === 'net.IP' || name === 'net.CIDR') return opaqueType(name);
  return [NULL, BOOL, INT, UINT, DOUBLE, STRING, BYTES, TIMESTAMP, DURATION].find((type) => type.name === name);
}
