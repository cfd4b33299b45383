// Applies one change of a mutation to an object.
import {
  formatPath,
  getKey,
  isObject,
  jsonEquals,
  setKey,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../documents/json.js';
import type { PatchOperation } from './admission.js';
import { applyConfiguration, checkApplyConfiguration } from './changes/apply-configuration.js';
import { merge } from './changes/merge.js';
import { applyPatch, PatchTestFailure } from './patch.js';
import { schemaOf } from './schema.js';
import { shapeAt } from './changes/schema-walk.js';

/** `serverSideApply` is `applyConfiguration` that may also replace atomic lists, maps and structs. */
export type Strategy = 'set' | 'default' | 'append' | 'remove' | 'jsonPatch' | 'applyConfiguration' | 'serverSideApply';

/**
 * `value` is relative to `target`, whose missing parents are made if the change adds anything. The input is not
 * changed, and is itself returned when there is nothing to do. Throws for a change that cannot be applied.
 */
export function applyChange(object: JsonObject, strategy: Strategy, value: Json, target: Path = []): JsonObject {
  const current = valueAt(object, target);
  const changed = changedValue(object, current, strategy, value, target);
  if (changed === current) return object;
  const result = withValueAt(object, target, changed, 0);
  if (!isObject(result)) throw new Error(`\`${strategy}\` needs a map, to merge into the object`);
  return result;
}

function changedValue(
  object: JsonObject,
  current: Json | undefined,
  strategy: Strategy,
  value: Json,
  target: Path,
): Json | undefined {
  if (strategy === 'remove') return without(current, pathsIn(value));
  if (strategy === 'jsonPatch') return patched(current, operationsIn(value));
  if (value === null) return current;
  const shape = shapeAt(object, target);
  if (strategy === 'applyConfiguration' || strategy === 'serverSideApply') {
    if (schemaOf(object)) checkApplyConfiguration(current, value, shape, target, strategy === 'serverSideApply');
    const identity = target.length === 0 &&
      isObject(value) && { apiVersion: object.apiVersion ?? null, kind: object.kind ?? null };
    return applyConfiguration(current, identity ? { ...value, ...identity } : value, shape, target);
  }
  if (isObject(current) && !isObject(value))
    throw new Error(`\`${strategy}\` needs a map, to merge into ${formatPath(target)}`);
  return merge(current, value, strategy, shape, target);
}

export function withValueAt(
  parent: Json | undefined,
  path: Path,
  value: Json | undefined,
  depth: number,
): Json | undefined {
  const step = path[depth];
  if (step === undefined) return value;
  if (typeof step === 'number' && Array.isArray(parent) && step in parent) {
    const item = withValueAt(parent[step], path, value, depth + 1);
    return item === undefined ? parent.toSpliced(step, 1) : parent.with(step, item);
  }
  const map = parent ?? {};
  if (typeof step === 'number' || !isObject(map)) {
    const fault = typeof step === 'number' ? `has no item ${step}` : 'is not a map';
    throw new Error(`cannot change ${formatPath(path)}: ${formatPath(path.slice(0, depth))} ${fault}`);
  }
  const result = { ...map };
  const child = withValueAt(getKey(map, step), path, value, depth + 1);
  if (child === undefined) Reflect.deleteProperty(result, step);
  else setKey(result, step, child);
  return result;
}

function pathsIn(value: Json): Path[] {
  const isStep = (step: Json): boolean => typeof step === 'string' || Number.isInteger(step);
  const isPath = (path: Json): boolean => Array.isArray(path) && path.length > 0 && path.every(isStep);
  if (Array.isArray(value) && value.every((path) => path === null || isPath(path))) {
    return value.filter((path) => path !== null) as (string | number)[][];
  }
  throw new Error('`remove` needs a list of paths, each a list of keys and indexes');
}

/** All paths are read against `value` as it is, so removing one item does not shift the next. */
function without(value: Json | undefined, paths: readonly Path[]): Json | undefined {
  if (paths.some((path) => path.length === 0)) return undefined;
  if (paths.length === 0 || typeof value !== 'object' || value === null) return value;
  const rests = new Map<string | number | undefined, Path[]>();
  for (const [step, ...rest] of paths) if (!rests.get(step)?.push(rest)) rests.set(step, [rest]);
  const entries: [string | number, Json][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  const left = entries.map(([step, child]) => [step, without(child, rests.get(step) ?? [])] as const);
  if (left.every(([, child], index) => child === entries[index]?.[1])) return value;
  const kept = left.filter((entry): entry is [string | number, Json] => entry[1] !== undefined);
  return Array.isArray(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
}

function operationsIn(value: Json): PatchOperation[] {
  const isOperation = (item: Json): boolean =>
    isObject(item) &&
    typeof item.op === 'string' &&
    typeof item.path === 'string' &&
    typeof (item.from ?? '') === 'string';
  if (Array.isArray(value) && value.every(isOperation)) return value as unknown as PatchOperation[];
  throw new Error('a JSON Patch is a list of operations, each with an `op` and a `path`');
}

/** A patch whose `test` does not hold is passed over as a whole, as in a MutatingAdmissionPolicy. */
function patched(current: Json | undefined, operations: PatchOperation[]): Json | undefined {
  const before = current ?? {};
  if (typeof before !== 'object') throw new Error('a JSON Patch applies to a map or a list');
  try {
    const after = applyPatch(before, operations);
    return jsonEquals(before, after) ? current : after;
  } catch (error) {
    if (error instanceof PatchTestFailure) return current;
    throw error;
  }
}
