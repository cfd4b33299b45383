// Arithmetic is on two numbers of one type, and an overflow is an error.
import { Fault, Tag } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { chargeBytes } from '../cost';
import { doubleOf } from '../host';
import * as node from '../values';
import { UNHANDLED, Value, dataOf, fault, intOf, isNumber, lengthOf, newDouble, tagOf } from '../values';

function checked(tag: Tag, result: i64, overflowed: bool): Value {
  return overflowed ? fault(Fault.Overflow) : node.newNumber(tag, result);
}

function alike(left: Value, right: Value): bool {
  return isNumber(left) && tagOf(left) == tagOf(right);
}

function concatenate(left: Value, right: Value): Value {
  const tag = tagOf(left);
  if (tag != tagOf(right) || (tag != Tag.String && tag != Tag.Bytes && tag != Tag.List)) return UNHANDLED;
  if (lengthOf(left) == 0) return right;
  if (lengthOf(right) == 0) return left;
  const shift = tag == Tag.List ? 2 : 0;
  const leftSize = lengthOf(left) << shift;
  const rightSize = lengthOf(right) << shift;
  if (chargeBytes((<i64>leftSize + rightSize) << 1)) return node.tooCostly();
  const joined = allocate(leftSize + rightSize);
  memory.copy(joined, dataOf(left), leftSize);
  memory.copy(joined + leftSize, dataOf(right), rightSize);
  return node.newNode(tag, lengthOf(left) + lengthOf(right), joined);
}

export function add(left: Value, right: Value): Value {
  if (!alike(left, right)) return concatenate(left, right);
  const tag = tagOf(left);
  if (tag == Tag.Double) return newDouble(doubleOf(left) + doubleOf(right));
  const a = intOf(left);
  const b = intOf(right);
  const sum = a + b;
  return checked(tag, sum, tag == Tag.Int ? ((a ^ sum) & (b ^ sum)) < 0 : <u64>sum < <u64>a);
}

export function subtract(left: Value, right: Value): Value {
  if (!alike(left, right)) return UNHANDLED;
  const tag = tagOf(left);
  if (tag == Tag.Double) return newDouble(doubleOf(left) - doubleOf(right));
  const a = intOf(left);
  const b = intOf(right);
  const difference = a - b;
  return checked(tag, difference, tag == Tag.Int ? ((a ^ b) & (a ^ difference)) < 0 : <u64>a < <u64>b);
}

export function multiply(left: Value, right: Value): Value {
  if (!alike(left, right)) return UNHANDLED;
  const tag = tagOf(left);
  if (tag == Tag.Double) return newDouble(doubleOf(left) * doubleOf(right));
  const a = intOf(left);
  const b = intOf(right);
  const product = a * b;
  if (tag == Tag.Uint) return checked(tag, product, a != 0 && <u64>product / <u64>a != <u64>b);
  return checked(tag, product, a == -1 ? b == i64.MIN_VALUE : a != 0 && product / a != b);
}

function divideIntegers(left: Value, right: Value, remainder: bool): Value {
  const a = intOf(left);
  const b = intOf(right);
  if (b == 0) return fault(remainder ? Fault.ModulusByZero : Fault.DivisionByZero);
  if (tagOf(left) == Tag.Uint) return node.newNumber(Tag.Uint, remainder ? <u64>a % <u64>b : <u64>a / <u64>b);
  if (a == i64.MIN_VALUE && b == -1) return fault(Fault.Overflow);
  return node.newInt(remainder ? a % b : a / b);
}

export function divide(left: Value, right: Value): Value {
  if (!alike(left, right)) return UNHANDLED;
  return tagOf(left) == Tag.Double ? newDouble(doubleOf(left) / doubleOf(right)) : divideIntegers(left, right, false);
}

export function modulo(left: Value, right: Value): Value {
  return alike(left, right) && tagOf(left) != Tag.Double ? divideIntegers(left, right, true) : UNHANDLED;
}

export function negate(value: Value): Value {
  if (tagOf(value) == Tag.Double) return newDouble(-doubleOf(value));
  return node.isInt(value) ? checked(Tag.Int, -intOf(value), intOf(value) == i64.MIN_VALUE) : UNHANDLED;
}
