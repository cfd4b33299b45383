// Maps keep their entries in the order in which they were written.
import { LARGEST_UNINDEXED_MAP, Tag } from '../src/compiler/layout';
import { allocate } from './arena';
import { compareBytes, sameText } from './bytes';
import { equals } from './comparison';
import { charge } from './cost';
import { Order, sortAddresses } from './sort';
import { ABSENT, Value, dataOf, isString, keyAt, lengthOf, newNode, valueAt } from './values';

/** An empty map with room for `capacity` entries. */
export function newMap(capacity: i32): Value {
  return newNode(Tag.Map, 0, allocate(capacity << 3));
}

/** Adds to a map that has room. Before a search, `seal` must follow. */
export function addEntry(map: Value, key: Value, value: Value): void {
  const length = lengthOf(map);
  store<i32>(dataOf(map) + (length << 3), key);
  store<i32>(dataOf(map) + (length << 3), value, 4);
  store<i32>(map, length + 1, 4);
}

export function addEntries(map: Value, source: Value): void {
  for (let i = 0; i < lengthOf(source); i++) addEntry(map, keyAt(source, i), valueAt(source, i));
}

/** Strings by length and then bytes, after all other keys. */
export function compareKeys(left: Value, right: Value): i32 {
  if (!isString(left) || !isString(right)) return <i32>isString(left) - <i32>isString(right);
  const length = lengthOf(left);
  return length != lengthOf(right) ? length - lengthOf(right) : compareBytes(dataOf(left), dataOf(right), length);
}

/** Keeps only the last entry of each key, and indexes a large map. Returns a key that was repeated, if any was. */
export function seal(map: Value): Value {
  const length = lengthOf(map);
  const large = length > LARGEST_UNINDEXED_MAP;
  if (!large && keysPlainlyDiffer(map)) return ABSENT;
  for (let i = 0; i < length; i++) chargeKey(keyAt(map, i));
  const index = large ? buildIndex(map) : 0;
  let repeated = ABSENT;
  for (let i = 0; i < length - 1; i++) {
    const entry = large ? load<i32>(index + (i << 2)) : dataOf(map) + (i << 3);
    const key = load<i32>(entry);
    if (large && isString(key)) {
      if (!sameText(key, load<i32>(load<i32>(index + (i << 2), 4)))) continue;
    } else if (scan(entry + 8, dataOf(map) + (length << 3), key) == 0) continue;
    repeated = key;
    store<i32>(entry, ABSENT, 4);
  }
  if (repeated != ABSENT) dropEmptiedEntries(map);
  return repeated;
}

/** True for most small maps, at the price of one bit a key, chosen by its length and its outer bytes. */
function keysPlainlyDiffer(map: Value): bool {
  let seen: u64 = 0;
  for (let i = 0; i < lengthOf(map); i++) {
    const key = keyAt(map, i);
    const length = lengthOf(key);
    if (!isString(key) || length == 0) return false;
    const mixed = length * 11 + <i32>load<u8>(dataOf(key)) * 5 + <i32>load<u8>(dataOf(key) + length - 1);
    const bit = u64(1) << u64(mixed & 63);
    if ((seen & bit) != 0) return false;
    seen |= bit;
  }
  return true;
}

function buildIndex(map: Value): i32 {
  const length = lengthOf(map);
  const entries = allocate(length << 2);
  for (let i = 0; i < length; i++) store<i32>(entries + (i << 2), dataOf(map) + (i << 3));
  charge(length << 2);
  const index = sortAddresses(entries, length, Order.Keys);
  store<i32>(map, index, 12);
  return index;
}

function dropEmptiedEntries(map: Value): void {
  const length = lengthOf(map);
  store<i32>(map, 0, 4);
  store<i32>(map, 0, 12);
  for (let i = 0; i < length; i++) if (valueAt(map, i) != ABSENT) addEntry(map, keyAt(map, i), valueAt(map, i));
  if (lengthOf(map) > LARGEST_UNINDEXED_MAP) buildIndex(map);
}

function scan(entry: i32, end: i32, key: Value): i32 {
  if (isString(key)) {
    // The tag and the length are one 64-bit word, which rules out nearly every other key.
    const header = load<i64>(key);
    for (; entry < end; entry += 8) {
      const candidate = load<i32>(entry);
      if (load<i64>(candidate) == header && compareBytes(dataOf(candidate), dataOf(key), lengthOf(key)) == 0) {
        return entry;
      }
    }
    return 0;
  }
  for (; entry < end && !charge(1); entry += 8) if (equals(load<i32>(entry), key)) return entry;
  return 0;
}

/** A key is compared with several others, which counts only if it is long. */
function chargeKey(key: Value): void {
  if (lengthOf(key) > 255 && isString(key)) charge(lengthOf(key) >> 2);
}

/** The address of the key and value pair, or 0. */
export function findEntry(map: Value, key: Value): i32 {
  const index = load<i32>(map, 12);
  inline.always(chargeKey(key));
  if (index == 0 || !isString(key)) return scan(dataOf(map), dataOf(map) + (lengthOf(map) << 3), key);
  let low = 0;
  let high = lengthOf(map);
  while (low < high) {
    const middle = (low + high) >> 1;
    const entry = load<i32>(index + (middle << 2));
    const order = compareKeys(load<i32>(entry), key);
    if (order == 0) return entry;
    if (order < 0) low = middle + 1;
    else high = middle;
  }
  return 0;
}

export function find(map: Value, key: Value): Value {
  const entry = findEntry(map, key);
  return entry == 0 ? ABSENT : load<i32>(entry, 4);
}
