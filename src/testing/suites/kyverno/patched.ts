// Compares a mutated resource with the one that the test expects.
import { isObject, valueAt, type Json, type JsonObject } from '../../../documents/json.js';
import { flowText } from '../../../documents/printing/render.js';
import { diff, parsePointer } from '../../../kubernetes/patch.js';
import type { Mismatch } from '../format.js';

/** Kyverno's CLI disregards nulls, and maps and lists that are empty without them. */
function tidy(value: Json): Json {
  if (Array.isArray(value)) {
    const items = value.map(tidy).filter((item) => item !== null);
    return items.length > 0 ? items : null;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value)
    .map(([key, item]) => [key, tidy(item)] as const)
    .filter(([, item]) => item !== null);
  return entries.length > 0 ? Object.fromEntries(entries) : null;
}

function textAt(root: Json, pointer: string): string {
  const value = parsePointer(pointer).reduce<Json | undefined>(
    (parent, key) => valueAt(parent, [Array.isArray(parent) ? Number(key) : key]),
    root,
  );
  return value === undefined ? 'nothing' : flowText(value);
}

export function patchMismatches(actual: JsonObject, expected: JsonObject): Mismatch[] {
  const [found, wanted] = [tidy(actual), tidy(expected)];
  return diff(found, wanted).map(({ op, path, value = null }) => ({
    about: `patched ${path}`,
    expected: op === 'remove' ? 'nothing' : flowText(value),
    actual: [op === 'add' ? 'nothing' : textAt(found, path)],
  }));
}
