// The math extension of cel-go.
import { isInt64 } from '../../cel/go/strconv.js';
import { anyOf, compare, double, fail, int, overload, type Parameter } from './overloads.js';
import { Uint, type HostFunction, type HostLibrary } from './values.js';

const uint: Parameter<bigint> = (value) => (value instanceof Uint ? value.value : undefined);
const asInt = (bits: bigint): bigint => BigInt.asIntN(64, bits);
const asUint = (bits: bigint): Uint => new Uint(BigInt.asUintN(64, bits));

/** Go rounds a half away from zero. */
const round = (value: number): number => Math.sign(value) * Math.round(Math.abs(value));

function bitwise(operation: (left: bigint, right: bigint) => bigint): HostFunction {
  return anyOf(
    overload([int, int], (left, right) => operation(left, right)),
    overload([uint, uint], (left, right) => asUint(operation(left, right))),
  );
}

/** An int is shifted as its 64 bits, without its sign. */
function shift(operation: (bits: bigint, places: bigint) => bigint): HostFunction {
  const shifted = (value: bigint, places: bigint): bigint =>
    places < 0n ? fail('negative offset') : places > 63n ? 0n : operation(BigInt.asUintN(64, value), places);
  return anyOf(
    overload([int, int], (value, places) => asInt(shifted(value, places))),
    overload([uint, int], (value, places) => asUint(shifted(value, places))),
  );
}

export const math: HostLibrary = {
  'math.ceil': overload([double], (value) => Math.ceil(value)),
  'math.floor': overload([double], (value) => Math.floor(value)),
  'math.trunc': overload([double], (value) => Math.trunc(value)),
  'math.round': anyOf(
    overload([double], round),
    overload([double, int], (value, digits) => round(value * 10 ** Number(digits)) / 10 ** Number(digits)),
  ),
  'math.isInf': overload([double], (value) => Math.abs(value) === Infinity),
  'math.isNaN': overload([double], (value) => Number.isNaN(value)),
  'math.isFinite': overload([double], (value) => Number.isFinite(value)),
  'math.abs': anyOf(
    overload([double], (value) => Math.abs(value)),
    overload([int], (value) => (value >= 0n ? value : isInt64(-value) ? -value : fail('integer overflow'))),
    overload([uint], asUint),
  ),
  'math.sign': anyOf(
    overload([double], (value) => Math.sign(value)),
    overload([int], (value) => compare(value, 0n)),
    overload([uint], (value) => asUint(compare(value, 0n))),
  ),
  'math.sqrt': overload([(value) => double(value) ?? int(value) ?? uint(value)], (value) => Math.sqrt(Number(value))),
  'math.bitNot': anyOf(
    overload([int], (value) => ~value),
    overload([uint], (value) => asUint(~value)),
  ),
  'math.bitAnd': bitwise((left, right) => left & right),
  'math.bitOr': bitwise((left, right) => left | right),
  'math.bitXor': bitwise((left, right) => left ^ right),
  'math.bitShiftLeft': shift((bits, places) => bits << places),
  'math.bitShiftRight': shift((bits, places) => bits >> places),
};
