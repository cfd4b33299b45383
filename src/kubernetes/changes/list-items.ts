// When two items of a list are the same item.
import { isObject, jsonEquals, type Json } from '../../documents/json.js';
import { decode } from '../decode.js';
import { fieldsOf } from '../schema.js';
import type { Shape } from './schema-walk.js';

/** The values of an item's keys, as text. Undefined when the list has no keys, or the item lacks its first. */
export function keyOf(item: Json, list: Shape): string | undefined {
  if (list.type !== 'list' || !list.keys || list.items.type !== 'struct' || !isObject(item)) return undefined;
  const fields = fieldsOf(list.items.name);
  // A `ports` list in a custom resource is taken for a container's, but may be a Service's.
  const keys = list.keys.map((key) => (key === 'containerPort' && item[key] === undefined ? 'port' : key));
  if (item[keys[0] ?? ''] === undefined) return undefined;
  return keys.map((key) => `${key}=${JSON.stringify(String(item[key] || fields.get(key)?.absent || ''))}`).join();
}

/** Whether two lists merge item by item. Without its definition, a custom resource's list may only look like a pod's. */
export function mergesByItem(current: readonly Json[], value: readonly Json[], list: Shape): boolean {
  if (list.type !== 'list' || list.atomic) return false;
  return !list.keys || value.length === 0 || [...current, ...value].some((item) => keyOf(item, list) !== undefined);
}

/** Whether the server would store the same for both: `cpu: 0.5` is `cpu: 500m`, and `value: ""` is no value. */
export function sameValue(left: Json, right: Json, shape: Shape): boolean {
  if (jsonEquals(left, right)) return true;
  const stored = storedValue(left, shape);
  return stored !== undefined && jsonEquals(stored, storedValue(right, shape));
}

function storedValue(written: Json, shape: Shape): Json | undefined {
  if (shape.type === 'unknown') return undefined;
  const { value, problems } = decode(written, shape);
  if (problems.unknownFields.length > 0) return undefined;
  const isToleration = shape.type === 'struct' && shape.name === 'Toleration';
  return isToleration && isObject(value) ? { operator: 'Equal', ...value } : value;
}

/** Where `item` is in `items`, or -1: by key where there is one, else as a whole. */
export function indexOfItem(items: readonly Json[], item: Json, list: Shape): number {
  const key = keyOf(item, list);
  // Of two with one key, such as environment variables, the last counts.
  if (key !== undefined) return items.findLastIndex((other) => keyOf(other, list) === key);
  return items.findIndex((other) => sameValue(other, item, list.type === 'list' ? list.items : { type: 'unknown' }));
}
