// Finding one string in another. Positions that users see count code points.
import { Fault } from '../../src/compiler/layout';
import { compareBytes, countCodePoints, sequenceLength } from '../bytes';
import { chargeBytes } from '../cost';
import * as node from '../values';
import { UNHANDLED, Value, dataOf, intOf, isInt, isString, lengthOf, newBool, newInt } from '../values';

function occursAt(text: Value, part: Value, offset: i32): bool {
  if (chargeBytes(lengthOf(part))) return false;
  return compareBytes(dataOf(text) + offset, dataOf(part), lengthOf(part)) == 0;
}

/** The byte offset of the first `part` at or after `from`, or -1. */
export function search(text: Value, part: Value, from: i32): i32 {
  const last = lengthOf(text) - lengthOf(part);
  if (lengthOf(part) == 0) return from;
  const first = i8x16.splat(load<i8>(dataOf(part)));
  for (let block = from; block <= last && !chargeBytes(0); block += 16) {
    let candidates = i8x16.bitmask(i8x16.eq(v128.load(dataOf(text) + block), first));
    for (; candidates != 0; candidates &= candidates - 1) {
      const offset = block + ctz(candidates);
      if (offset <= last && occursAt(text, part, offset)) return offset;
    }
  }
  return -1;
}

/** The byte offset of a code point or of the end, or -1 for a position outside the text. */
export function offsetOf(text: Value, position: i64): i32 {
  if (position < 0 || position > lengthOf(text) || chargeBytes(position << 2)) return -1;
  let offset = 0;
  for (; position > 0; position--) {
    if (offset == lengthOf(text)) return -1;
    offset += sequenceLength(dataOf(text) + offset);
  }
  return offset;
}

function positionOf(text: Value, offset: i32): Value {
  return newInt(offset < 0 ? -1 : countCodePoints(dataOf(text), offset));
}

export function contains(text: Value, part: Value): Value {
  return isString(text) && isString(part) ? newBool(search(text, part, 0) >= 0) : UNHANDLED;
}

export function startsWith(text: Value, part: Value): Value {
  if (!isString(text) || !isString(part)) return UNHANDLED;
  return newBool(lengthOf(text) >= lengthOf(part) && occursAt(text, part, 0));
}

export function endsWith(text: Value, part: Value): Value {
  if (!isString(text) || !isString(part)) return UNHANDLED;
  return newBool(lengthOf(text) >= lengthOf(part) && occursAt(text, part, lengthOf(text) - lengthOf(part)));
}

export function indexOf(text: Value, part: Value): Value {
  return indexOfFrom(text, part, newInt(0));
}

export function indexOfFrom(text: Value, part: Value, from: Value): Value {
  if (!isString(text) || !isString(part) || !isInt(from)) return UNHANDLED;
  if (lengthOf(part) == 0) return from;
  if (intOf(from) < 0) return node.fault(Fault.IndexOutOfRange, from);
  const start = offsetOf(text, intOf(from));
  return positionOf(text, start < 0 ? -1 : search(text, part, start));
}

function searchBackwards(text: Value, part: Value, from: i32): Value {
  if (chargeBytes(lengthOf(text))) return node.tooCostly();
  let offset = min(from, lengthOf(text) - lengthOf(part));
  while (offset >= 0 && !occursAt(text, part, offset)) offset--;
  return positionOf(text, offset);
}

export function lastIndexOf(text: Value, part: Value): Value {
  return isString(text) && isString(part) ? searchBackwards(text, part, lengthOf(text)) : UNHANDLED;
}

export function lastIndexOfFrom(text: Value, part: Value, from: Value): Value {
  if (!isString(text) || !isString(part) || !isInt(from)) return UNHANDLED;
  if (lengthOf(part) == 0) return from;
  if (intOf(from) < 0) return node.fault(Fault.IndexOutOfRange, from);
  const start = offsetOf(text, intOf(from));
  return searchBackwards(text, part, start == lengthOf(text) ? -1 : start);
}
