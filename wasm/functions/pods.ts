// What it takes to see a pod in a custom resource that keeps its parts in several places.
import { NULL } from '../../src/compiler/layout';
import { charge, exhausted } from '../cost';
import { addEntries, addEntry, find, newMap, seal } from '../maps';
import { addStandIn } from '../stand-ins';
import * as node from '../values';
import { ABSENT, UNHANDLED, Value, elementAt, isError, isList, isMap, keyAt, lengthOf, valueAt } from '../values';
import { listContains } from './access';

/** A copy in which each integer -N, at any depth, is the Nth step of `place`, if it has that many. */
export function atPlace(value: Value, place: Value): Value {
  if (!isList(place) || isError(value)) return UNHANDLED;
  const placed = substitute(value, place);
  return exhausted() ? node.tooCostly() : placed;
}

function substitute(value: Value, place: Value): Value {
  if (node.isInt(value)) {
    const position = -1 - <i32>node.intOf(value);
    return <u32>position < <u32>lengthOf(place) ? elementAt(place, position) : value;
  }
  if (!(isList(value) || isMap(value)) || charge(1)) return value;
  const length = lengthOf(value);
  const copy = isList(value) ? node.newList(length) : newMap(length);
  for (let i = 0; i < length; i++) {
    if (isList(value)) node.push(copy, substitute(elementAt(value, i), place));
    else addEntry(copy, keyAt(value, i), substitute(valueAt(value, i), place));
  }
  if (isMap(copy)) seal(copy);
  return copy;
}

/**
 * `own`, with what it lacks taken from the first parent that has it. With a list of `fields` only those are taken, each
 * as a whole. With null all are, and maps merge by key.
 */
export function inherit(own: Value, parents: Value, fields: Value): Value {
  if (isError(own) || !isList(parents) || isError(fields)) return UNHANDLED;
  let view = own;
  for (let i = 0; i < lengthOf(parents); i++) view = laidOver(view, elementAt(parents, i), fields);
  return exhausted() ? node.tooCostly() : view;
}

function isEmpty(value: Value): bool {
  return value == ABSENT || value == NULL || ((isList(value) || isMap(value)) && lengthOf(value) == 0);
}

function laidOver(own: Value, parent: Value, fields: Value): Value {
  if (!isMap(own) || !isMap(parent) || charge(lengthOf(own) + lengthOf(parent))) return own;
  const inherited = newMap(lengthOf(parent));
  for (let i = 0; i < lengthOf(parent); i++) {
    const key = keyAt(parent, i);
    const value = valueAt(parent, i);
    if (value == NULL || (fields != NULL && !listContains(fields, key))) continue;
    const mine = find(own, key);
    if (isEmpty(mine)) addEntry(inherited, key, value);
    else if (fields == NULL) addEntry(inherited, key, laidOver(mine, value, NULL));
  }
  return lengthOf(inherited) == 0 ? own : amend(own, inherited);
}

/** As `merge`, but a violation or a mutation takes the result for `own`. */
export function amend(own: Value, entries: Value): Value {
  if (!isMap(own) || !isMap(entries)) return UNHANDLED;
  const amended = newMap(lengthOf(own) + lengthOf(entries));
  addEntries(amended, own);
  addEntries(amended, entries);
  seal(amended);
  return charge(lengthOf(amended)) ? node.tooCostly() : addStandIn(amended, own);
}
