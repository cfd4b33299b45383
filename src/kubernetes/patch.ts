// JSON Patch. The libraries for it round int64, refuse the key `__proto__` and are stricter than the API server.
import { getKey, isObject, jsonEquals, setKey, type Json, type JsonObject, type Path } from '../documents/json.js';
import type { PatchOperation } from './admission.js';

/** A `test` operation did not hold. A MutatingAdmissionPolicy then changes nothing, and does not fail. */
export class PatchTestFailure extends Error {}

function pointerOf(path: Path): string {
  return path.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

export function parsePointer(pointer: string): string[] {
  if (pointer !== '' && !pointer.startsWith('/')) throw new Error(`the path "${pointer}" must start with a slash`);
  return pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** The operations that turn `before` into `after`. None adds under a parent that is missing. */
export function diff(before: Json, after: Json): PatchOperation[] {
  const operations: PatchOperation[] = [];
  compare(before, after, [], operations);
  return operations;
}

function compare(before: Json | undefined, after: Json | undefined, path: Path, operations: PatchOperation[]): void {
  if (before === after) return;
  if (after === undefined) operations.push({ op: 'remove', path: pointerOf(path) });
  else if (before === undefined) operations.push({ op: 'add', path: pointerOf(path), value: after });
  else if (Array.isArray(before) && Array.isArray(after)) compareLists(before, after, path, operations);
  else if (isObject(before) && isObject(after)) {
    for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
      const [old, current] = [getKey(before, key), getKey(after, key)];
      if (old !== current) compare(old, current, [...path, key], operations);
    }
  } else operations.push({ op: 'replace', path: pointerOf(path), value: after });
}

/** Items that both lists start or end with are left alone, so that an insertion or a removal is one operation. */
function compareLists(before: Json[], after: Json[], path: Path, operations: PatchOperation[]): void {
  let [start, beforeEnd, afterEnd] = [0, before.length, after.length];
  if (beforeEnd !== afterEnd) {
    while (start < Math.min(beforeEnd, afterEnd) && jsonEquals(before[start], after[start])) start++;
    while (start < Math.min(beforeEnd, afterEnd) && jsonEquals(before[beforeEnd - 1], after[afterEnd - 1])) {
      beforeEnd--;
      afterEnd--;
    }
  }
  for (let i = start; i < afterEnd; i++) {
    compare(i < beforeEnd ? before[i] : undefined, after[i], [...path, i], operations);
  }
  for (let i = beforeEnd - 1; i >= afterEnd; i--) compare(before[i], undefined, [...path, i], operations);
}

/**
 * Applies a patch to a copy, as the API server does: `replace` of a missing key adds it, a missing key tests and copies
 * as null, and a negative index counts from the end. Throws for an operation that does not apply.
 */
export function applyPatch<Root extends Container>(root: Root, operations: readonly PatchOperation[]): Root {
  return operations.reduce<Container>((current, operation) => {
    try {
      return applyOperation(current, operation);
    } catch (error) {
      if (error instanceof Error) error.message = `cannot ${operation.op} ${operation.path}: ${error.message}`;
      throw error;
    }
  }, root) as Root;
}

type Container = Json[] | JsonObject;

function applyOperation(root: Container, { op, path, from, value = null }: PatchOperation): Container {
  const steps = parsePointer(path);
  switch (op) {
    case 'add':
      return edit(root, steps, (parent, key) => add(parent, key, value));
    case 'remove':
      return edit(root, steps, remove);
    case 'replace':
      if (steps.length === 0 && isObject(value) && isObject(root)) return value;
      return edit(root, steps, (parent, key) => put(parent, key, value));
    case 'move':
    case 'copy': {
      if (from === undefined) throw new Error('`from` is missing');
      const source = parsePointer(from);
      const moved = read(root, source);
      return edit(op === 'move' ? edit(root, source, remove) : root, steps, (parent, key) => add(parent, key, moved));
    }
    case 'test':
      if (jsonEquals(read(root, steps), value)) return root;
      throw new PatchTestFailure('it has another value');
    default:
      throw new Error('the operations are add, remove, replace, move, copy and test');
  }
}

function read(root: Json, steps: string[]): Json {
  return steps.reduce((parent, key, depth) => childOf(containerOf(parent, steps.slice(0, depth)), key), root);
}

/** Copies the containers along `steps`, and lets `change` work on the last. */
function edit(root: Container, steps: string[], change: (parent: Container, key: string) => void): Container {
  const last = steps.at(-1);
  if (last === undefined) throw new Error('the whole object can only be tested, or replaced by an object');
  const result = copyOf(root);
  let parent: Container = result;
  steps.slice(0, -1).forEach((key, depth) => {
    const child = containerOf(childOf(parent, key), steps.slice(0, depth + 1));
    const copy = copyOf(child);
    put(parent, key, copy);
    parent = copy;
  });
  change(parent, last);
  return result;
}

function copyOf(container: Container): Container {
  return Array.isArray(container) ? [...container] : { ...container };
}

function containerOf(value: Json, steps: string[]): Container {
  if (typeof value === 'object' && value !== null) return value;
  throw new Error(`${pointerOf(steps)} is ${value === null ? 'missing' : 'not a map or a list'}`);
}

function indexIn(key: string, length: number): number {
  const index = /^[+-]?\d+$/.test(key) ? Number(key) : NaN;
  if (index >= -length && index < length) return index < 0 ? index + length : index;
  throw new Error(`the list has no index ${key}`);
}

function childOf(parent: Container, key: string): Json {
  return (Array.isArray(parent) ? parent[indexIn(key, parent.length)] : getKey(parent, key)) ?? null;
}

function put(parent: Container, key: string, value: Json): void {
  if (Array.isArray(parent)) parent[indexIn(key, parent.length)] = value;
  else setKey(parent, key, value);
}

function add(parent: Container, key: string, value: Json): void {
  if (Array.isArray(parent)) parent.splice(key === '-' ? parent.length : indexIn(key, parent.length + 1), 0, value);
  else setKey(parent, key, value);
}

function remove(parent: Container, key: string): void {
  if (Array.isArray(parent)) parent.splice(indexIn(key, parent.length), 1);
  else if (Object.hasOwn(parent, key)) Reflect.deleteProperty(parent, key);
  else throw new Error('there is no such key');
}
