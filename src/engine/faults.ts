// The wording of the errors that the runtime raises.
import { DEEPEST_JSON, Fault } from '../compiler/layout.js';
import { textOf } from './functions/runtime.js';
import { decode, isEncodedError, type Encoded } from './wire.js';

export interface Failure {
  fault: Fault;
  message: string;
}

export const NOT_SHOWN = '(not shown, as it may come from a Secret)';

const LONGEST_DETAIL = 256;

const WORDING: Record<Fault, (detail: string) => string> = {
  [Fault.Message]: (message) => message,
  [Fault.NoSuchKey]: (key) => `no such key: ${key}`,
  [Fault.IndexOutOfRange]: (index) => `index out of range: ${index}`,
  [Fault.NotAnIndex]: (type) => `a list has no such index or field (given a ${type})`,
  [Fault.NotBool]: (type) => `expected a bool, but got ${type}`,
  [Fault.NotIterable]: (type) => `expected a list or a map, but got ${type}`,
  [Fault.NotOptional]: (type) => `expected an optional, but got ${type}`,
  [Fault.NotMap]: (type) => `expected a map, but got ${type}`,
  [Fault.DuplicateKey]: (key) => `the map already has the key ${key}`,
  [Fault.Overflow]: () => 'integer overflow',
  [Fault.DivisionByZero]: () => 'division by zero',
  [Fault.ModulusByZero]: () => 'modulus by zero',
  [Fault.Unordered]: () => 'NaN values cannot be ordered',
  [Fault.NotOrdered]: (type) => `values of type ${type} have no order`,
  [Fault.MixedList]: (type) => `the list mixes ${type} with another type`,
  [Fault.EmptyList]: () => 'an empty list has no min or max',
  [Fault.NegativeDepth]: () => 'the depth to flatten must not be negative',
  [Fault.NoValue]: () => 'optional.none() has no value',
  [Fault.BadSelector]: () => 'the label selector is not valid',
  [Fault.Cycle]: () => 'a variable depends on itself',
  [Fault.TooCostly]: () => 'cost limit exceeded',
  [Fault.NoAuthor]: () => 'the request has no author',
  [Fault.BadJson]: (offset) => `the body is not valid JSON (at byte ${offset})`,
  [Fault.JsonTooDeep]: (offset) => `JSON is nested more than ${DEEPEST_JSON} deep (at byte ${offset})`,
  [Fault.BadUtf8]: (offset) => `the body is not valid UTF-8 (at byte ${offset})`,
};

/** An event has no details when the budget ran out while they were written. `discreet` leaves keys unquoted. */
export function failureOf(error: Encoded | undefined, discreet = false): Failure {
  const [, fault = Fault.TooCostly, detail = null] = (isEncodedError(error) ? error : []) as [
    unknown?,
    Fault?,
    Encoded?,
  ];
  const text = textOf(decode(detail));
  if (fault === Fault.Message) return { fault, message: text };
  const hidden =
    discreet && (fault === Fault.NoSuchKey || fault === Fault.DuplicateKey || fault === Fault.IndexOutOfRange);
  const shown = text.length > LONGEST_DETAIL ? `${text.slice(0, LONGEST_DETAIL)}…` : text;
  return { fault, message: WORDING[fault](hidden ? NOT_SHOWN : shown) };
}
