// All memory comes from one bump allocator, which each evaluation resets.
import { HEAP_START } from '../src/compiler/layout';

/** Kept free past the top, so that a 16-byte read at the end of a string stays inside the memory. */
const SLACK = 32;

let top: i32 = 0;
let limit: i32 = 0;

/** Makes sure that memory reaches `end`, and traps when the host's cap does not allow it. */
export function reserve(end: i32): void {
  if (<u32>end > <u32>limit) grow(end);
}

function grow(end: i32): void {
  if (end < 0) unreachable();
  const missing = ((end + SLACK + 0xffff) >>> 16) - memory.size();
  // Growing is slow, so take a quarter more while that is to be had.
  if (missing > 0 && memory.grow(missing + (memory.size() >> 2)) < 0 && memory.grow(missing) < 0) unreachable();
  limit = (memory.size() << 16) - SLACK;
}

export function allocate(size: i32): i32 {
  const start = top;
  top = (start + size + 7) & ~7;
  reserve(top);
  return start;
}

export function arenaTop(): i32 {
  if (top == 0) top = load<i32>(HEAP_START);
  return top;
}

export function resetArena(address: i32): void {
  top = (address + 7) & ~7;
  reserve(top);
}
