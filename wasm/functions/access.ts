// Fields, indexes, presence and membership. Once an optional is in a chain, every later step is optional too.
import { FALSE, Fault, NONE, TRUE, Tag } from '../../src/compiler/layout';
import { countCodePoints } from '../bytes';
import { asDouble, equals } from '../comparison';
import { charge, chargeBytes } from '../cost';
import { find } from '../maps';
import { noteRead } from '../paths';
import * as node from '../values';
import { ABSENT, UNHANDLED, Value, fault, isError, lengthOf, newBool, newInt, tagOf } from '../values';

/** The value, an error, or `ABSENT`. Null and other scalars have no keys. */
function lookUp(container: Value, key: Value): Value {
  const tag = tagOf(container);
  if (tag == Tag.Error) return container;
  if (tag == Tag.Optional && node.innerOf(container) == ABSENT) return ABSENT;
  if (isError(key)) return key;
  if (tag == Tag.Map) {
    noteRead(container, key);
    return find(container, key);
  }
  if (tag == Tag.Optional) return lookUp(node.innerOf(container), key);
  if (tag != Tag.List) return ABSENT;
  const position = node.isNumber(key) ? asDouble(key) : NaN;
  if (position != trunc(position)) return node.wrongType(Fault.NotAnIndex, key);
  return position >= 0 && position < <f64>lengthOf(container) ? node.elementAt(container, <i32>position) : ABSENT;
}

export function optionalIndex(container: Value, key: Value): Value {
  const found = lookUp(container, key);
  return found == ABSENT ? NONE : isError(found) ? found : node.newOptional(found);
}

export function index(container: Value, key: Value): Value {
  if (tagOf(container) == Tag.Optional) return optionalIndex(container, key);
  const found = lookUp(container, key);
  if (found != ABSENT) return found;
  return fault(node.isList(container) ? Fault.IndexOutOfRange : Fault.NoSuchKey, key);
}

export function has(container: Value, key: Value): Value {
  const found = lookUp(container, key);
  return found == ABSENT ? FALSE : isError(found) ? found : TRUE;
}

export function listContains(list: Value, item: Value): bool {
  for (let i = 0; i < lengthOf(list) && !inline.always(charge(1)); i++)
    if (equals(item, node.elementAt(list, i))) return true;
  return false;
}

export function isIn(item: Value, container: Value): Value {
  if (isError(item)) return UNHANDLED;
  if (node.isMap(container)) return has(container, item);
  return node.isList(container) ? newBool(listContains(container, item)) : UNHANDLED;
}

export function size(value: Value): Value {
  const tag = tagOf(value);
  if (tag == Tag.List || tag == Tag.Map || tag == Tag.Bytes) return newInt(lengthOf(value));
  if (tag != Tag.String) return UNHANDLED;
  return chargeBytes(lengthOf(value)) ? node.tooCostly() : newInt(countCodePoints(node.dataOf(value), lengthOf(value)));
}
