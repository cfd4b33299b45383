// Text of unknown length, written at the top of the arena. Nothing may be allocated until it is finished.
import { Tag } from '../src/compiler/layout';
import { arenaTop, reserve, resetArena } from './arena';
import { Value, dataOf, lengthOf, newNode } from './values';

let start: i32 = 0;
let end: i32 = 0;

export function startText(): void {
  start = end = arenaTop();
}

export function writeByte(byte: i32): void {
  reserve(end + 1);
  store<u8>(end++, byte);
}

export function writeBytes(address: i32, length: i32): void {
  reserve(end + length);
  memory.copy(end, address, length);
  end += length;
}

export function writeText(text: Value): void {
  writeBytes(dataOf(text), lengthOf(text));
}

/** Up to eight ASCII characters, first in the lowest byte. */
export function writePacked(characters: u64): void {
  for (; characters != 0; characters >>= 8) writeByte(<i32>characters);
}

export function writeUnsigned(value: u64): void {
  if (value >= 10) writeUnsigned(value / 10);
  writeByte(0x30 + <i32>(value % 10));
}

export function writeSigned(value: i64): void {
  if (value < 0) writeByte(0x2d);
  writeUnsigned(<u64>(value < 0 ? -value : value));
}

export function finishText(tag: Tag): Value {
  writeByte(0);
  resetArena(end);
  return newNode(tag, end - start - 1, start);
}
