// The logical operators. Generated code has already short-circuited on the left operand.
import { FALSE, Fault, TRUE } from '../../src/compiler/layout';
import { UNHANDLED, Value, wrongType } from '../values';

export function notBool(value: Value): Value {
  return wrongType(Fault.NotBool, value);
}

export function and(left: Value, right: Value): Value {
  if (right == FALSE) return FALSE;
  if (left != TRUE) return notBool(left);
  return right == TRUE ? TRUE : notBool(right);
}

export function or(left: Value, right: Value): Value {
  if (right == TRUE) return TRUE;
  if (left != FALSE) return notBool(left);
  return right == FALSE ? FALSE : notBool(right);
}

export function not(value: Value): Value {
  return value == TRUE ? FALSE : value == FALSE ? TRUE : UNHANDLED;
}
