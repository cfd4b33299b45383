// Values to the JSON that the host reads. `Wire` in layout.ts describes it.
import { TRUE, Tag, Wire, Word } from '../../src/compiler/layout';
import { charge } from '../cost';
import { writeByte, writeBytes, writePacked, writeSigned, writeText, writeUnsigned } from '../text-builder';
import * as node from '../values';
import { ABSENT, Value, dataOf, innerOf, intOf, lengthOf, tagOf } from '../values';
import * as ascii from './characters';

const LARGEST_SAFE_INTEGER: i64 = 9007199254740991;
/** `\u00`, first character in the lowest byte. */
const ESCAPE_PREFIX = 0x3030755c;
/** In the host, even an empty one takes hundreds of bytes. */
const CONTAINER_COST = 40;
/** The host makes many copies of what it is sent. This is four times the largest object that an API server takes. */
export const LONGEST_ENCODED = 12 << 20;

/** Writes to the open text. Once the budget is spent, what it writes is incomplete and must be dropped. */
export function encode(value: Value): void {
  const tag = tagOf(value);
  if (charge(tag == Tag.Map || tag == Tag.List ? CONTAINER_COST : 4)) return;
  if (tag == Tag.String) encodeString(value);
  else if (tag == Tag.Null) writePacked(ascii.TEXT_NULL);
  else if (tag == Tag.Bool) writeText(node.word(value == TRUE ? Word.true_ : Word.false_));
  else if (tag == Tag.Int && isSafe(intOf(value))) writeSigned(intOf(value));
  else if (tag == Tag.Map && hasOnlyStringKeys(value)) encodeObject(value);
  else {
    writeByte(ascii.OPEN_BRACKET);
    encodeTagged(value);
    writeByte(ascii.CLOSE_BRACKET);
  }
}

function isSafe(integer: i64): bool {
  return integer >= -LARGEST_SAFE_INTEGER && integer <= LARGEST_SAFE_INTEGER;
}

function hasOnlyStringKeys(map: Value): bool {
  for (let i = 0; i < lengthOf(map); i++) if (!node.isString(node.keyAt(map, i))) return false;
  return true;
}

function writeHex(byte: i32): void {
  for (let shift = 4; shift >= 0; shift -= 4) {
    const digit = (byte >> shift) & 15;
    writeByte(digit + (digit < 10 ? ascii.ZERO : 0x57));
  }
}

export function encodeString(text: Value): void {
  const end = dataOf(text) + lengthOf(text);
  charge(lengthOf(text) >> 3);
  writeByte(ascii.QUOTE);
  let run = dataOf(text);
  for (let address = run; address < end; address++) {
    const byte = <i32>load<u8>(address);
    if (byte >= 0x20 && byte != ascii.QUOTE && byte != ascii.BACKSLASH) continue;
    writeBytes(run, address - run);
    writePacked(ESCAPE_PREFIX);
    writeHex(byte);
    run = address + 1;
  }
  writeBytes(run, end - run);
  writeByte(ascii.QUOTE);
}

function encodeObject(map: Value): void {
  writeByte(ascii.OPEN_BRACE);
  for (let i = 0; i < lengthOf(map) && !charge(1); i++) {
    if (i > 0) writeByte(ascii.COMMA);
    encodeString(node.keyAt(map, i));
    writeByte(ascii.COLON);
    encode(node.valueAt(map, i));
  }
  writeByte(ascii.CLOSE_BRACE);
}

export function encodeNext(value: Value): void {
  writeByte(ascii.COMMA);
  encode(value);
}

function encodeTagged(value: Value): void {
  const tag = tagOf(value);
  const length = lengthOf(value);
  if (tag == Tag.List) {
    writeUnsigned(Wire.List);
    for (let i = 0; i < length && !charge(1); i++) encodeNext(node.elementAt(value, i));
  } else if (tag == Tag.Map) {
    writeUnsigned(Wire.Map);
    for (let i = 0; i < length && !charge(1); i++) {
      encodeNext(node.keyAt(value, i));
      encodeNext(node.valueAt(value, i));
    }
  } else if (tag == Tag.Optional || tag == Tag.Type) {
    writeUnsigned(tag == Tag.Type ? Wire.Type : Wire.Optional);
    if (innerOf(value) != ABSENT) encodeNext(innerOf(value));
  } else if (tag == Tag.Opaque || tag == Tag.Error) {
    writeUnsigned(tag == Tag.Error ? Wire.Error : Wire.Opaque);
    writeByte(ascii.COMMA);
    if (tag == Tag.Error) writeUnsigned(length);
    else encode(innerOf(value));
    encodeNext(load<i32>(value, 8));
    encodeNext(load<i32>(value, 12));
  } else encodeQuoted(value);
}

function encodeQuoted(value: Value): void {
  const tag = tagOf(value);
  const length = lengthOf(value);
  if (tag == Tag.Double) writeUnsigned(length == 0 ? Wire.Double : Wire.DoubleText);
  else writeUnsigned(tag == Tag.Bytes ? Wire.Bytes : tag == Tag.Int ? Wire.Int : Wire.Uint);
  writeByte(ascii.COMMA);
  writeByte(ascii.QUOTE);
  if (charge(length >> 1)) return;
  if (tag == Tag.Bytes) for (let i = 0; i < length; i++) writeHex(load<u8>(dataOf(value) + i));
  else if (length > 0) writeText(value);
  else writeUnsigned(<u64>intOf(value));
  writeByte(ascii.QUOTE);
}
