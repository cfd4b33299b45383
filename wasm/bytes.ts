// Runs of bytes. Reads may pass a run's end by up to 15 bytes, for which the arena leaves room.
import { Value, dataOf, lengthOf } from './values';

/** The order of two runs of one length: negative, zero or positive. */
export function compareBytes(left: i32, right: i32, length: i32): i32 {
  for (let offset = 0; offset < length; offset += 16) {
    const differing = i8x16.bitmask(i8x16.ne(v128.load(left + offset), v128.load(right + offset)));
    if (differing == 0) continue;
    const first = offset + ctz(differing);
    return first < length ? <i32>load<u8>(left + first) - <i32>load<u8>(right + first) : 0;
  }
  return 0;
}

export function sameText(left: Value, right: Value): bool {
  const length = lengthOf(left);
  return length == lengthOf(right) && compareBytes(dataOf(left), dataOf(right), length) == 0;
}

export function isContinuation(address: i32): bool {
  return (load<u8>(address) & 0xc0) == 0x80;
}

export function countCodePoints(address: i32, length: i32): i32 {
  let count = length;
  for (let offset = 0; offset < length; offset += 16) {
    const continuations = i8x16.bitmask(i8x16.lt_s(v128.load(address + offset), i8x16.splat(-64)));
    count -= popcnt(continuations & ((1 << min(length - offset, 16)) - 1));
  }
  return count;
}

/** The length of the valid UTF-8 sequence that starts with this byte. */
export function sequenceLength(address: i32): i32 {
  const lead = <i32>load<u8>(address);
  return lead < 0x80 ? 1 : clz(~(lead << 24));
}

export function codePointAt(address: i32): i32 {
  const length = sequenceLength(address);
  if (length == 1) return load<u8>(address);
  let point = (<i32>load<u8>(address)) & (0xff >> (length + 1));
  for (let i = 1; i < length; i++) point = (point << 6) | (load<u8>(address + i) & 0x3f);
  return point;
}

function encodedLength(point: i32): i32 {
  return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
}

/** The length of the sequence at a byte above 0x7f, or 0 if it is not valid UTF-8. */
export function checkSequence(address: i32): i32 {
  const length = sequenceLength(address);
  if (length < 2 || length > 4) return 0;
  for (let i = 1; i < length; i++) if (!isContinuation(address + i)) return 0;
  const point = codePointAt(address);
  return encodedLength(point) == length && point <= 0x10ffff && (point & ~0x7ff) != 0xd800 ? length : 0;
}

/** Returns the address after what it wrote. */
export function writeCodePoint(address: i32, point: i32): i32 {
  const length = encodedLength(point);
  for (let i = length - 1; i > 0; i--) {
    store<u8>(address + i, 0x80 | (point & 0x3f));
    point >>= 6;
  }
  store<u8>(address, length == 1 ? point : (0xff00 >> length) | point);
  return address + length;
}

/** The value of a hexadecimal digit, or -1. */
export function hexDigit(byte: i32): i32 {
  if (<u32>(byte - 0x30) < 10) return byte - 0x30;
  return <u32>((byte | 0x20) - 0x61) < 6 ? (byte | 0x20) - 0x57 : -1;
}
