// Reading and making nodes. layout.ts describes them.
import { FALSE, Fault, NODE_SIZE, NULL, TRUE, Tag, WORDS, Word } from '../src/compiler/layout';
import { allocate } from './arena';

/** The address of a node. */
export type Value = i32;

/** What a function returns for arguments that it has no overload for, errors among them. The host is asked next. */
export const UNHANDLED: Value = 0;
export const ABSENT: Value = 0;

export function tagOf(value: Value): Tag {
  return load<i32>(value);
}

export function lengthOf(value: Value): i32 {
  return load<i32>(value, 4);
}

export function dataOf(value: Value): i32 {
  return load<i32>(value, 8);
}

export function intOf(value: Value): i64 {
  return load<i64>(value, 8);
}

/** What an optional holds, or a type's name. */
export function innerOf(value: Value): Value {
  return load<i32>(value, 4);
}

export function isError(value: Value): bool {
  return tagOf(value) == Tag.Error;
}

export function isString(value: Value): bool {
  return tagOf(value) == Tag.String;
}

export function isInt(value: Value): bool {
  return tagOf(value) == Tag.Int;
}

export function isList(value: Value): bool {
  return tagOf(value) == Tag.List;
}

export function isMap(value: Value): bool {
  return tagOf(value) == Tag.Map;
}

export function isNumber(value: Value): bool {
  return <u32>(tagOf(value) - Tag.Int) <= <u32>(Tag.Double - Tag.Int);
}

export function word(name: Word): Value {
  return WORDS + name * NODE_SIZE;
}

export function newNode(tag: Tag, first: i32, second: i32, third: i32 = 0): Value {
  const node = allocate(NODE_SIZE);
  store<i32>(node, tag);
  store<i32>(node, first, 4);
  store<i32>(node, second, 8);
  store<i32>(node, third, 12);
  return node;
}

export function newBool(value: bool): Value {
  return value ? TRUE : FALSE;
}

export function newNumber(tag: Tag, bits: i64): Value {
  return newNode(tag, 0, <i32>bits, <i32>(bits >> 32));
}

export function newInt(value: i64): Value {
  return newNumber(Tag.Int, value);
}

export function newDouble(value: f64): Value {
  return newNumber(Tag.Double, reinterpret<i64>(value));
}

export function newString(address: i32, length: i32): Value {
  return newNode(Tag.String, length, address);
}

export function newOptional(value: Value): Value {
  return newNode(Tag.Optional, value, 0);
}

export function fault(code: Fault, first: Value = NULL, second: Value = NULL): Value {
  return newNode(Tag.Error, code, first, second);
}

export function tooCostly(): Value {
  return fault(Fault.TooCostly);
}

export function typeNameOf(value: Value): Value {
  return tagOf(value) == Tag.Opaque ? innerOf(value) : word(tagOf(value));
}

/** An error as it is, and for any other value the error that its type is wrong. */
export function wrongType(code: Fault, value: Value): Value {
  return isError(value) ? value : fault(code, typeNameOf(value));
}

/** An empty list with room for `capacity` elements. */
export function newList(capacity: i32): Value {
  return newNode(Tag.List, 0, allocate(capacity << 2));
}

export function elementAt(list: Value, position: i32): Value {
  return load<i32>(dataOf(list) + (position << 2));
}

/** Adds to a list that has room, whatever the value is. */
export function push(list: Value, value: Value): Value {
  const length = lengthOf(list);
  store<i32>(dataOf(list) + (length << 2), value);
  store<i32>(list, length + 1, 4);
  return list;
}

export function keyAt(map: Value, position: i32): Value {
  return load<i32>(dataOf(map) + (position << 3));
}

export function valueAt(map: Value, position: i32): Value {
  return load<i32>(dataOf(map) + (position << 3), 4);
}
