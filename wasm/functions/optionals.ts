import { FALSE, Fault, NONE, NULL, Tag } from '../../src/compiler/layout';
import { doubleOf } from '../host';
import * as node from '../values';
import { ABSENT, UNHANDLED, Value, innerOf, isError, tagOf } from '../values';

export function optionalOf(value: Value): Value {
  return isError(value) ? value : node.newOptional(value);
}

export function optionalNone(): Value {
  return NONE;
}

function isZero(value: Value): bool {
  const tag = tagOf(value);
  if (tag == Tag.Int || tag == Tag.Uint) return node.intOf(value) == 0;
  if (tag == Tag.Double) return doubleOf(value) == 0;
  return tag >= Tag.String && tag <= Tag.Map ? node.lengthOf(value) == 0 : value == NULL || value == FALSE;
}

export function optionalOfNonZero(value: Value): Value {
  if (tagOf(value) == Tag.Opaque) return UNHANDLED;
  return isZero(value) ? NONE : optionalOf(value);
}

export function hasValue(optional: Value): Value {
  return tagOf(optional) == Tag.Optional ? node.newBool(innerOf(optional) != ABSENT) : UNHANDLED;
}

export function valueOf(optional: Value): Value {
  if (tagOf(optional) != Tag.Optional) return UNHANDLED;
  return innerOf(optional) == ABSENT ? node.fault(Fault.NoValue) : innerOf(optional);
}

// The left sides of `orValue` and `or`. On `ABSENT`, generated code evaluates the right side. As in Kubernetes, a
// left side that is not an optional is the result.

export function heldValue(optional: Value): Value {
  return tagOf(optional) == Tag.Optional ? innerOf(optional) : optional;
}

export function unlessNone(optional: Value): Value {
  return heldValue(optional) == ABSENT ? ABSENT : optional;
}
