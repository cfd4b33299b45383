// Timestamps and durations: conversions, arithmetic and fields.
import { cannotConvert } from './conversions.js';
import { isInt64 } from '../../cel/go/strconv.js';
import {
  durationIn,
  floorDivide,
  formatDuration,
  formatTimestamp,
  HOUR,
  isInRange,
  MILLISECOND,
  MINUTE,
  parseDuration,
  parseTimestamp,
  SECOND,
  START_OF_YEAR_1,
  wallClock,
  type Timestamp,
} from '../../cel/go/time.js';
import { anyOf, anything, fail, int, list, opaque, overload, string } from './overloads.js';
import { zoneOffset } from './time-zones.js';
import { Opaque, Optional, type HostFunction, type HostLibrary, type Value } from './values.js';

const TIMESTAMP = 'google.protobuf.Timestamp';
const DURATION = 'google.protobuf.Duration';

/** A bias gives every identity the same number of digits, so that the module can order times as it does text. */
const BIAS = 5n * 10n ** 20n;
const nanosOf = ({ identity }: Opaque): bigint => BigInt(identity) - BIAS;

export const timestamp = opaque(TIMESTAMP, (value) => ({ nanos: nanosOf(value), offset: value.state as bigint }));
export const duration = opaque(DURATION, nanosOf);

function timestampValue({ nanos, offset }: Timestamp): Opaque {
  return isInRange(nanos) ? new Opaque(TIMESTAMP, String(nanos + BIAS), offset) : fail('timestamp overflow');
}

function durationValue(nanos: bigint): Opaque {
  return isInt64(nanos) ? new Opaque(DURATION, String(nanos + BIAS)) : fail('integer overflow');
}

/** What `string()` gives for a timestamp or a duration. */
export function timeText(value: Value): string | undefined {
  const instant = timestamp(value);
  const nanos = duration(value);
  return instant ? formatTimestamp(instant) : nanos === undefined ? undefined : formatDuration(nanos);
}

function sum(durations: Value[]): Opaque {
  const add = (total: Opaque, item: Value): Opaque =>
    durationValue(nanosOf(total) + (duration(item) ?? fail('only numbers of one type, or durations, can be summed')));
  return durations.reduce(add, durationValue(0n));
}

const shift = ({ nanos, offset }: Timestamp, by: bigint): Opaque => timestampValue({ nanos: nanos + by, offset });

/** A field of the wall clock in a given zone, or in UTC. */
function clockField(read: (clock: Date) => number): HostFunction {
  const inZone = ({ nanos }: Timestamp, zone: string): bigint =>
    BigInt(read(wallClock({ nanos, offset: zoneOffset(zone, nanos) })));
  return anyOf(
    overload([timestamp], (instant) => inZone(instant, 'UTC')),
    overload([timestamp, string], inZone),
  );
}

const wholeUnits = (unit: bigint): HostFunction =>
  overload([duration], (nanos) => BigInt(Math.trunc(durationIn(nanos, unit))));

const dayOfYear = (clock: Date): number => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / 86_400_000;

export const time: HostLibrary = {
  'time.truncate': overload([timestamp, duration], ({ nanos, offset }, unit) =>
    timestampValue({ nanos: unit > 0n ? nanos - ((nanos - START_OF_YEAR_1) % unit) : nanos, offset }),
  ),
  now: overload([], (context) => timestampValue({ nanos: BigInt(context.now().getTime()) * MILLISECOND, offset: 0n })),
  timestamp: anyOf(
    overload([string], (text) => timestampValue(parseTimestamp(text) ?? cannotConvert(TIMESTAMP))),
    overload([int], (seconds) => timestampValue({ nanos: seconds * SECOND, offset: 0n })),
    overload([timestamp], timestampValue),
  ),
  duration: anyOf(
    overload([string], (text) => durationValue(parseDuration(text) ?? cannotConvert(DURATION))),
    overload([duration], durationValue),
  ),
  string: overload([timeText], (text) => text),
  int: anyOf(
    overload([timestamp], ({ nanos }) => floorDivide(nanos, SECOND)),
    overload([duration], (nanos) => nanos),
  ),
  '_+_': anyOf(
    overload([timestamp, duration], shift),
    overload([duration, timestamp], (nanos, instant) => shift(instant, nanos)),
    overload([duration, duration], (left, right) => durationValue(left + right)),
  ),
  '_-_': anyOf(
    overload([timestamp, duration], (instant, nanos) => shift(instant, nanosOf(durationValue(-nanos)))),
    overload([timestamp, timestamp], (left, right) => durationValue(left.nanos - right.nanos)),
    overload([duration, duration], (left, right) => durationValue(left - right)),
  ),
  '-_': overload([duration], (nanos) => durationValue(-nanos)),
  sum: overload([list], sum),
  // The runtime leaves it the values that it cannot look into. Of those, only times have a zero.
  'optional.ofNonZeroValue': overload([anything], (value) => {
    const isZero = duration(value) === 0n || timestamp(value)?.nanos === START_OF_YEAR_1;
    return new Optional(isZero ? undefined : value);
  }),
  getFullYear: clockField((clock) => clock.getUTCFullYear()),
  getMonth: clockField((clock) => clock.getUTCMonth()),
  getDayOfYear: clockField(dayOfYear),
  getDayOfMonth: clockField((clock) => clock.getUTCDate() - 1),
  getDate: clockField((clock) => clock.getUTCDate()),
  getDayOfWeek: clockField((clock) => clock.getUTCDay()),
  getHours: anyOf(
    wholeUnits(HOUR),
    clockField((clock) => clock.getUTCHours()),
  ),
  getMinutes: anyOf(
    wholeUnits(MINUTE),
    clockField((clock) => clock.getUTCMinutes()),
  ),
  getSeconds: anyOf(
    wholeUnits(SECOND),
    clockField((clock) => clock.getUTCSeconds()),
  ),
  getMilliseconds: anyOf(
    overload([duration], (nanos) => nanos / MILLISECOND),
    clockField((clock) => clock.getUTCMilliseconds()),
  ),
};
