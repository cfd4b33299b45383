// JSON's strings. They are unescaped where they lie, since no escape is shorter than what it stands for.
import { checkSequence, hexDigit, writeCodePoint } from '../bytes';
import { BACKSLASH, QUOTE } from './characters';

/** Where the last string's text ends. */
export let textEnd: i32 = 0;

/** The first quote, backslash, control character or byte above ASCII. The text's closing zero stops the search. */
export function nextSpecial(address: i32): i32 {
  while (true) {
    const bytes = v128.load(address);
    const delimiters = v128.or(i8x16.eq(bytes, i8x16.splat(<i8>QUOTE)), i8x16.eq(bytes, i8x16.splat(<i8>BACKSLASH)));
    const found = i8x16.bitmask(v128.or(delimiters, i8x16.lt_s(bytes, i8x16.splat(0x20))));
    if (found != 0) return address + ctz(found);
    address += 16;
  }
}

/** The UTF-16 unit of a `\uXXXX`, or a negative number. */
function escapedUnit(address: i32): i32 {
  if (load<u8>(address) != BACKSLASH || load<u8>(address, 1) != 0x75) return -1;
  let unit = 0;
  for (let i = 2; i < 6; i++) unit = (unit << 4) | hexDigit(load<u8>(address + i));
  return unit;
}

/** What a one-letter escape stands for, or -1. */
function escapedByte(letter: i32): i32 {
  if (letter == QUOTE || letter == BACKSLASH || letter == 0x2f) return letter;
  if (letter == 0x6e) return 0x0a;
  if (letter == 0x74) return 0x09;
  if (letter == 0x72) return 0x0d;
  if (letter == 0x62) return 0x08;
  return letter == 0x66 ? 0x0c : -1;
}

/** Reads on from a special byte. Returns the address of the closing quote, or of the byte at fault, negated. */
export function finishString(read: i32): i32 {
  let write = read;
  while (true) {
    const byte = <i32>load<u8>(read);
    if (byte == QUOTE) break;
    if (byte < 0x20) return -read;
    if (byte != BACKSLASH) {
      const length = byte < 0x80 ? 1 : checkSequence(read);
      if (length == 0) return -read;
      for (let i = 0; i < length; i++) store<u8>(write++, load<u8>(read++));
      continue;
    }
    const simple = escapedByte(load<u8>(read, 1));
    if (simple >= 0) {
      store<u8>(write++, simple);
      read += 2;
      continue;
    }
    let point = escapedUnit(read);
    if (point < 0) return -read;
    read += 6;
    if ((point & ~0x7ff) == 0xd800) {
      const low = escapedUnit(read);
      const paired = point < 0xdc00 && (low & ~0x3ff) == 0xdc00;
      // Half a pair has no UTF-8, and Go reads it as the replacement character.
      point = paired ? 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff) : 0xfffd;
      if (paired) read += 6;
    }
    write = writeCodePoint(write, point);
  }
  textEnd = write;
  return read;
}
