/** JSON as Kubernetes holds it. An integer is a `bigint` only where a `number` would round it. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** The keys and indexes that lead from an object's root to one of its values. */
export type Path = readonly (string | number)[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that a user chose, which may be `constructor` or `__proto__`. */
export function getKey(object: JsonObject, key: string): Json | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Writes a key that a user chose, which may be `__proto__`. */
export function setKey(object: JsonObject, key: string, value: Json): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  let value = root;
  for (const step of path) {
    if (typeof step === 'number') value = Array.isArray(value) ? value[step] : undefined;
    else value = isObject(value) ? getKey(value, step) : undefined;
  }
  return value;
}

export function stringAt(root: Json | undefined, path: Path): string | undefined {
  const value = valueAt(root, path);
  return typeof value === 'string' ? value : undefined;
}

export function jsonEquals(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true;
  if (Array.isArray(left)) {
    return Array.isArray(right) && left.length === right.length && left.every((item, i) => jsonEquals(item, right[i]));
  }
  if (!isObject(left) || !isObject(right)) return false;
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((key) => jsonEquals(left[key], getKey(right, key)));
}

/** A path as JSONPath: `$.metadata.labels['example.com/team']`. */
export function formatPath(path: Path): string {
  const format = (step: string | number): string => {
    if (typeof step === 'number') return `[${step}]`;
    return /^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `['${step.replace(/['\\]/g, '\\$&')}']`;
  };
  return `$${path.map(format).join('')}`;
}

/** An integer in the form that `Json` gives it. Beyond int64, Kubernetes reads a double. */
export function jsonInteger(value: bigint): number | bigint {
  const rounded = Number(value);
  return Number.isSafeInteger(rounded) || BigInt.asIntN(64, value) !== value ? rounded : value;
}

/** `JSON.parse`, with int64 kept exact. */
export function parseJson(text: string): Json {
  const rounded = JSON.parse(text) as Json;
  if (!/[:,[\s-]\d{16}|^\d{16}/.test(text)) return rounded;
  // A second reading, with long integers in quotes, has the same shape and their digits.
  const quoted = quoteLongIntegers(text);
  if (quoted.length === text.length) return rounded;
  const root = { value: rounded };
  const pairs: [JsonObject, JsonObject][] = [[root, { value: JSON.parse(quoted) as Json }]];
  for (const [values, digits] of pairs) {
    for (const key of Object.keys(values)) {
      const [value, exact] = [values[key], digits[key]];
      if (typeof value === 'number' && typeof exact === 'string') setKey(values, key, jsonInteger(BigInt(exact)));
      else if (typeof value === 'object' && value !== null) pairs.push([value as JsonObject, exact as JsonObject]);
    }
  }
  return root.value;
}

function quoteLongIntegers(json: string): string {
  let inString = false;
  return json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return !inString && /^-?\d{16,19}$/.test(token) ? `"${token}"` : token;
  });
}

/** `JSON.stringify`, with int64 kept exact. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    return stringifyExact(value);
  }
}

function stringifyExact(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => stringifyExact(item ?? null)).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${stringifyExact(item)}`).join(',')}}`;
}
