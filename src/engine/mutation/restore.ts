import { getKey, isObject, setKey, valueAt, type Json, type Path } from '../../documents/json.js';

/** `changed`, with what `original` has at the path. A parent that was made only to hold it goes too. */
export function restore(
  changed: Json | undefined,
  original: Json | undefined,
  [step, ...rest]: Path,
): Json | undefined {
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
