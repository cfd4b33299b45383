// Maps that were computed from one of the object's, and count as lying where that one does.
import { allocate } from './arena';
import { Value } from './values';

/** Pairs of a stand-in and its original. The arena only grows, so they are in order of address. */
let pairs: i32 = 0;
let count: i32 = 0;
let capacity: i32 = 0;

export function forgetStandIns(): void {
  count = capacity = 0;
}

/** `map` is newer than every earlier stand-in. */
export function addStandIn(map: Value, original: Value): Value {
  if (count == capacity) {
    capacity = max(8, capacity << 1);
    const larger = allocate(capacity << 3);
    memory.copy(larger, pairs, count << 3);
    pairs = larger;
  }
  store<i32>(pairs + (count << 3), map);
  store<i32>(pairs + (count << 3), originalOf(original), 4);
  count++;
  return map;
}

/** Any other value is its own original. */
export function originalOf(value: Value): Value {
  let low = 0;
  let high = count;
  while (low < high) {
    const middle = (low + high) >> 1;
    const map = load<i32>(pairs + (middle << 3));
    if (map == value) return load<i32>(pairs + (middle << 3), 4);
    if (<u32>map < <u32>value) low = middle + 1;
    else high = middle;
  }
  return value;
}
