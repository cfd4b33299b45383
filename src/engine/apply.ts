// Applies what one mutating rule asked for, over all its subjects and items.
import {
  getKey,
  isObject,
  jsonEquals,
  setKey,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../documents/json.js';
import type { Change } from '../formats/rules.js';
import { applyChange, withValueAt } from '../kubernetes/changes.js';
import { ownPart, viewOf, type Overlay } from '../kubernetes/overlays.js';
import { failureOf } from './faults.js';
import { toJson } from './functions/values.js';
import { decode, type Encoded } from './wire.js';

/** Returns the same object when nothing changes, and throws when a change cannot be made. */
export function applyMutations(
  object: JsonObject,
  strategies: readonly Change['strategy'][],
  mutations: readonly Encoded[][],
): JsonObject {
  let result = object;
  const removals: Json[] = [];
  const frozen: Path[] = [];
  for (const [changes, frozenPaths = null] of mutations) {
    if (changes === undefined) throw new Error(failureOf(changes).message);
    const decoded = toJson(decode(changes)) as [(string | number)[], Json][];
    const overlays = (decoded[strategies.indexOf('overlay')]?.[1] ?? []) as Overlay[];
    const targets = decoded.map(([target]) => target);
    result = throughOverlays(result, overlays, targets, (draft) => {
      decoded.forEach(([target, value], position) => {
        const strategy = strategies[position] ?? 'set';
        if (strategy === 'overlay') return;
        // Removals go last and together, since each would shift the list indexes that the others were given.
        if (strategy !== 'remove' || !isListOfLists(value)) draft = applyChange(draft, strategy, value, target);
        else for (const path of value) removals.push([...target, ...path]);
      });
      return draft;
    });
    for (const path of (toJson(decode(frozenPaths)) ?? []) as (string | number)[][]) frozen.push(path);
  }
  if (removals.length > 0) result = applyChange(result, 'remove', removals, []);
  for (const path of frozen) {
    if (!jsonEquals(valueAt(result, path), valueAt(object, path))) result = restore(result, object, path) as JsonObject;
  }
  return jsonEquals(result, object) ? object : result;
}

/** Lets `change` see each part as it is in effect, and keeps what it did. A container counts only if it is a target. */
function throughOverlays(
  object: JsonObject,
  [overlay, ...others]: readonly Overlay[],
  targets: readonly Path[],
  change: (object: JsonObject) => JsonObject,
): JsonObject {
  if (!overlay) return change(object);
  const isIt = (target: Path): boolean =>
    target.length === overlay.path.length &&
    overlay.path.every((step, depth) => step === null || step === target[depth]);
  const path = overlay.type === 'Container' ? targets.find(isIt) : (overlay.path as Path);
  if (!path) return throughOverlays(object, others, targets, change);

  const own = valueAt(object, path);
  const view = viewOf(object, path, overlay);
  const changed = throughOverlays(withValueAt(object, path, view, 0) as JsonObject, others, targets, change);
  const after = valueAt(changed, path);
  if (!isObject(after)) return changed;
  const part = ownPart(own, view, after, overlay);
  return (
    jsonEquals(part, own ?? {}) ? restore(changed, object, path) : withValueAt(changed, path, part, 0)
  ) as JsonObject;
}

function isListOfLists(value: Json): value is Json[][] {
  return Array.isArray(value) && value.every(Array.isArray);
}

/** `changed`, with what `original` has at the path. A parent that was made only to hold it goes too. */
function restore(changed: Json | undefined, original: Json | undefined, [step, ...rest]: Path): Json | undefined {
  if (typeof step === 'number' && Array.isArray(changed) && step < changed.length) {
    return changed.with(step, restore(changed[step], valueAt(original, [step]), rest) ?? {});
  }
  if (typeof step !== 'string' || !isObject(changed)) return original;
  const value = restore(getKey(changed, step), valueAt(original, [step]), rest);
  const copy = { ...changed };
  if (value === undefined) Reflect.deleteProperty(copy, step);
  else setKey(copy, step, value);
  return isObject(original) || Object.keys(copy).length > 0 ? copy : original;
}
