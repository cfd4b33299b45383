// Sorting lists, and their least, greatest and sum.
import { FALSE, Fault, TRUE } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { INCOMPARABLE, compareValues, equals } from '../comparison';
import { charge, exhausted } from '../cost';
import { Order, sortAddresses } from '../sort';
import * as node from '../values';
import { UNHANDLED, Value, dataOf, elementAt, isList, lengthOf, tooCostly, wrongType } from '../values';
import { add } from './arithmetic';

/** The error for a list with an element that has no order, or `ABSENT`. */
function orderFault(list: Value): Value {
  for (let i = 0; i < lengthOf(list); i++) {
    if (charge(4)) return tooCostly();
    const element = elementAt(list, i);
    if (compareValues(element, element) == INCOMPARABLE) return wrongType(Fault.NotOrdered, element);
  }
  return node.ABSENT;
}

// As in Kubernetes, `isSorted`, `min` and `max` pass over two neighbours that cannot be compared with each other.

export function isSorted(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  for (let i = 0; i < lengthOf(list) && !charge(4); i++) {
    const element = elementAt(list, i);
    if (compareValues(element, element) == INCOMPARABLE) return wrongType(Fault.NotOrdered, element);
    if (i > 0 && compareValues(elementAt(list, i - 1), element) == 1) return FALSE;
  }
  return TRUE;
}

function extreme(list: Value, direction: i32): Value {
  if (!isList(list)) return UNHANDLED;
  if (lengthOf(list) == 0) return node.fault(Fault.EmptyList);
  const fault = orderFault(list);
  if (fault != node.ABSENT) return fault;
  let best = elementAt(list, 0);
  for (let i = 1; i < lengthOf(list); i++)
    if (compareValues(elementAt(list, i), best) == direction) best = elementAt(list, i);
  return best;
}

export function least(list: Value): Value {
  return extreme(list, -1);
}

export function greatest(list: Value): Value {
  return extreme(list, 1);
}

/** The host adds durations. The checker puts a zero in front of a list that it knows is not of ints. */
export function sum(list: Value): Value {
  if (!isList(list)) return UNHANDLED;
  if (lengthOf(list) == 0) return node.newInt(0);
  if (!node.isNumber(elementAt(list, 0))) return UNHANDLED;
  if (charge(lengthOf(list) << 1)) return tooCostly();
  let total = elementAt(list, 0);
  for (let i = 1; i < lengthOf(list) && node.isNumber(total); i++) {
    total = add(total, elementAt(list, i));
    if (total == UNHANDLED) return wrongType(Fault.MixedList, elementAt(list, i));
  }
  return total;
}

export function sortByKeys(list: Value, keys: Value): Value {
  if (!isList(list) || !isList(keys) || lengthOf(list) != lengthOf(keys)) return UNHANDLED;
  const count = lengthOf(list);
  const fault = orderFault(keys);
  if (fault != node.ABSENT) return fault;
  if (charge(count * (32 - clz(count)))) return tooCostly();
  const addresses = allocate(count << 2);
  for (let i = 0; i < count; i++) {
    const key = elementAt(keys, i);
    if (!equals(node.typeNameOf(key), node.typeNameOf(elementAt(keys, 0)))) return wrongType(Fault.MixedList, key);
    store<i32>(addresses + (i << 2), dataOf(keys) + (i << 2));
  }
  const order = sortAddresses(addresses, count, Order.Values);
  const sorted = node.newList(count);
  for (let i = 0; i < count; i++) node.push(sorted, elementAt(list, (load<i32>(order + (i << 2)) - dataOf(keys)) >> 2));
  return exhausted() ? tooCostly() : sorted;
}

export function sortList(list: Value): Value {
  return sortByKeys(list, list);
}
