// What literals and comprehensions are built from. A collection that is given an error becomes that error.
import { Fault, Tag } from '../../src/compiler/layout';
import { charge } from '../cost';
import { addEntries, addEntry, newMap, seal } from '../maps';
import * as node from '../values';
import { ABSENT, UNHANDLED, Value, elementAt, isError, isList, isMap, lengthOf, wrongType } from '../values';
import { listContains } from './access';

export function append(list: Value, value: Value): Value {
  return isError(list) ? list : isError(value) ? value : node.push(list, value);
}

export function put(map: Value, key: Value, value: Value): Value {
  if (isError(map)) return map;
  if (isError(key)) return key;
  if (isError(value)) return value;
  addEntry(map, key, value);
  return map;
}

function unwrap(optional: Value): Value {
  return node.tagOf(optional) == Tag.Optional ? node.innerOf(optional) : wrongType(Fault.NotOptional, optional);
}

export function appendOptional(list: Value, optional: Value): Value {
  const value = unwrap(optional);
  return value == ABSENT ? list : append(list, value);
}

export function putOptional(map: Value, key: Value, optional: Value): Value {
  const value = unwrap(optional);
  return value != ABSENT ? put(map, key, value) : isError(key) ? key : map;
}

export function finishMap(map: Value): Value {
  if (isMap(map)) seal(map);
  return map;
}

/** One map with the entries of all, of which no two may share a key. */
export function joinMaps(maps: Value): Value {
  if (isError(maps)) return maps;
  let count = 0;
  for (let i = 0; i < lengthOf(maps); i++) {
    const part = elementAt(maps, i);
    if (!isMap(part)) return wrongType(Fault.NotMap, part);
    if (charge(lengthOf(part))) return node.tooCostly();
    count += lengthOf(part);
  }
  const joined = newMap(count);
  for (let i = 0; i < lengthOf(maps); i++) addEntries(joined, elementAt(maps, i));
  const repeated = seal(joined);
  return repeated == ABSENT ? joined : node.fault(Fault.DuplicateKey, repeated);
}

/** The number of turns that a comprehension takes, or -1. */
export function rangeSize(range: Value): i32 {
  return isList(range) || isMap(range) ? lengthOf(range) : -1;
}

export function notIterable(range: Value): Value {
  return wrongType(Fault.NotIterable, range);
}

export function rangeItem(range: Value, position: i32): Value {
  return isList(range) ? elementAt(range, position) : node.keyAt(range, position);
}

export function rangeKey(range: Value, position: i32): Value {
  return isList(range) ? node.newInt(position) : node.keyAt(range, position);
}

export function rangeValue(range: Value, position: i32): Value {
  return isList(range) ? elementAt(range, position) : node.valueAt(range, position);
}

export function merge(base: Value, overrides: Value): Value {
  if (!isMap(base) || !isMap(overrides)) return UNHANDLED;
  const count = lengthOf(base) + lengthOf(overrides);
  if (charge(count << 1)) return node.tooCostly();
  const merged = newMap(count);
  addEntries(merged, base);
  addEntries(merged, overrides);
  return finishMap(merged);
}

export function without(map: Value, keys: Value): Value {
  if (!isMap(map) || !isList(keys)) return UNHANDLED;
  if (charge(lengthOf(map))) return node.tooCostly();
  const rest = newMap(lengthOf(map));
  for (let i = 0; i < lengthOf(map); i++) {
    if (!listContains(keys, node.keyAt(map, i))) addEntry(rest, node.keyAt(map, i), node.valueAt(map, i));
  }
  return finishMap(rest);
}

function column(map: Value, keys: bool): Value {
  if (!isMap(map)) return UNHANDLED;
  if (charge(lengthOf(map))) return node.tooCostly();
  const list = node.newList(lengthOf(map));
  for (let i = 0; i < lengthOf(map); i++) node.push(list, keys ? node.keyAt(map, i) : node.valueAt(map, i));
  return list;
}

export function keysOf(map: Value): Value {
  return column(map, true);
}

export function valuesOf(map: Value): Value {
  return column(map, false);
}
