// A time is a count of nanoseconds since 1970, which only an int64 holds exactly.
import { isInt64 } from '../../../cel/go/strconv.js';
import { floorDivide, HOUR, MILLISECOND, wallClock, type Timestamp } from '../../../cel/go/time.js';
import { zoneOffset } from '../../functions/time-zones.js';
import { NumberTerm, type Term } from '../terms.js';
import { BadOperand, integerOf, parsing, stringOf, wholeNumberOf, type Builtin } from './builtin.js';
import { formatTime, parseTime, RFC3339, WEEKDAYS } from './time-layouts.js';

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

const int64 = (value: bigint): NumberTerm | undefined => (isInt64(value) ? new NumberTerm(value) : undefined);
const numbers = (values: number[]): Term => values.map((value) => new NumberTerm(value));

/** An operand that is a time, or `[time, zone]`, or `[time, zone, layout]`. */
function timeOf(operand: Term | undefined): Timestamp & { zone: string; layout: string } {
  const [time, named = '', layout = ''] = Array.isArray(operand) ? operand : [operand];
  const [nanos, zone] = [wholeNumberOf(time), stringOf(named)];
  // CEL takes an offset for a zone, and OPA does not.
  if (!isInt64(nanos) || zone.includes(':')) throw new BadOperand();
  return { nanos, zone, offset: parsing(() => zoneOffset(zone, nanos)), layout: stringOf(layout) };
}

/** The year, month, day, hour, minute and second on the wall. */
function partsOf(time: Timestamp): number[] {
  return (wallClock(time).toISOString().match(/\d+/g) ?? []).slice(0, 6).map(Number);
}

/** In the same parts, by the clock of the first time's zone. A month that is borrowed is the earlier time's. */
function difference(first: ReturnType<typeof timeOf>, { nanos }: Timestamp): number[] {
  const second = { nanos, offset: zoneOffset(first.zone, nanos) };
  const [from, to] = first.nanos > nanos ? [partsOf(second), partsOf(first)] : [partsOf(first), partsOf(second)];
  const daysInMonth = new Date(Date.UTC(from[0] as number, from[1], 0)).getUTCDate();
  const parts: number[] = [];
  let borrowed = 0;
  for (const size of [60, 60, 24, daysInMonth, 12, 0]) {
    const part = (to.pop() as number) - (from.pop() as number) - borrowed;
    borrowed = Number(part < 0);
    parts.unshift(part + borrowed * size);
  }
  return parts;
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
  'time.date': ([time]) => numbers(partsOf(timeOf(time)).slice(0, 3)),
  'time.clock': ([time]) => numbers(partsOf(timeOf(time)).slice(3)),
  'time.weekday': ([time]) => WEEKDAYS[wallClock(timeOf(time)).getUTCDay()],
  'time.diff': ([first, second]) => numbers(difference(timeOf(first), timeOf(second))),
  'time.format': ([operand]) => {
    const time = timeOf(operand);
    return formatTime(time.layout || 'RFC3339Nano', time, ['', 'UTC', 'Local'].includes(time.zone));
  },
  'time.add_date': ([time, years, months, days]) => {
    const { nanos } = timeOf(time);
    const date = wallClock({ nanos, offset: 0n });
    const milliseconds = date.setUTCFullYear(
      date.getUTCFullYear() + Number(integerOf(years)),
      date.getUTCMonth() + Number(integerOf(months)),
      date.getUTCDate() + Number(integerOf(days)),
    );
    if (Number.isNaN(milliseconds)) return undefined;
    return int64(nanos + (BigInt(milliseconds) - floorDivide(nanos, MILLISECOND)) * MILLISECOND);
  },
} satisfies Record<string, Builtin>;
