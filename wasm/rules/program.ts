// Reading the records that the compiler appends, and calling its expressions.
import { FALSE, NULL, PROGRAM, ProgramField, TRUE } from '../../src/compiler/layout';
import { exhausted } from '../cost';
import { and } from '../functions/logic';
import { Value, tooCostly } from '../values';

export function field(record: i32, position: i32): i32 {
  return load<i32>(record + (position << 2));
}

export function programField(name: ProgramField): i32 {
  return field(load<i32>(PROGRAM), name);
}

export function countOf(array: i32): i32 {
  return load<i32>(array);
}

export function memberOf(array: i32, position: i32): i32 {
  return field(array, position + 1);
}

/** Null where there is no expression. */
export function evaluate(expression: i32): Value {
  if (expression == 0) return NULL;
  const value = call_indirect<Value>(expression);
  return exhausted() ? tooCostly() : value;
}

/** The position of the condition that last made `allHold` false. */
export let unmet: i32 = 0;

/** True, false or an error, as the conditions joined by `&&` would be. */
export function allHold(conditions: i32): Value {
  let result = TRUE;
  for (let i = 0; i < countOf(conditions); i++) {
    const held = evaluate(memberOf(conditions, i));
    if (held == FALSE) {
      unmet = i;
      return FALSE;
    }
    result = and(result, held);
  }
  return result;
}
