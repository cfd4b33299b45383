// JSON to nodes, without copying strings. A container's node is made after its children's, which paths.ts relies on.
import { DEEPEST_JSON, FALSE, Fault, NULL, TRUE, Tag } from '../../src/compiler/layout';
import { allocate } from '../arena';
import { seal } from '../maps';
import { Value, fault, newInt, newNode, newString } from '../values';
import * as ascii from './characters';
import { finishString, nextSpecial, textEnd } from './strings';

const FAILED: Value = 0;
const FIRST_STACK_SIZE = 1024;
const firstStack = <i32>memory.data(FIRST_STACK_SIZE, 8);

let cursor: i32 = 0;
let failure: Fault = Fault.BadJson;

// The children of the containers that are still open.
let stack: i32 = 0;
let stackSize: i32 = 0;
let stackUsed: i32 = 0;

/** The value, or an error with the offset at fault. It changes the text, and the byte after it. */
export function parseJson(address: i32, length: i32): Value {
  store<u8>(address + length, 0);
  cursor = address;
  failure = Fault.BadJson;
  stack = firstStack;
  stackSize = FIRST_STACK_SIZE;
  stackUsed = 0;
  const value = parseValue(0);
  if (value != FAILED && nextToken() == 0 && cursor == address + length) return value;
  return fault(failure, newInt(cursor - address));
}

function nextToken(): i32 {
  let byte = <i32>load<u8>(cursor);
  if (byte > 0x20) return byte;
  while (byte == 0x20 || byte == 0x0a || byte == 0x0d || byte == 0x09) byte = load<u8>(++cursor);
  return byte;
}

function keep(value: Value): void {
  if (stackUsed == stackSize) growStack();
  store<i32>(stack + stackUsed, value);
  stackUsed += 4;
}

function growStack(): void {
  const larger = allocate(stackSize << 1);
  memory.copy(larger, stack, stackSize);
  stack = larger;
  stackSize <<= 1;
}

function parseValue(depth: i32): Value {
  const byte = inline.always(nextToken());
  if (byte == ascii.QUOTE) return inline.always(parseString());
  if (byte == ascii.OPEN_BRACE) return parseContainer(Tag.Map, ascii.CLOSE_BRACE, depth + 1);
  if (byte == ascii.OPEN_BRACKET) return parseContainer(Tag.List, ascii.CLOSE_BRACKET, depth + 1);
  const letters = load<i32>(cursor);
  if (letters == ascii.TEXT_TRUE || letters == ascii.TEXT_NULL) {
    cursor += 4;
    return letters == ascii.TEXT_TRUE ? TRUE : NULL;
  }
  if (letters != ascii.TEXT_FALS || load<u8>(cursor, 4) != ascii.LETTER_E) return parseNumber();
  cursor += 5;
  return FALSE;
}

function parseString(): Value {
  const start = cursor + 1;
  const special = inline.always(nextSpecial(start));
  if (load<u8>(special) != ascii.QUOTE) return parseUnusualString(start, special);
  cursor = special + 1;
  return inline.always(newString(start, special - start));
}

function parseUnusualString(start: i32, special: i32): Value {
  const close = finishString(special);
  if (close < 0) {
    cursor = -close;
    if (load<u8>(cursor) >= 0x80) failure = Fault.BadUtf8;
    return FAILED;
  }
  cursor = close + 1;
  return newString(start, textEnd - start);
}

function parseContainer(tag: Tag, closer: i32, depth: i32): Value {
  if (depth > DEEPEST_JSON) {
    failure = Fault.JsonTooDeep;
    return FAILED;
  }
  const base = stackUsed;
  cursor++;
  if (nextToken() != closer) {
    while (true) {
      if (tag == Tag.Map && !inline.always(parseKey())) return FAILED;
      const value = inline.always(parseValue(depth));
      if (value == FAILED) return FAILED;
      inline.always(keep(value));
      const separator = inline.always(nextToken());
      if (separator == closer) break;
      if (separator != ascii.COMMA) return FAILED;
      cursor++;
    }
  }
  cursor++;
  const size = stackUsed - base;
  const children = allocate(size);
  for (let offset = 0; offset < size; offset += 4) store<i32>(children + offset, load<i32>(stack + base + offset));
  stackUsed = base;
  const container = newNode(tag, size >> (tag == Tag.Map ? 3 : 2), children);
  if (tag == Tag.Map && size > 8) seal(container);
  return container;
}

function parseKey(): bool {
  if (inline.always(nextToken()) != ascii.QUOTE) return false;
  const key = inline.always(parseString());
  if (key == FAILED || inline.always(nextToken()) != ascii.COLON) return false;
  cursor++;
  inline.always(keep(key));
  return true;
}

function skipDigits(): bool {
  const start = cursor;
  while (ascii.isDigit(load<u8>(cursor))) cursor++;
  return cursor > start;
}

/** As in Kubernetes, a number is an int if it is written as one and fits, and otherwise a double. */
function parseNumber(): Value {
  const start = cursor;
  const negative = load<u8>(cursor) == ascii.MINUS;
  if (negative) cursor++;
  const digits = cursor;
  if (load<u8>(cursor) == ascii.ZERO) cursor++;
  else if (!skipDigits()) return FAILED;
  const integerEnd = cursor;
  if (load<u8>(cursor) == ascii.DOT) {
    cursor++;
    if (!skipDigits()) return FAILED;
  }
  if ((load<u8>(cursor) | 0x20) == ascii.LETTER_E) {
    const sign = load<u8>(++cursor);
    if (sign == ascii.PLUS || sign == ascii.MINUS) cursor++;
    if (!skipDigits()) return FAILED;
  }
  if (cursor == integerEnd && cursor - digits < 20) {
    const magnitude = readUnsigned(digits, cursor);
    if (magnitude <= <u64>i64.MAX_VALUE + <u64>negative) return newInt(negative ? -magnitude : magnitude);
  }
  return newNode(Tag.Double, cursor - start, start);
}

export function readUnsigned(address: i32, end: i32): u64 {
  let value: u64 = 0;
  for (; address < end; address++) value = value * 10 + <u64>(load<u8>(address) - ascii.ZERO);
  return value;
}
