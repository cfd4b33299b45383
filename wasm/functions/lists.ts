// Searching, reshaping and comparing lists, by CEL's equality.
import { FALSE, Fault, NONE, RULE_BUDGET, TRUE, Tag } from '../../src/compiler/layout';
import { equals } from '../comparison';
import { charge, exhausted } from '../cost';
import * as node from '../values';
import {
  UNHANDLED,
  Value,
  elementAt,
  fault,
  intOf,
  isInt,
  isList,
  lengthOf,
  newList,
  push,
  tooCostly,
} from '../values';
import { listContains } from './access';
import { appendOptional } from './collections';
import { indexOf, lastIndexOf } from './string-search';

function search(list: Value, item: Value, from: i32, step: i32): Value {
  if (node.isError(item)) return item;
  for (let i = from; i >= 0 && i < lengthOf(list) && !charge(1); i += step) {
    if (equals(elementAt(list, i), item)) return node.newInt(i);
  }
  return node.newInt(-1);
}

export function firstPosition(within: Value, item: Value): Value {
  return isList(within) ? search(within, item, 0, 1) : indexOf(within, item);
}

export function lastPosition(within: Value, item: Value): Value {
  return isList(within) ? search(within, item, lengthOf(within) - 1, -1) : lastIndexOf(within, item);
}

export function firstElement(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  return lengthOf(list) == 0 ? NONE : node.newOptional(elementAt(list, 0));
}

export function lastElement(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  return lengthOf(list) == 0 ? NONE : node.newOptional(elementAt(list, lengthOf(list) - 1));
}

export function sliceList(list: Value, from: Value, to: Value): Value {
  if (!isList(list) || !isInt(from) || !isInt(to)) return UNHANDLED;
  if (<u64>intOf(to) > <u64>lengthOf(list)) return fault(Fault.IndexOutOfRange, to);
  if (<u64>intOf(from) > <u64>intOf(to)) return fault(Fault.IndexOutOfRange, from);
  const start = <i32>intOf(from);
  return node.newNode(Tag.List, <i32>intOf(to) - start, node.dataOf(list) + (start << 2));
}

export function reverseList(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  if (charge(lengthOf(list))) return tooCostly();
  const reversed = newList(lengthOf(list));
  for (let i = lengthOf(list) - 1; i >= 0; i--) push(reversed, elementAt(list, i));
  return reversed;
}

export function distinct(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  if (charge(lengthOf(list))) return tooCostly();
  const unique = newList(lengthOf(list));
  for (let i = 0; i < lengthOf(list); i++)
    if (!listContains(unique, elementAt(list, i))) push(unique, elementAt(list, i));
  return exhausted() ? tooCostly() : unique;
}

/** Counts the leaves, and adds them to `flat` unless that is `ABSENT`. */
function collectLeaves(list: Value, depth: i64, flat: Value): i32 {
  let count = 0;
  for (let i = 0; i < lengthOf(list) && !charge(1); i++) {
    const element = elementAt(list, i);
    const nested = depth > 0 && isList(element);
    count += nested ? collectLeaves(element, depth - 1, flat) : 1;
    if (!nested && flat != node.ABSENT) push(flat, element);
  }
  return count;
}

export function flattenTo(list: Value, depth: Value): Value {
  if (!isList(list) || !isInt(depth)) return UNHANDLED;
  if (intOf(depth) < 0) return fault(Fault.NegativeDepth);
  const count = collectLeaves(list, intOf(depth), node.ABSENT);
  if (exhausted()) return tooCostly();
  const flat = newList(count);
  collectLeaves(list, intOf(depth), flat);
  return flat;
}

export function flatten(list: Value): Value {
  return flattenTo(list, node.newInt(1));
}

export function integersBelow(end: Value): Value {
  if (!isInt(end)) return UNHANDLED;
  const count = <i32>min<i64>(max<i64>(intOf(end), 0), RULE_BUDGET);
  if (charge(count << 3)) return tooCostly();
  const list = newList(count);
  for (let i = 0; i < count; i++) push(list, node.newInt(i));
  return list;
}

export function heldValues(optionals: Value): Value {
  if (!isList(optionals)) return UNHANDLED;
  if (charge(lengthOf(optionals))) return tooCostly();
  let held = newList(lengthOf(optionals));
  for (let i = 0; i < lengthOf(optionals); i++) held = appendOptional(held, elementAt(optionals, i));
  return held;
}

function anyMember(candidates: Value, list: Value, contained: bool): bool {
  for (let i = 0; i < lengthOf(candidates) && !charge(1); i++) {
    if (listContains(list, elementAt(candidates, i)) == contained) return true;
  }
  return false;
}

export function containsAll(list: Value, subset: Value): Value {
  return isList(list) && isList(subset) ? (anyMember(subset, list, false) ? FALSE : TRUE) : UNHANDLED;
}

export function equivalent(left: Value, right: Value): Value {
  const covers = containsAll(left, right);
  return covers == TRUE ? containsAll(right, left) : covers;
}

export function intersects(left: Value, right: Value): Value {
  return isList(left) && isList(right) ? node.newBool(anyMember(left, right, true)) : UNHANDLED;
}
