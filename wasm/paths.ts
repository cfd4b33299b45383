// Where in the request's object a value lies, and which of its fields was read last.
import { NULL } from '../src/compiler/layout';
import { charge } from './cost';
import { find } from './maps';
import { forgetStandIns, originalOf } from './stand-ins';
import * as node from './values';
import { ABSENT, Value, isList, isMap, lengthOf } from './values';

// The object's nodes are all those after `objectKey`, up to its own.
let objectKey: Value = 0;
let objectRoot: Value = 0;

/** A map of the object in the low half and a key in the high half, or 0. */
export let lastRead: i64 = 0;

export function trackObject(key: Value, object: Value): void {
  objectKey = key;
  objectRoot = max(key, object);
  lastRead = 0;
  forgetStandIns();
}

function inObject(value: Value): bool {
  return <u32>(objectRoot - value) < <u32>(objectRoot - objectKey);
}

export function noteRead(map: Value, key: Value): void {
  const original = inObject(map) ? map : originalOf(map);
  if (inObject(original)) lastRead = (<i64>original) | ((<i64>key) << 32);
}

export function setLastRead(read: i64): void {
  lastRead = read;
}

/** The path of a field, or of its map if the field is absent. */
export function pathOfRead(read: i64): Value {
  if (read == 0) return NULL;
  const map = <Value>read;
  const key = <Value>(read >> 32);
  const path = descend(objectRoot, map, 0);
  return path == NULL || find(map, key) == ABSENT ? path : node.push(path, key);
}

/** Null for what was computed, and for null and booleans, which have no node of their own. */
export function pathOf(value: Value): Value {
  const original = originalOf(value);
  return inObject(original) ? descend(objectRoot, original, 0) : NULL;
}

function childAt(container: Value, position: i32): Value {
  return isMap(container) ? node.valueAt(container, position) : node.elementAt(container, position);
}

/** Nodes were made in the order in which they end, so the target is in the first child that is not before it. */
function holderOf(container: Value, target: Value): i32 {
  let low = 0;
  let high = lengthOf(container);
  let holder = -1;
  while (low < high) {
    const middle = (low + high) >> 1;
    let probe = middle;
    while (probe < high && !inObject(childAt(container, probe)) && !charge(1)) probe++;
    if (probe < high && childAt(container, probe) < target) low = probe + 1;
    else {
      if (probe < high) holder = probe;
      high = middle;
    }
  }
  return holder;
}

/** The path has room for one more step. */
function descend(container: Value, target: Value, depth: i32): Value {
  if (container == target) {
    const found = node.newList(depth + 1);
    store<i32>(found, depth, 4);
    return found;
  }
  const holder = isMap(container) || isList(container) ? holderOf(container, target) : -1;
  if (holder < 0) return NULL;
  const path = descend(childAt(container, holder), target, depth + 1);
  if (path == NULL) return NULL;
  store<i32>(node.dataOf(path) + (depth << 2), isMap(container) ? node.keyAt(container, holder) : node.newInt(holder));
  return path;
}
