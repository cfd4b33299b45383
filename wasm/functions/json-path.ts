// The compiled subset of JSONPath. A step is a key, an index, or null for `[*]`. A null value counts as absent.
import { NONE, NULL, Tag } from '../../src/compiler/layout';
import { charge, exhausted } from '../cost';
import { find } from '../maps';
import * as node from '../values';
import { ABSENT, UNHANDLED, Value, elementAt, isError, isList, lengthOf } from '../values';
import { rangeKey, rangeSize, rangeValue } from './collections';

function follow(value: Value, step: Value): Value {
  if (node.isMap(value)) return find(value, step);
  if (!isList(value) || !node.isInt(step) || <u64>node.intOf(step) >= <u64>lengthOf(value)) return ABSENT;
  return elementAt(value, <i32>node.intOf(step));
}

export function valueAtPath(root: Value, path: Value): Value {
  if (isError(root) || !isList(path)) return UNHANDLED;
  let value = root;
  for (let i = 0; i < lengthOf(path) && value != ABSENT; i++) value = follow(value, elementAt(path, i));
  return value == ABSENT || value == NULL ? NONE : node.newOptional(value);
}

let matches: Value = 0;
let capacity: i32 = 0;

function copyOf(list: Value, room: i32): Value {
  const copy = node.newList(room);
  memory.copy(node.dataOf(copy), node.dataOf(list), lengthOf(list) << 2);
  return node.newNode(Tag.List, lengthOf(list), node.dataOf(copy));
}

/** `trail` is the concrete path so far when paths are wanted, and `ABSENT` when values are. */
function collect(value: Value, steps: Value, depth: i32, trail: Value): void {
  if (value == ABSENT || value == NULL || charge(4)) return;
  if (depth == lengthOf(steps)) {
    if (lengthOf(matches) == capacity) matches = copyOf(matches, (capacity <<= 1));
    node.push(matches, trail == ABSENT ? value : copyOf(trail, depth));
  } else if (elementAt(steps, depth) != NULL) {
    collect(follow(value, elementAt(steps, depth)), steps, depth + 1, trail);
  } else {
    for (let i = 0; i < rangeSize(value) && !charge(1); i++) {
      if (trail != ABSENT) store<i32>(node.dataOf(trail) + (depth << 2), rangeKey(value, i));
      collect(rangeValue(value, i), steps, depth + 1, trail);
    }
  }
}

function query(root: Value, steps: Value, wantPaths: bool): Value {
  if (isError(root) || !isList(steps)) return UNHANDLED;
  capacity = 4;
  matches = node.newList(capacity);
  collect(root, steps, 0, wantPaths ? copyOf(steps, lengthOf(steps)) : ABSENT);
  return exhausted() ? node.tooCostly() : matches;
}

export function selectValues(root: Value, steps: Value): Value {
  return query(root, steps, false);
}

export function selectPaths(root: Value, steps: Value): Value {
  return query(root, steps, true);
}
