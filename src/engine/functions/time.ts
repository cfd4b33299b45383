// Timestamps and durations: conversions, arithmetic, order and fields.
import { cannotConvert } from './conversions.js';
import { isInt64 } from './go/strconv.js';
import {
  durationIn,
  floorDivide,
  formatDuration,
  formatTimestamp,
  HOUR,
  MILLISECOND,
  MINUTE,
  parseDuration,
  parseTimestamp,
  SECOND,
  wallClock,
  type Timestamp,
} from './go/time.js';
import { anyOf, fail, int, opaque, overload, string } from './overloads.js';
import { zoneOffset } from './time-zones.js';
import { Opaque, type HostFunction, type HostLibrary } from './values.js';

const TIMESTAMP = 'google.protobuf.Timestamp';
const DURATION = 'google.protobuf.Duration';
const START_OF_YEAR_1 = -62_135_596_800n * SECOND;
const START_OF_YEAR_10000 = 253_402_300_800n * SECOND;

export const timestamp = opaque(TIMESTAMP, ({ identity, state }) => ({
  nanos: BigInt(identity),
  offset: state as bigint,
}));
export const duration = opaque(DURATION, ({ identity }) => BigInt(identity));

function timestampValue({ nanos, offset }: Timestamp): Opaque {
  if (nanos < START_OF_YEAR_1 || nanos >= START_OF_YEAR_10000) fail('timestamp overflow');
  return new Opaque(TIMESTAMP, String(nanos), offset);
}

function durationValue(nanos: bigint): Opaque {
  return isInt64(nanos) ? new Opaque(DURATION, String(nanos)) : fail('integer overflow');
}

const shift = ({ nanos, offset }: Timestamp, by: bigint): Opaque => timestampValue({ nanos: nanos + by, offset });

function ordering(holds: (left: bigint, right: bigint) => boolean): HostFunction {
  return anyOf(
    overload([timestamp, timestamp], (left, right) => holds(left.nanos, right.nanos)),
    overload([duration, duration], holds),
  );
}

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
  string: anyOf(overload([timestamp], formatTimestamp), overload([duration], formatDuration)),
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
    overload([timestamp, duration], (instant, nanos) => shift(instant, -nanos)),
    overload([timestamp, timestamp], (left, right) => durationValue(left.nanos - right.nanos)),
    overload([duration, duration], (left, right) => durationValue(left - right)),
  ),
  '_<_': ordering((left, right) => left < right),
  '_<=_': ordering((left, right) => left <= right),
  '_>_': ordering((left, right) => left > right),
  '_>=_': ordering((left, right) => left >= right),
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
