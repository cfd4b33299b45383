// A MutatingAdmissionPolicy's ApplyConfiguration: the merge of server-side apply, without ownership.
import {
  formatPath,
  getKey,
  isObject,
  setKey,
  stringifyJson,
  type Json,
  type JsonObject,
  type Path,
} from '../../documents/json.js';
import { decode, isEmpty } from '../decode.js';
import { keyOf, mergesByItem, sameValue } from './list-items.js';
import { childShape, type Shape } from './schema-walk.js';

/** Throws what the API server refuses in an apply configuration for one of its own types. */
export function checkApplyConfiguration(
  current: Json | undefined,
  value: Json,
  shape: Shape,
  path: Path,
  allowsAtomics: boolean,
): void {
  if (shape.type === 'unknown') return;
  const { unknownFields, invalidFields } = decode(value, shape, path).problems;
  const mistakes = [
    ...unknownFields.map((field) => `${formatPath(field)}: field not declared in schema`),
    ...invalidFields.map((field) => `${formatPath(field.path)}: expected ${field.expected}`),
  ];
  if (mistakes.length > 0) throw new Error(`invalid ApplyConfiguration: ${mistakes.join(', ')}`);
  const parts = partsOf(value, shape, path);
  // A key that is repeated in the object is refused too, even where the configuration does not reach.
  for (const part of [...parts, ...partsOf(current ?? null, shape, path)]) {
    if (Array.isArray(part.value) && !part.shape.atomic) identitiesOf(part.value, part.shape, part.path);
  }
  const atomics = parts.filter((part) => part.shape.atomic).map((part) => formatPath(part.path).slice(1));
  if (atomics.length > 0 && !allowsAtomics) {
    throw new Error(`invalid ApplyConfiguration: may not mutate atomic arrays, maps or structs: ${atomics.join(', ')}`);
  }
}

interface Part {
  value: Json;
  shape: Shape & { atomic: boolean };
  path: Path;
}

/** The maps, lists and structs in a value, itself included. */
function partsOf(value: Json, shape: Shape, path: Path): Part[] {
  if (typeof value !== 'object' || value === null || !('atomic' in shape)) return [];
  const children = Array.isArray(value) ? [...value.entries()] : shape.type === 'struct' ? Object.entries(value) : [];
  const inner = children.flatMap(([step, child]) => partsOf(child, childShape(shape, step), [...path, step]));
  return [{ value, shape, path }, ...inner];
}

/** The result is `current` itself when nothing changes. */
export function applyConfiguration(current: Json | undefined, value: Json, shape: Shape, path: Path): Json | undefined {
  const granular = !('atomic' in shape && shape.atomic);
  if (value === null) return typeof current === 'object' && granular && !isEmpty(current) ? current : undefined;
  if (isObject(value) && granular) {
    const merged = mergeMaps(isObject(current) ? current : {}, value, shape, path);
    return shape.type === 'map' && isEmpty(merged) ? current : merged;
  }
  const items = Array.isArray(current) ? current : [];
  if (Array.isArray(value) && mergesByItem(items, value, shape)) {
    return value.length === 0 ? current : mergeLists(items, value, shape, path);
  }
  return current !== undefined && sameValue(current, value, shape) ? current : value;
}

function mergeMaps(current: JsonObject, value: JsonObject, shape: Shape, path: Path): JsonObject {
  let result = current;
  for (const [key, item] of Object.entries(value)) {
    const old = getKey(current, key);
    const merged = applyConfiguration(old, item, childShape(shape, key), [...path, key]);
    if (merged === old) continue;
    if (result === current) result = { ...current };
    if (merged === undefined) Reflect.deleteProperty(result, key);
    else setKey(result, key, merged);
  }
  return result;
}

function identitiesOf(items: Json[], list: Shape, path: Path): string[] {
  const seen = new Set<string>();
  for (const item of items) {
    const identity = keyOf(item, list) ?? stringifyJson(item);
    if (seen.has(identity)) throw new Error(`${formatPath(path)}: duplicate entries for key [${identity}]`);
    seen.add(identity);
  }
  return [...seen];
}

/**
 * The configuration's items come in its order. Each of the object's other items stays ahead of them, up to the next
 * item that both lists have.
 */
function mergeLists(current: Json[], value: Json[], shape: Shape, path: Path): Json[] {
  const [oldKeys, newKeys] = [identitiesOf(current, shape, path), identitiesOf(value, shape, path)];
  const result: Json[] = [];
  let next = 0;
  const takeUpTo = (end: number): void => {
    for (; next < end; next++) {
      const old = current[oldKeys.indexOf(newKeys[next] ?? '')];
      result.push(applyConfiguration(old, value[next] ?? null, childShape(shape, next), [...path, next]) ?? null);
    }
  };
  oldKeys.forEach((key, index) => {
    const position = newKeys.indexOf(key);
    if (position < 0) result.push(current[index] ?? null);
    else if (key === newKeys.slice(next).find((other) => oldKeys.includes(other))) takeUpTo(position + 1);
  });
  takeUpTo(value.length);
  return result.length === current.length && result.every((item, index) => item === current[index]) ? current : result;
}
