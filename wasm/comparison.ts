// CEL's equality and order. Numbers of different types compare by value.
import { Fault, Tag } from '../src/compiler/layout';
import { compareBytes, sameText } from './bytes';
import { charge, chargeBytes } from './cost';
import { doubleOf } from './host';
import { find } from './maps';
import * as node from './values';
import {
  ABSENT,
  UNHANDLED,
  Value,
  dataOf,
  innerOf,
  intOf,
  isError,
  isNumber,
  lengthOf,
  newBool,
  tagOf,
} from './values';

/** `compareValues` gives -1, 0, 1 or one of these. */
const NOT_A_NUMBER = 2;
export const INCOMPARABLE = 3;

const LETTER_G = 0x67;

function sign<T>(left: T, right: T): i32 {
  return <i32>(left > right) - <i32>(left < right);
}

export function asDouble(number: Value): f64 {
  if (tagOf(number) == Tag.Double) return doubleOf(number);
  return tagOf(number) == Tag.Int ? <f64>intOf(number) : <f64>(<u64>intOf(number));
}

function compareNumbers(left: Value, right: Value): i32 {
  if (tagOf(left) == Tag.Double || tagOf(right) == Tag.Double) {
    const first = asDouble(left);
    const second = asDouble(right);
    return isNaN(first) || isNaN(second) ? NOT_A_NUMBER : sign(first, second);
  }
  const leftNegative = tagOf(left) == Tag.Int && intOf(left) < 0;
  const rightNegative = tagOf(right) == Tag.Int && intOf(right) < 0;
  if (leftNegative != rightNegative) return leftNegative ? -1 : 1;
  return sign(<u64>intOf(left), <u64>intOf(right));
}

/** Timestamps and durations are the only opaque types named `google.…`. Their identities sort as they do. */
function isTime(value: Value): bool {
  return tagOf(value) == Tag.Opaque && load<u8>(dataOf(innerOf(value))) == LETTER_G;
}

export function compareValues(left: Value, right: Value): i32 {
  if (isNumber(left) && isNumber(right)) return compareNumbers(left, right);
  const tag = tagOf(left);
  if (tag != tagOf(right)) return INCOMPARABLE;
  if (tag == Tag.Bool) return sign(left, right);
  if (isTime(left) && sameText(innerOf(left), innerOf(right))) return compareValues(dataOf(left), dataOf(right));
  if (tag != Tag.String && tag != Tag.Bytes) return INCOMPARABLE;
  const shared = min(lengthOf(left), lengthOf(right));
  if (chargeBytes(shared)) return 0;
  const order = compareBytes(dataOf(left), dataOf(right), shared);
  return order != 0 ? sign(order, 0) : sign(lengthOf(left), lengthOf(right));
}

export function equals(left: Value, right: Value): bool {
  if (isNumber(left)) return isNumber(right) && compareNumbers(left, right) == 0;
  const tag = tagOf(left);
  if (tag != tagOf(right)) return false;
  const length = lengthOf(left);
  switch (tag) {
    case Tag.String:
    case Tag.Bytes:
      return length == lengthOf(right) && !chargeBytes(length) && sameText(left, right);
    case Tag.List:
      if (length != lengthOf(right) || charge(length)) return false;
      for (let i = 0; i < length; i++) if (!equals(node.elementAt(left, i), node.elementAt(right, i))) return false;
      return true;
    case Tag.Map:
      if (length != lengthOf(right) || charge(length << 1)) return false;
      for (let i = 0; i < length; i++) {
        const other = find(right, node.keyAt(left, i));
        if (other == ABSENT || !equals(node.valueAt(left, i), other)) return false;
      }
      return true;
    case Tag.Optional:
      if (innerOf(left) == ABSENT || innerOf(right) == ABSENT) return innerOf(left) == innerOf(right);
      return equals(innerOf(left), innerOf(right));
    case Tag.Type:
      return sameText(innerOf(left), innerOf(right));
    case Tag.Opaque:
      return sameText(innerOf(left), innerOf(right)) && equals(dataOf(left), dataOf(right));
    default:
      return left == right;
  }
}

/** Kubernetes' own types, such as a quantity, refuse to be compared with another. So `!(quantity(x) == y)` errs too. */
function refusesEquality(left: Value, right: Value): bool {
  if (tagOf(left) != Tag.Opaque || isTime(left) || tagOf(right) == Tag.Null) return false;
  return !sameText(innerOf(left), node.typeNameOf(right));
}

export function equal(left: Value, right: Value): Value {
  return isError(left) || isError(right) || refusesEquality(left, right) ? UNHANDLED : newBool(equals(left, right));
}

export function notEqual(left: Value, right: Value): Value {
  return isError(left) || isError(right) ? UNHANDLED : newBool(!equals(left, right));
}

function ordered(left: Value, right: Value, lowest: i32, highest: i32): Value {
  const order = compareValues(left, right);
  if (order == INCOMPARABLE) return UNHANDLED;
  return order == NOT_A_NUMBER ? node.fault(Fault.Unordered) : newBool(order >= lowest && order <= highest);
}

export function less(left: Value, right: Value): Value {
  return ordered(left, right, -1, -1);
}

export function lessOrEqual(left: Value, right: Value): Value {
  return ordered(left, right, -1, 0);
}

export function greater(left: Value, right: Value): Value {
  return ordered(left, right, 1, 1);
}

export function greaterOrEqual(left: Value, right: Value): Value {
  return ordered(left, right, 0, 1);
}
