// The host's JSON, once parsed, to the values that it stands for. `Wire` in layout.ts describes it.
import { Fault, NONE, Tag, Wire } from '../../src/compiler/layout';
import { hexDigit } from '../bytes';
import { addEntry, newMap, seal } from '../maps';
import * as node from '../values';
import { Value, dataOf, elementAt, lengthOf, newNode } from '../values';
import { parseJson, readUnsigned } from './parse';

/** Reuses the nodes that it is given. */
export function decode(value: Value): Value {
  if (node.isMap(value)) decodeEach(dataOf(value), lengthOf(value) << 1);
  if (!node.isList(value)) return value;

  const count = lengthOf(value) - 1;
  const parts = newNode(Tag.List, count, dataOf(value) + 4);
  decodeEach(dataOf(parts), count);
  const first = count > 0 ? elementAt(parts, 0) : 0;
  switch (<i32>node.intOf(elementAt(value, 0))) {
    case Wire.List:
      return parts;
    case Wire.Int:
      return decodeBits(Tag.Int, first);
    case Wire.Uint:
      return decodeBits(Tag.Uint, first);
    case Wire.Double:
      return decodeBits(Tag.Double, first);
    case Wire.Bytes:
      return decodeHex(first);
    case Wire.Map:
      return decodePairs(parts);
    case Wire.Optional:
      return count == 0 ? NONE : node.newOptional(first);
    case Wire.Type:
      return newNode(Tag.Type, first, 0);
    case Wire.Opaque:
      return newNode(Tag.Opaque, first, elementAt(parts, 1), elementAt(parts, 2));
    case Wire.JsonText:
      return parseJson(dataOf(first), lengthOf(first));
    default:
      return node.fault(Fault.Message, first);
  }
}

function decodeEach(values: i32, count: i32): void {
  for (let i = 0; i < count; i++) store<i32>(values + (i << 2), decode(load<i32>(values + (i << 2))));
}

function decodeBits(tag: Tag, digits: Value): Value {
  return node.newNumber(tag, readUnsigned(dataOf(digits), dataOf(digits) + lengthOf(digits)));
}

function decodeHex(text: Value): Value {
  const address = dataOf(text);
  const length = lengthOf(text) >> 1;
  for (let i = 0; i < length; i++) {
    const pair = address + (i << 1);
    store<u8>(address + i, (hexDigit(load<u8>(pair)) << 4) | hexDigit(load<u8>(pair, 1)));
  }
  return newNode(Tag.Bytes, length, address);
}

function decodePairs(parts: Value): Value {
  const map = newMap(lengthOf(parts) >> 1);
  for (let i = 0; i < lengthOf(parts); i += 2) addEntry(map, elementAt(parts, i), elementAt(parts, i + 1));
  seal(map);
  return map;
}
