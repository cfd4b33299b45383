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
  if (!/[:,[\s-]\d{16}|^\d{16}/.test(text)) return JSON.parse(text) as Json;
  // Each long integer is read as a list of its digits and a mark that no input can hold.
  const mark = crypto.randomUUID();
  const marked = replaceLongIntegers(text, (digits) => `["${digits}","${mark}"]`);
  if (marked.length === text.length) return JSON.parse(text) as Json;
  const root: JsonObject = {};
  try {
    root.value = JSON.parse(marked) as Json;
  } catch {
    // This fails too, and gives the true position.
    return JSON.parse(text) as Json;
  }
  const open = [root];
  for (let parent = open.pop(); parent; parent = open.pop()) {
    for (const key of Array.isArray(parent) ? parent.keys() : Object.keys(parent)) {
      const value = parent[key];
      if (Array.isArray(value) && value[1] === mark) setKey(parent, `${key}`, jsonInteger(BigInt(value[0] as string)));
      else if (typeof value === 'object' && value !== null) open.push(value as JsonObject);
    }
  }
  return root.value;
}

function replaceLongIntegers(json: string, replace: (digits: string) => string): string {
  const tokens = /\\.|"|-?\d[\d.eE+-]*/g;
  let [result, copied, inString] = ['', 0, false];
  for (let found = tokens.exec(json); found; found = tokens.exec(json)) {
    if (found[0] === '"') inString = !inString;
    else if (!inString && /^-?[1-9]\d{15,18}$/.test(found[0])) {
      result += json.slice(copied, found.index) + replace(found[0]);
      copied = tokens.lastIndex;
    }
  }
  return result + json.slice(copied);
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

/** Sums of strings are not copied until the end, as joins would be at every level. */
function stringifyExact(value: unknown): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  let text = '';
  if (Array.isArray(value)) {
    for (const item of value) text += (text && ',') + stringifyExact(item ?? null);
    return `[${text}]`;
  }
  for (const [key, item] of Object.entries(value)) {
    if (item !== undefined) text += `${text && ','}${JSON.stringify(key)}:${stringifyExact(item)}`;
  }
  return `{${text}}`;
}
