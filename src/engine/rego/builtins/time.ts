// A time is a count of nanoseconds since 1970, which only an int64 holds exactly.
import { NumberTerm, type Term } from '../terms.js';
import { integerOf, parsing, stringOf, type Builtin } from './builtin.js';
import { parseTime, RFC3339, WEEKDAYS } from './time-layouts.js';

const MILLISECOND = 1_000_000n;
const HOUR = 3_600_000n * MILLISECOND;
const UNITS: Record<string, bigint> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: MILLISECOND,
  s: 1000n * MILLISECOND,
  m: 60_000n * MILLISECOND,
  h: HOUR,
  d: 24n * HOUR,
  w: 7n * 24n * HOUR,
  y: 365n * 24n * HOUR,
};
const DURATION_PART = new RegExp(`(?=\\.?\\d)(\\d*)(?:\\.(\\d*))?(${Object.keys(UNITS).join('|')})`, 'gy');

const int64 = (value: bigint): NumberTerm | undefined =>
  BigInt.asIntN(64, value) === value ? new NumberTerm(value) : undefined;
const numbers = (...values: number[]): Term => values.map((value) => new NumberTerm(value));
const belowMillisecond = (nanoseconds: bigint): bigint => ((nanoseconds % MILLISECOND) + MILLISECOND) % MILLISECOND;
const dateOf = (nanoseconds: bigint): Date =>
  new Date(Number((nanoseconds - belowMillisecond(nanoseconds)) / MILLISECOND));

/** A date whose UTC fields show the clock on the wall, for a time or for `[time, zone]`. */
function wallClock(operand: Term | undefined): Date {
  const [time, zone = ''] = Array.isArray(operand) ? operand : [operand];
  const date = dateOf(integerOf(time));
  if (zone === '' || zone === 'UTC') return date;
  const timeZone = zone === 'Local' ? undefined : stringOf(zone);
  const written = parsing(() => date.toLocaleString('en', { timeZone, timeZoneName: 'longOffset' }));
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([-+])(\d+):(\d+)(?::(\d+))?/.exec(written) ?? [];
  const offset = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return new Date(date.getTime() + (sign === '-' ? -offset : offset) * 1000);
}

function parseDuration(text: string): NumberTerm | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  let [total, length] = [0n, 0];
  for (const [part, whole = '', fraction = '', unit = ''] of unsigned.matchAll(DURATION_PART)) {
    total += (BigInt(whole + fraction) * (UNITS[unit] as bigint)) / 10n ** BigInt(fraction.length);
    length += part.length;
  }
  if (unsigned !== '0' && (length === 0 || length < unsigned.length)) return undefined;
  return int64(text.startsWith('-') ? -total : total);
}

export const timeBuiltins = {
  'time.now_ns': (_, { now }) => new NumberTerm(BigInt(now.getTime()) * MILLISECOND),
  'time.parse_ns': ([layout, text]) => int64(parseTime(stringOf(layout), stringOf(text))),
  'time.parse_rfc3339_ns': ([text]) => int64(parseTime(RFC3339, stringOf(text))),
  'time.parse_duration_ns': ([text]) => parseDuration(stringOf(text)),
  'time.date': ([time]) => {
    const date = wallClock(time);
    return numbers(date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate());
  },
  'time.clock': ([time]) => {
    const date = wallClock(time);
    return numbers(date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds());
  },
  'time.weekday': ([time]) => WEEKDAYS[wallClock(time).getUTCDay()],
  'time.add_date': ([time, years, months, days]) => {
    const date = dateOf(integerOf(time));
    const milliseconds = date.setUTCFullYear(
      date.getUTCFullYear() + Number(integerOf(years)),
      date.getUTCMonth() + Number(integerOf(months)),
      date.getUTCDate() + Number(integerOf(days)),
    );
    if (Number.isNaN(milliseconds)) return undefined;
    return int64(BigInt(milliseconds) * MILLISECOND + belowMillisecond(integerOf(time)));
  },
} satisfies Record<string, Builtin>;
