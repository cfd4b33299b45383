// Timestamps and durations as Go reads and writes them. Both are counts of nanoseconds.
import { isInt64, parseUint64 } from './strconv.js';

export const MILLISECOND = 1_000_000n;
export const SECOND = 1000n * MILLISECOND;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

export interface Timestamp {
  /** Since 1970. */
  nanos: bigint;
  /** How far ahead of UTC it was written, which shows when it is printed. */
  offset: bigint;
}

export const START_OF_YEAR_1 = -62_135_596_800n * SECOND;

/** CEL's timestamps lie in the years 1 to 9999. */
export const isInRange = (nanos: bigint): boolean => nanos >= START_OF_YEAR_1 && nanos < 253_402_300_800n * SECOND;

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor < 0n ? 1n : 0n);
}

/** A Date whose UTC fields are the timestamp's wall clock. */
export const wallClock = ({ nanos, offset }: Timestamp): Date =>
  new Date(Number(floorDivide(nanos + offset, MILLISECOND)));

/** Midnight UTC of `YYYY-MM-DD`. */
export function parseDate(text: string): bigint | undefined {
  const date = new Date(/^\d{4}-\d\d-\d\d$/.test(text) ? text : NaN);
  return date.getUTCDate() === Number(text.slice(8)) ? BigInt(date.getTime()) * MILLISECOND : undefined;
}

/** RFC 3339, with Go's leniencies: a one-digit hour, a decimal comma, and an offset of up to 24:60. */
export function parseTimestamp(text: string): Timestamp | undefined {
  const syntax = /^(.{10})T([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;
  const [, date = '', hour = 0, minute = 0, second = 0, fraction = '', sign, hoursAhead = 0, minutesAhead = 0] =
    syntax.exec(text) ?? [];
  const midnight = parseDate(date);
  if (midnight === undefined) return undefined;
  const offset = (sign === '-' ? -1n : 1n) * (BigInt(hoursAhead) * HOUR + BigInt(minutesAhead) * MINUTE);
  const time = BigInt(hour) * HOUR + BigInt(minute) * MINUTE + BigInt(second) * SECOND;
  const nanos = midnight + time + BigInt(fraction.slice(0, 9).padEnd(9, '0')) - offset;
  return isInRange(nanos) ? { nanos, offset } : undefined;
}

export function formatTimestamp(timestamp: Timestamp): string {
  const { nanos, offset } = timestamp;
  const pad = (value: bigint, width: number): string => String(value).padStart(width, '0');
  const clock = wallClock(timestamp).toISOString().replace(/^\+0/, '').slice(0, -'.000Z'.length);
  const fraction = `.${pad(nanos - floorDivide(nanos, SECOND) * SECOND, 9)}`.replace(/\.?0+$/, '');
  const ahead = offset < 0n ? -offset : offset;
  const zone = `${offset < 0n ? '-' : '+'}${pad(ahead / HOUR, 2)}:${pad((ahead % HOUR) / MINUTE, 2)}`;
  return clock + fraction + (offset === 0n ? 'Z' : zone);
}

const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  '\u00b5s': 1000n,
  '\u03bcs': 1000n,
  ms: MILLISECOND,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
};

/** `1h30m`, `-1.5s`. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0') return 0n;
  const term = /(?=\.?\d)(\d*)(?:\.(\d*))?([nu\u00b5\u03bcm]?s|m|h)/y;
  let total = 0n;
  do {
    const [, whole, fraction = '', name = ''] = term.exec(unsigned) ?? [];
    const count = parseUint64(whole || '0');
    const unit = UNITS[name];
    if (count === undefined || unit === undefined) return undefined;
    total += count * unit + fractionOf(unit, fraction);
  } while (term.lastIndex < unsigned.length);
  const nanos = text.startsWith('-') ? -total : total;
  return isInt64(nanos) ? nanos : undefined;
}

/** Go takes as many digits as fit an int64, and multiplies in floating point. */
function fractionOf(unit: bigint, digits: string): bigint {
  let numerator = 0n;
  let scale = 1;
  for (const digit of digits.slice(0, 400)) {
    const next = numerator * 10n + BigInt(digit);
    if (next > 2n ** 63n) break;
    numerator = next;
    scale *= 10;
  }
  return BigInt(Math.trunc(Number(numerator) * (Number(unit) / scale)));
}

/** A duration counted in `unit`, with the rounding of Go's `Hours`, `Minutes` and `Seconds`. */
export const durationIn = (nanos: bigint, unit: bigint): number =>
  Number(nanos / unit) + Number(nanos % unit) / Number(unit);

/** In seconds, as CEL prints it: `90s`, `0.000000001s`. */
export function formatDuration(nanos: bigint): string {
  const seconds = durationIn(nanos, SECOND);
  // JavaScript would use an exponent below a microsecond.
  return `${nanos !== 0n && Math.abs(seconds) < 1e-6 ? seconds.toFixed(9).replace(/0+$/, '') : seconds}s`;
}
