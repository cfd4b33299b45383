// Resource quantities (`500m`, `1.5Gi`, `12e6`), read, added and printed as the API server does.
import { isInt64 } from '../cel/go/strconv.js';

/** The number `digits` × 10^`exponent`. */
export interface Amount {
  digits: bigint;
  exponent: number;
  /** Kubernetes holds it as a big decimal rather than an int64, and then never calls it an integer. */
  big: boolean;
}

interface Quantity extends Amount {
  notation: 'decimal' | 'binary' | 'exponent';
  /** Kubernetes takes the text to be canonical already, and keeps it. */
  verbatim: boolean;
}

/** Arithmetic is exact, so its cost grows with the text's length and exponent. No resource comes near this. */
const MAX_DIGITS = 4096;
const MAX_INT64 = 2n ** 63n - 1n;
const NANO = -9;
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

const powerOfTen = (exponent: number): bigint => 10n ** BigInt(exponent);

/** `power` is of two for a binary suffix, and of ten for the others. */
function readSuffix(suffix: string): { notation: Quantity['notation']; power: number } | undefined {
  if (DECIMAL_SUFFIXES.includes(suffix)) {
    return { notation: 'decimal', power: NANO + 3 * DECIMAL_SUFFIXES.indexOf(suffix) };
  }
  if (BINARY_SUFFIXES.includes(suffix)) return { notation: 'binary', power: 10 * BINARY_SUFFIXES.indexOf(suffix) };
  return /^[eE][+-]?\d+$/.test(suffix) ? { notation: 'exponent', power: Number(suffix.slice(1)) } : undefined;
}

/** Whether Kubernetes might read the text as a quantity that has too many digits to work with. */
export function isOversizedQuantity(text: string): boolean {
  const [whole, exponent = 0] = /^[+-]?\d*(?:\.\d*)?(?:[eE]([+-]?\d+)|[a-zA-Z]i?)?$/.exec(text) ?? [];
  return whole !== undefined && (text.length > MAX_DIGITS || Math.abs(Number(exponent)) > MAX_DIGITS);
}

/** Undefined for text that is not a quantity, or is an oversized one. */
export function parseQuantity(text: string): Quantity | undefined {
  if (text === '' || isOversizedQuantity(text)) return undefined;
  const [, sign, written = '', fraction = '', rest = ''] = /^([+-]?)(\d*)(?:\.(\d*))?(.*)$/s.exec(text) ?? [];
  const suffix = readSuffix(rest);
  if (!suffix) return undefined;
  const { notation, power } = suffix;
  const binary = notation === 'binary';
  const significand = (written.replace(/^0+/, '') || '0') + fraction;
  const magnitude = BigInt(significand) << BigInt(binary ? power : 0);
  const exponent = (binary ? 0 : power) - fraction.length;
  const signed = (value: bigint): bigint => (sign === '-' ? -value : value);

  const short = binary ? fraction === '' && significand.length + power * 0.3 <= 14 : significand.length <= 18;
  if (short && exponent >= NANO) {
    const verbatim = binary ? BigInt(significand) % 8n !== 0n : exponent % 3 === 0 && !/^0|000$/.test(significand);
    return { digits: signed(magnitude), exponent, big: false, notation, verbatim };
  }
  if (written === '' && fraction === '') return undefined;
  const big = { big: true, notation, verbatim: false };
  if (magnitude === 0n) return { ...big, digits: 0n, exponent };
  const nanos = roundUpToNanos(magnitude, exponent);
  if (binary && nanos > MAX_INT64 * powerOfTen(-NANO)) return { ...big, digits: signed(MAX_INT64), exponent: 0 };
  return { ...big, digits: signed(nanos), exponent: NANO };
}

function roundUpToNanos(magnitude: bigint, exponent: number): bigint {
  if (exponent >= NANO) return magnitude * powerOfTen(exponent - NANO);
  const divisor = powerOfTen(NANO - exponent);
  return (magnitude + divisor - 1n) / divisor;
}

export function addAmounts(left: Amount, right: Amount): Amount {
  const small = !left.big && !right.big;
  if (small && right.digits === 0n) return left;
  if (small && left.digits === 0n) return right;
  const exponent = Math.min(left.exponent, right.exponent);
  const first = left.digits * powerOfTen(left.exponent - exponent);
  const second = right.digits * powerOfTen(right.exponent - exponent);
  const digits = first + second;
  return { digits, exponent, big: !(small && isInt64(first) && isInt64(second) && isInt64(digits)) };
}

export function subtractAmounts(left: Amount, right: Amount): Amount {
  // Kubernetes first tries in int64, where the least number is its own negative.
  const wrapped = addAmounts(left, { ...right, digits: BigInt.asIntN(64, -right.digits) });
  return wrapped.big ? { ...addAmounts(left, { ...right, digits: -right.digits }), big: true } : wrapped;
}

/** The amount as an int64, where Kubernetes would give it as one. It does not for `1000m`, `1.0` or `1.5Gi`. */
export function amountAsInteger({ digits, exponent, big }: Amount): bigint | undefined {
  if (big || exponent < 0) return undefined;
  const value = digits * powerOfTen(exponent);
  return isInt64(value) ? value : undefined;
}

/** The same amount with no trailing zeros in its digits, which is one form for all equal amounts. */
export function reduceAmount({ digits, exponent }: Amount): { digits: bigint; exponent: number } {
  if (digits === 0n) return { digits, exponent: 0 };
  const text = String(digits);
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return { digits: BigInt(text.slice(0, end)), exponent: exponent + text.length - end };
}

/** What the API server stores for a quantity: `0.5` is `500m` and `1024Mi` is `1Gi`. Undefined if it is none. */
export function canonicalQuantity(value: string | number | bigint): string | undefined {
  const text = String(value).trim();
  const quantity = parseQuantity(text);
  if (!quantity) return undefined;
  if (quantity.verbatim) return text;
  const { digits, exponent } = reduceAmount(quantity);
  if (digits === 0n) return '0';
  if (quantity.notation === 'binary' && exponent >= 0) {
    const whole = digits * powerOfTen(exponent);
    if (whole >= 1024n || whole <= -1024n) return binaryText(whole);
  }
  const power = Math.floor(exponent / 3) * 3;
  const mantissa = digits * powerOfTen(exponent - power);
  if (quantity.notation === 'exponent') return power === 0 ? `${mantissa}` : `${mantissa}e${power}`;
  return `${mantissa}${DECIMAL_SUFFIXES[(power - NANO) / 3] ?? ''}`;
}

function binaryText(whole: bigint): string {
  let steps = 0;
  for (; whole % 1024n === 0n; steps++) whole /= 1024n;
  return `${whole}${BINARY_SUFFIXES[steps] ?? ''}`;
}
