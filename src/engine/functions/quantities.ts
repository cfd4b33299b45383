import {
  addAmounts,
  amountAsInteger,
  isOversizedQuantity,
  parseQuantity,
  reduceAmount,
  subtractAmounts,
  type Amount,
} from '../../kubernetes/quantity.js';
import { compare, fail, int, opaque, orderedBy, overload, string, type Parameter } from './overloads.js';
import { Opaque, type HostLibrary } from './values.js';

const QUANTITY = 'kubernetes.Quantity';

/** `0.5`, `1024`: one text for all equal amounts, which also reads well in a message. */
function plainDecimal(amount: Amount): string {
  const { digits, exponent } = reduceAmount(amount);
  if (exponent >= 0) return digits + '0'.repeat(exponent);
  const padded = String(digits < 0n ? -digits : digits).padStart(1 - exponent, '0');
  return `${digits < 0n ? '-' : ''}${padded.slice(0, exponent)}.${padded.slice(exponent)}`;
}

function quantityValue(amount: Amount): Opaque {
  return new Opaque(QUANTITY, plainDecimal(amount), [String(amount.digits), amount.exponent, amount.big]);
}

/** To call an oversized quantity "no quantity" would let it past `!isQuantity(x) || …`. */
const read = (text: string): Amount | undefined =>
  isOversizedQuantity(text) ? fail('the quantity has too many digits') : parseQuantity(text);

const quantity = opaque(QUANTITY, ({ state }): Amount => {
  const [digits, exponent, big] = state as [string, number, boolean];
  return { digits: BigInt(digits), exponent, big };
});

const quantityOrInt: Parameter<Amount> = (value) => {
  const digits = int(value);
  return digits === undefined ? quantity(value) : { digits, exponent: 0, big: false };
};

/** Go takes a power of ten from two tables, which shows in the last digit. */
function powerOfTen(exponent: number): number {
  const small = Math.abs(exponent) % 32;
  if (exponent >= 0) return Number(`1e${exponent - small}`) * Number(`1e${small}`);
  return Number(`1e${exponent + small}`) / Number(`1e${small}`);
}

export const quantities: HostLibrary = {
  quantity: overload([string], (text) =>
    quantityValue(read(text) ?? fail('not a quantity, such as 500m, 1.5Gi or 12e6')),
  ),
  isQuantity: overload([string], (text) => read(text) !== undefined),
  sign: overload([quantity], ({ digits }) => compare(digits, 0n)),
  isInteger: overload([quantity], (amount) => amountAsInteger(amount) !== undefined),
  asInteger: overload([quantity], (amount) => amountAsInteger(amount) ?? fail('cannot convert value to integer')),
  asApproximateFloat: overload([quantity], ({ digits, exponent }) => Number(digits) * powerOfTen(exponent)),
  add: overload([quantity, quantityOrInt], (left, right) => quantityValue(addAmounts(left, right))),
  sub: overload([quantity, quantityOrInt], (left, right) => quantityValue(subtractAmounts(left, right))),
  ...orderedBy(quantity, (left, right) => compare(addAmounts(left, { ...right, digits: -right.digits }).digits, 0n)),
};
