// CEL's values as host functions see them.
import { jsonInteger, setKey, type Json, type JsonObject } from '../../documents/json.js';
import type { Question } from '../facts.js';

/** An `int` is a bigint and a `double` a number. */
export type Value =
  | null
  | boolean
  | string
  | bigint
  | number
  | Uint
  | Uint8Array
  | Value[]
  | ValueMap
  | TypeValue
  | Optional
  | Opaque
  | Data;
export type ValueMap = Map<Value, Value>;

export class Uint {
  constructor(readonly value: bigint) {}
}

export class TypeValue {
  constructor(readonly name: string) {}
}

export class Optional {
  constructor(readonly value?: Value) {}
}

/** A value of a library's own type, such as a timestamp or a quantity. The module only carries and compares it. */
export class Opaque {
  constructor(
    /** What `type()` gives. */
    readonly type: string,
    /** Two values of one type are equal when this is. */
    readonly identity: string,
    /** Whatever else the library needs to have back. */
    readonly state: Value = null,
  ) {}
}

/** A result that the module parses as it does a request: the quick way to return an object. Never an argument. */
export class Data {
  constructor(readonly json: Json) {}
}

/** What a host function may reach beyond its arguments. */
export interface HostContext {
  /** Throws while the answer is on its way, after which the engine evaluates again. Do not catch that. */
  ask(question: Question): Json;
  /** The old object as the policies would mutate it, or null. It throws as `ask` does. */
  mutatedOldObject(): Json;
  now(): Date;
  /** The secret for keyed digests, if one is configured. */
  readonly digestKey: Uint8Array | undefined;
}

/**
 * Gets the arguments, receiver first, of which none is an error. Returns undefined when it has no overload for them.
 * What it throws becomes a CEL error with that message.
 */
export type HostFunction = (args: Value[], context: HostContext) => Value | undefined;
export type HostLibrary = Readonly<Record<string, HostFunction>>;

export function typeName(value: Value): string {
  if (value === null) return 'null_type';
  if (typeof value === 'boolean') return 'bool';
  if (typeof value === 'string') return 'string';
  if (typeof value === 'bigint') return 'int';
  if (typeof value === 'number') return 'double';
  if (value instanceof Uint) return 'uint';
  if (value instanceof Uint8Array) return 'bytes';
  if (value instanceof TypeValue) return 'type';
  if (value instanceof Optional) return 'optional_type';
  if (value instanceof Opaque) return value.type;
  return Array.isArray(value) ? 'list' : 'map';
}

/** Throws for a value that no Kubernetes object can hold. */
export function toJson(value: Value): Json {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
  if (typeof value === 'bigint') return jsonInteger(value);
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (value instanceof Uint) return jsonInteger(value.value);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  if (value instanceof Data) return value.json;
  if (Array.isArray(value)) return value.map(toJson);
  if (!(value instanceof Map)) throw new Error(`this ${typeName(value)} cannot be written as JSON`);
  const object: JsonObject = {};
  for (const [key, item] of value) {
    if (typeof key !== 'string') throw new Error(`a map with ${typeName(key)} keys cannot be written as JSON`);
    setKey(object, key, toJson(item));
  }
  return object;
}
