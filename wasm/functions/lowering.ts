// Functions that only the formats' own expressions call.
import { Fault } from '../../src/compiler/layout';
import { pathOf } from '../paths';
import { ABSENT, UNHANDLED, Value, fault, isError, isString } from '../values';

/** The left side of `@try`. On `ABSENT`, generated code evaluates the right side. */
export function unlessError(value: Value): Value {
  return isError(value) ? ABSENT : value;
}

export function fail(message: Value): Value {
  return isString(message) ? fault(Fault.Message, message) : UNHANDLED;
}

export function pathInObject(value: Value): Value {
  return isError(value) ? value : pathOf(value);
}
