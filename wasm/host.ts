// Calls to host functions. Each takes one argument in OPA's ABI: the list of its real ones.
import { PARSE_DOUBLE, Tag } from '../src/compiler/layout';
import { arenaTop } from './arena';
import { charge, chargeBytes, exhausted } from './cost';
import { opa_builtin1 } from './env';
import { decode } from './json/decode';
import { LONGEST_ENCODED, encode } from './json/encode';
import { finishText, startText } from './text-builder';
import { Value, elementAt, intOf, isError, lengthOf, newList, push, tooCostly } from './values';

/** Crossing to the host and back takes about as long as this many operations in the module. */
const CALL_COST = 300;

/** The first error among the arguments, or else the host's answer. */
export function callHost(args: Value, id: i32): Value {
  for (let i = 0; i < lengthOf(args); i++) if (isError(elementAt(args, i))) return elementAt(args, i);
  if (charge(CALL_COST)) return tooCostly();
  startText();
  encode(args);
  const text = finishText(Tag.JsonText);
  if (lengthOf(text) > LONGEST_ENCODED) charge(i32.MAX_VALUE);
  if (exhausted()) return tooCostly();
  const before = arenaTop();
  const answer = opa_builtin1(id, 0, text);
  const result = isError(answer) ? answer : decode(answer);
  return chargeBytes(arenaTop() - before) ? tooCostly() : result;
}

/** Rounding text to a double exactly takes big numbers, so the host does it, and only for the few that are read. */
export function doubleOf(value: Value): f64 {
  if (lengthOf(value) != 0) {
    const parsed = callHost(push(newList(1), value), PARSE_DOUBLE);
    if (isError(parsed)) {
      charge(i32.MAX_VALUE);
      return NaN;
    }
    store<i32>(value, 0, 4);
    store<i64>(value, intOf(parsed), 8);
  }
  return load<f64>(value, 8);
}
