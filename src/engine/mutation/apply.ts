// Applies what one mutating rule asked for, over all its subjects and items.
import { jsonEquals, valueAt, type Json, type JsonObject, type Path } from '../../documents/json.js';
import type { Change } from '../../formats/rules.js';
import { applyChange, type Strategy } from '../../kubernetes/changes.js';
import type { Overlay } from '../../kubernetes/overlays.js';
import { toJson } from '../functions/values.js';
import { decode, type Encoded } from '../wire.js';
import { throughOverlays } from './overlays.js';
import { restore } from './restore.js';

/** One of a rule's changes, for one item. */
export interface Step {
  strategy: Strategy;
  value: Json;
  target: Path;
  /** Whether the update leaves the item's subject alone. */
  idle: boolean;
}

/**
 * `mutations` are the details of the rule's events. Returns the same object when nothing changes, and throws what
 * `take` throws.
 */
export function applyMutations(
  object: JsonObject,
  strategies: readonly Change['strategy'][],
  mutations: readonly Encoded[][],
  take: (object: JsonObject, step: Step) => JsonObject,
): JsonObject {
  let result = object;
  const removals: Json[] = [];
  for (const [changes = null, , idle] of mutations) {
    const decoded = toJson(decode(changes)) as [(string | number)[], Json][];
    const overlays = (decoded[strategies.indexOf('overlay')]?.[1] ?? []) as Overlay[];
    const targets = decoded.map(([target]) => target);
    result = throughOverlays(result, overlays, targets, (draft) => {
      decoded.forEach(([target, value], position) => {
        const strategy = strategies[position] ?? 'set';
        if (strategy === 'overlay') return;
        // Removals go last and together, since each would shift the list indexes that the others were given.
        if (strategy === 'remove' && isListOfLists(value))
          for (const path of value) removals.push([...target, ...path]);
        else draft = take(draft, { strategy, value, target, idle: idle === true });
      });
      return draft;
    });
  }
  if (removals.length > 0) result = applyChange(result, 'remove', removals, []);
  if (result === object) return object;

  for (const paths of new Set(mutations.map(([, frozen = null]) => frozen))) {
    for (const path of (toJson(decode(paths)) ?? []) as (string | number)[][]) {
      if (!jsonEquals(valueAt(result, path), valueAt(object, path)))
        result = restore(result, object, path) as JsonObject;
    }
  }
  return jsonEquals(result, object) ? object : result;
}

function isListOfLists(value: Json): value is Json[][] {
  return Array.isArray(value) && value.every(Array.isArray);
}
