import { allocate } from './arena';
import { compareValues } from './comparison';
import { compareKeys } from './maps';

/** The function table is the compiler's, so the order is named and not passed as a function. */
export enum Order {
  /** Any order in which equal strings are neighbours. */
  Keys,
  /** CEL's order. The values must be comparable. */
  Values,
}

function inOrder(order: Order, left: i32, right: i32): bool {
  const first = load<i32>(left);
  const second = load<i32>(right);
  return (order == Order.Keys ? compareKeys(first, second) : compareValues(first, second)) <= 0;
}

/**
 * Sorts `count` addresses by the values that they point at, and returns where the sorted addresses are. It is a stable
 * merge sort, which no choice of input can make slow.
 */
export function sortAddresses(addresses: i32, count: i32, order: Order): i32 {
  const size = count << 2;
  let source = addresses;
  let target = allocate(size);
  for (let width = 4; width < size; width <<= 1) {
    for (let start = 0; start < size; start += width << 1) {
      const middle = min(start + width, size);
      const end = min(middle + width, size);
      let left = start;
      let right = middle;
      for (let next = start; next < end; next += 4) {
        const takeLeft =
          right == end || (left < middle && inOrder(order, load<i32>(source + left), load<i32>(source + right)));
        store<i32>(target + next, load<i32>(source + (takeLeft ? left : right)));
        if (takeLeft) left += 4;
        else right += 4;
      }
    }
    const sorted = target;
    target = source;
    source = sorted;
  }
  return source;
}
