// Whether a text contains a match. All paths through the automaton advance together, so time is linear in the text.
import { RegexOp, RegexPlace } from '../../src/compiler/layout';
import { allocate, resetArena } from '../arena';
import { codePointAt, sequenceLength } from '../bytes';
import { charge } from '../cost';
import { UNHANDLED, Value, dataOf, isString, lengthOf, newBool, tooCostly } from '../values';

const NO_POINT = -1;
const NEWLINE = 0x0a;

function isWordCharacter(point: i32): bool {
  return <u32>((point | 0x20) - 0x61) < 26 || <u32>(point - 0x30) < 10 || point == 0x5f;
}

function placeBetween(before: i32, after: i32): i32 {
  let place: i32 =
    isWordCharacter(before) != isWordCharacter(after) ? RegexPlace.WordBoundary : RegexPlace.NoWordBoundary;
  if (before == NO_POINT) place |= RegexPlace.TextStart | RegexPlace.LineStart;
  if (before == NEWLINE) place |= RegexPlace.LineStart;
  if (after == NO_POINT) place |= RegexPlace.TextEnd | RegexPlace.LineEnd;
  if (after == NEWLINE) place |= RegexPlace.LineEnd;
  return place;
}

function inRanges(point: i32, ranges: i32, count: i32): bool {
  while (count > 0) {
    const half = count >> 1;
    const range = ranges + (half << 3);
    if (point < load<i32>(range)) count = half;
    else if (point <= load<i32>(range, 4)) return true;
    else {
      ranges = range + 8;
      count -= half + 1;
    }
  }
  return false;
}

export function matchesAutomaton(text: Value, automaton: i32): Value {
  if (!isString(text)) return UNHANDLED;
  const count = load<i32>(automaton);
  if (charge(count >> 2)) return tooCostly();
  // When each instruction was last reached, then two stacks of positions. An instruction adds at most one to each.
  const stackSize = (count + 1) << 2;
  const reached = allocate((count << 2) + (stackSize << 1));
  memory.fill(reached, 0, count << 2);
  const found = run(text, automaton, reached, reached + (count << 2), reached + (count << 2) + stackSize);
  resetArena(reached);
  return newBool(found);
}

function run(text: Value, automaton: i32, reached: i32, current: i32, next: i32): bool {
  const end = dataOf(text) + lengthOf(text);
  let waiting = 0;
  let before = NO_POINT;
  let address = dataOf(text);
  let turn = 0;
  while (true) {
    turn++;
    const point = address < end ? codePointAt(address) : NO_POINT;
    let advanced = 0;
    let steps = 0;
    // A match may begin anywhere.
    store<i32>(current + (waiting++ << 2), load<i32>(automaton, 4));
    while (waiting > 0) {
      let position = load<i32>(current + (--waiting << 2));
      for (; load<i32>(reached + (position << 2)) != turn; steps++) {
        store<i32>(reached + (position << 2), turn);
        const instruction = automaton + 8 + (position << 4);
        const op = load<i32>(instruction);
        const operand = load<i32>(instruction, 8);
        position = load<i32>(instruction, 4);
        if (op == RegexOp.Take) {
          if (inRanges(point, load<i32>(instruction, 12), operand)) store<i32>(next + (advanced++ << 2), position);
          break;
        }
        if (op == RegexOp.Match) return true;
        if (op == RegexOp.Fork) store<i32>(current + (waiting++ << 2), operand);
        else if (op == RegexOp.Fail || (operand != 0 && (operand & ~placeBetween(before, point)) != 0)) break;
      }
    }
    if (point == NO_POINT || charge(1 + ((steps + advanced) >> 2))) return false;
    address += sequenceLength(address);
    before = point;
    waiting = advanced;
    const spare = current;
    current = next;
    next = spare;
  }
}
