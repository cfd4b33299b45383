// Changes a part of a custom resource as if it were the pod spec, metadata or container that is made from it.
import { getKey, isObject, jsonEquals, setKey, valueAt, type Json, type JsonObject } from '../documents/json.js';
import { fieldsOf } from './schema.js';

/** In the paths, null is any step, and -N is the Nth step of where the part itself lies. */
export type Overlay = {
  type: 'PodSpec' | 'ObjectMeta' | 'Container';
  path: (string | number | null)[];
  /** Where it takes what it lacks from, nearest first. */
  parents: (string | number)[][];
  /** The fields that are taken, each as a whole. Without it all are, and maps merge by key. */
  inherited?: string[];
  /** The fields of its type that it can hold. */
  fields?: string[];
  resources?: string;
};

/** The part as it is in effect. The runtime's `inherit` shows rules the same. */
export function viewOf(object: JsonObject, path: readonly (string | number)[], overlay: Overlay): JsonObject {
  const own = valueAt(object, path);
  const parents = overlay.parents.map((steps) =>
    valueAt(
      object,
      steps.map((step) => (typeof step === 'number' && step < 0 ? (path[-1 - step] ?? step) : step)),
    ),
  );
  const view = parents.reduce<JsonObject>(
    (mine, parent) => laidOver(mine, parent, overlay.inherited),
    isObject(own) ? own : {},
  );
  return overlay.resources ? renamed(view, overlay.resources, 'resources') : view;
}

/** What the part must hold for its view to become `changed`. What it can still inherit is not written down. */
export function ownPart(own: Json | undefined, view: JsonObject, changed: JsonObject, overlay: Overlay): JsonObject {
  const { type, fields, resources, inherited } = overlay;
  const held = { ...changed };
  for (const key of fields ? fieldsOf(type).keys() : []) {
    if (fields?.includes(key)) continue;
    if (view[key] === undefined) Reflect.deleteProperty(held, key);
    else held[key] = view[key];
  }
  const asWritten = (part: JsonObject): JsonObject => (resources ? renamed(part, 'resources', resources) : part);
  return withChanges(own, asWritten(view), asWritten(held), !inherited);
}

function laidOver(own: JsonObject, parent: Json | undefined, inherited?: string[]): JsonObject {
  const view = { ...own };
  for (const [key, value] of Object.entries(isObject(parent) ? parent : {})) {
    if (value === null || inherited?.includes(key) === false) continue;
    const mine = getKey(own, key) ?? {};
    if (typeof mine === 'object' && Object.keys(mine).length === 0) setKey(view, key, value);
    else if (!inherited && isObject(mine)) setKey(view, key, laidOver(mine, value));
  }
  return view;
}

function withChanges(own: Json | undefined, before: JsonObject, after: JsonObject, mergesMaps: boolean): JsonObject {
  const result = isObject(own) ? { ...own } : {};
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const [old, value] = [getKey(before, key), getKey(after, key)];
    if (jsonEquals(old, value)) continue;
    if (value === undefined) Reflect.deleteProperty(result, key);
    else if (!mergesMaps || !isObject(old) || !isObject(value)) setKey(result, key, value);
    else setKey(result, key, withChanges(getKey(result, key), old, value, true));
  }
  return result;
}

function renamed(map: JsonObject, from: string, to: string): JsonObject {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key === from ? to : key, value]));
}
