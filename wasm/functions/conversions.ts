// The conversions that need no parsing and no rounding to decimal. The host has the others.
import { Fault, TRUE, Tag, Word } from '../../src/compiler/layout';
import { asDouble } from '../comparison';
import { doubleOf } from '../host';
import { finishText, startText, writeSigned, writeUnsigned } from '../text-builder';
import * as node from '../values';
import { UNHANDLED, Value, fault, intOf, isNumber, newNumber, tagOf } from '../values';

const TWO_TO_63: f64 = 9223372036854775808.0;

export function toInt(value: Value): Value {
  if (!isNumber(value)) return UNHANDLED;
  if (tagOf(value) == Tag.Int) return value;
  if (tagOf(value) == Tag.Uint) return intOf(value) < 0 ? fault(Fault.Overflow) : node.newInt(intOf(value));
  const real = doubleOf(value);
  return abs(real) < TWO_TO_63 ? node.newInt(<i64>real) : fault(Fault.Overflow);
}

export function toUint(value: Value): Value {
  if (!isNumber(value)) return UNHANDLED;
  if (tagOf(value) == Tag.Uint) return value;
  if (tagOf(value) == Tag.Int) return intOf(value) < 0 ? fault(Fault.Overflow) : newNumber(Tag.Uint, intOf(value));
  const real = doubleOf(value);
  return real >= 0 && real < 2 * TWO_TO_63 ? newNumber(Tag.Uint, <u64>real) : fault(Fault.Overflow);
}

export function toDouble(value: Value): Value {
  return isNumber(value) ? node.newDouble(asDouble(value)) : UNHANDLED;
}

export function toBool(value: Value): Value {
  return tagOf(value) == Tag.Bool ? value : UNHANDLED;
}

export function toBytes(value: Value): Value {
  if (tagOf(value) != Tag.String && tagOf(value) != Tag.Bytes) return UNHANDLED;
  return node.newNode(Tag.Bytes, node.lengthOf(value), node.dataOf(value));
}

export function toString(value: Value): Value {
  const tag = tagOf(value);
  if (tag == Tag.String) return value;
  if (tag == Tag.Bool) return node.word(value == TRUE ? Word.true_ : Word.false_);
  if (tag != Tag.Int && tag != Tag.Uint) return UNHANDLED;
  startText();
  if (tag == Tag.Int) writeSigned(intOf(value));
  else writeUnsigned(<u64>intOf(value));
  return finishText(Tag.String);
}

export function typeOf(value: Value): Value {
  return node.isError(value) ? value : node.newNode(Tag.Type, node.typeNameOf(value), 0);
}
