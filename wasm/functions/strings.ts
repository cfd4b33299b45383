// The string functions that make new strings. They follow Go's, as Kubernetes' do.
import { Fault, Tag } from '../../src/compiler/layout';
import { codePointAt, isContinuation, sequenceLength } from '../bytes';
import { charge, chargeBytes, exhausted } from '../cost';
import { finishText, startText, writeByte, writeBytes, writeText } from '../text-builder';
import * as node from '../values';
import { UNHANDLED, Value, dataOf, fault, intOf, isInt, isString, lengthOf, newInt, tooCostly } from '../values';
import { offsetOf, search } from './string-search';

function slice(text: Value, start: i32, end: i32): Value {
  return node.newString(dataOf(text) + start, end - start);
}

export function charAt(text: Value, position: Value): Value {
  if (!isString(text) || !isInt(position)) return UNHANDLED;
  const start = offsetOf(text, intOf(position));
  if (start < 0) return fault(Fault.IndexOutOfRange, position);
  return slice(text, start, start == lengthOf(text) ? start : start + sequenceLength(dataOf(text) + start));
}

export function substringFrom(text: Value, from: Value): Value {
  if (!isString(text) || !isInt(from)) return UNHANDLED;
  const start = offsetOf(text, intOf(from));
  return start < 0 ? fault(Fault.IndexOutOfRange, from) : slice(text, start, lengthOf(text));
}

export function substring(text: Value, from: Value, to: Value): Value {
  if (!isString(text) || !isInt(from) || !isInt(to)) return UNHANDLED;
  const start = offsetOf(text, intOf(from));
  if (start < 0) return fault(Fault.IndexOutOfRange, from);
  const end = offsetOf(text, intOf(to));
  return end < start ? fault(Fault.IndexOutOfRange, to) : slice(text, start, end);
}

function flipCase(text: Value, firstLetter: i32): Value {
  if (!isString(text)) return UNHANDLED;
  if (charge(lengthOf(text) >> 2)) return tooCostly();
  startText();
  for (let i = 0; i < lengthOf(text); i++) {
    const byte = <i32>load<u8>(dataOf(text) + i);
    writeByte(<u32>(byte - firstLetter) < 26 ? byte ^ 0x20 : byte);
  }
  return finishText(Tag.String);
}

export function lowerAscii(text: Value): Value {
  return flipCase(text, 0x41);
}

export function upperAscii(text: Value): Value {
  return flipCase(text, 0x61);
}

/** Unicode's White_Space. */
function isSpace(point: i32): bool {
  if (point < 0x1680) return point == 0x20 || <u32>(point - 0x09) < 5 || point == 0x85 || point == 0xa0;
  if (<u32>(point - 0x2000) < 11 || point == 0x1680 || point == 0x3000) return true;
  return point == 0x2028 || point == 0x2029 || point == 0x202f || point == 0x205f;
}

export function trim(text: Value): Value {
  if (!isString(text)) return UNHANDLED;
  let start = dataOf(text);
  let end = start + lengthOf(text);
  while (start < end && isSpace(codePointAt(start)) && !charge(1)) start += sequenceLength(start);
  while (start < end && !charge(1)) {
    let last = end - 1;
    while (isContinuation(last)) last--;
    if (!isSpace(codePointAt(last))) break;
    end = last;
  }
  return node.newString(start, end - start);
}

export function replaceAll(text: Value, old: Value, replacement: Value): Value {
  return replace(text, old, replacement, newInt(-1));
}

export function replace(text: Value, old: Value, replacement: Value, limit: Value): Value {
  if (!isString(text) || !isString(old) || !isString(replacement) || !isInt(limit)) return UNHANDLED;
  if (chargeBytes(lengthOf(text))) return tooCostly();
  startText();
  let copied = 0;
  for (let done: i64 = 0; done != intOf(limit) && !chargeBytes((lengthOf(replacement) << 1) + 16); done++) {
    let found = search(text, old, copied);
    // The empty string occurs once before each code point, and at the end.
    if (lengthOf(old) == 0 && done > 0) {
      found = copied < lengthOf(text) ? copied + sequenceLength(dataOf(text) + copied) : -1;
    }
    if (found < 0) break;
    writeBytes(dataOf(text) + copied, found - copied);
    writeText(replacement);
    copied = found + lengthOf(old);
  }
  writeBytes(dataOf(text) + copied, lengthOf(text) - copied);
  return finishText(Tag.String);
}

/** Where the piece that starts at `from` ends, or -1 if it is the last. */
function nextCut(text: Value, separator: Value, from: i32): i32 {
  if (lengthOf(separator) > 0) return search(text, separator, from);
  const end = from + sequenceLength(dataOf(text) + from);
  return end < lengthOf(text) ? end : -1;
}

export function splitAll(text: Value, separator: Value): Value {
  return split(text, separator, newInt(-1));
}

export function split(text: Value, separator: Value, limit: Value): Value {
  if (!isString(text) || !isString(separator) || !isInt(limit)) return UNHANDLED;
  if (intOf(limit) == 0 || lengthOf(text) + lengthOf(separator) == 0) return node.newList(0);
  let count = 1;
  for (let from = 0; <i64>count != intOf(limit) && !charge(4); count++) {
    const cut = nextCut(text, separator, from);
    if (cut < 0) break;
    from = cut + lengthOf(separator);
  }
  const pieces = node.newList(exhausted() ? 0 : count);
  let start = 0;
  while (lengthOf(pieces) < count) {
    const end = lengthOf(pieces) == count - 1 ? lengthOf(text) : nextCut(text, separator, start);
    if (exhausted()) return tooCostly();
    node.push(pieces, slice(text, start, end));
    start = end + lengthOf(separator);
  }
  return pieces;
}

export function concatenateAll(texts: Value): Value {
  return join(texts, node.newString(0, 0));
}

export function join(texts: Value, separator: Value): Value {
  if (!node.isList(texts) || !isString(separator)) return UNHANDLED;
  startText();
  for (let i = 0; i < lengthOf(texts); i++) {
    const text = node.elementAt(texts, i);
    if (!isString(text)) return UNHANDLED;
    if (chargeBytes((<i64>lengthOf(text) + lengthOf(separator)) << 1)) return tooCostly();
    if (i > 0) writeText(separator);
    writeText(text);
  }
  return finishText(Tag.String);
}
