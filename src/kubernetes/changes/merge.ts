// `set`, `default` and `append`: three ways to merge a partial object into an object.
import { formatPath, getKey, isObject, setKey, type Json, type JsonObject, type Path } from '../../documents/json.js';
import { indexOfItem, keyOf, mergesByItem, sameValue } from './list-items.js';
import { childShape, type Shape } from './schema-walk.js';

export type MergeStrategy = 'set' | 'default' | 'append';

const HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc', 'sleep'];

/** Fields of which a struct may have only one. Merging a second in would make the object invalid. */
const ALTERNATIVES: Record<string, (field: string) => boolean> = {
  Volume: (field) => field !== 'name',
  EnvVar: (field) => field === 'value' || field === 'valueFrom',
  EnvVarSource: () => true,
  Probe: (field) => HANDLERS.includes(field),
  LifecycleHandler: (field) => HANDLERS.includes(field),
};

/** The result shares all that did not change with `current`, and is `current` itself when nothing did. */
export function merge(
  current: Json | undefined,
  value: Json,
  strategy: MergeStrategy,
  shape: Shape,
  path: Path,
): Json | undefined {
  if (value === null) return strategy === 'set' && current !== null ? undefined : current;
  if (current === undefined || current === null) {
    if (typeof value !== 'object') return value;
    const made = isObject(value)
      ? mergeMaps({}, value, strategy, shape, path)
      : mergeLists([], value, strategy, shape, path);
    // An empty selector is the one empty value that says something: everything.
    const selectsAll = shape.type === 'struct' && shape.name === 'LabelSelector' && Object.keys(value).length === 0;
    return Object.keys(made).length > 0 || selectsAll ? made : current;
  }
  if (isObject(value) && isObject(current)) return mergeMaps(current, value, strategy, shape, path);
  if (Array.isArray(value) && Array.isArray(current)) return mergeLists(current, value, strategy, shape, path);
  if (strategy === 'set') return sameValue(current, value, shape) ? current : value;
  if (strategy === 'default' || kindOf(current) === kindOf(value)) return current;
  throw new Error(`cannot append ${kindOf(value)} to ${formatPath(path)}, which is ${kindOf(current)}`);
}

function kindOf(value: Json): string {
  return Array.isArray(value) ? 'a list' : isObject(value) ? 'a map' : 'a single value';
}

function mergeMaps(
  current: JsonObject,
  value: JsonObject,
  strategy: MergeStrategy,
  shape: Shape,
  path: Path,
): JsonObject {
  const isAlternative = shape.type === 'struct' ? ALTERNATIVES[shape.name] : undefined;
  const holdsText = shape.type === 'map' && shape.values.type === 'string';
  let result = current;
  for (const [key, written] of Object.entries(value)) {
    const chosen = written !== null && isAlternative?.(key);
    const rivals = chosen ? Object.keys(current).filter((other) => isAlternative?.(other) && !(other in value)) : [];
    if (rivals.length > 0 && strategy !== 'set') continue;
    const old = getKey(current, key);
    const wanted = holdsText && typeof written !== 'object' ? String(written) : written;
    let merged = merge(old, wanted, strategy, childShape(shape, key), [...path, key]);
    // `emptyDir: {}` is a choice, however empty.
    if (chosen) merged ??= wanted;
    if (merged === old && rivals.length === 0) continue;
    if (result === current) result = { ...current };
    for (const rival of rivals) Reflect.deleteProperty(result, rival);
    if (merged === undefined) Reflect.deleteProperty(result, key);
    else setKey(result, key, merged);
  }
  return result;
}

function mergeLists(current: Json[], value: Json[], strategy: MergeStrategy, shape: Shape, path: Path): Json[] {
  const byItem = mergesByItem(current, value, shape);
  if (!byItem && strategy !== 'append') {
    return (strategy === 'default' && current.length > 0) || sameValue(current, value, shape) ? current : value;
  }
  const result = [...current];
  for (const item of value) {
    if (byItem && shape.type === 'list' && shape.keys && keyOf(item, shape) === undefined) {
      throw new Error(`an item for ${formatPath(path)} needs a \`${shape.keys[0]}\`, by which the list is merged`);
    }
    const index = indexOfItem(result, item, shape);
    if (index < 0) result.push(item);
    else if (strategy !== 'append') {
      result[index] = merge(result[index], item, strategy, childShape(shape, index), [...path, index]) ?? null;
    }
  }
  return result.length === current.length && result.every((item, index) => item === current[index]) ? current : result;
}
