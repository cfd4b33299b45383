import { parseInt64 } from '../../cel/go/strconv.js';
import { HOUR, MINUTE, SECOND, wallClock } from '../../cel/go/time.js';
import { fail } from './overloads.js';

/** A formatter is slow to make. Zone names may come from objects, so only so many are kept. */
const MAX_CACHED_ZONES = 64;
const formatters = new Map<string, Intl.DateTimeFormat>();

/** Intl also knows Java's abbreviations, such as PST, which are not in the time zone database. */
const NOT_IN_DATABASE = /^(?!CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)[A-Z]{3}$|^SystemV|^[^A-Z]/;

const unknownZone = (): never => fail('unknown time zone: use a name such as Europe/Oslo, or an offset such as -08:00');

function formatterFor(zone: string): Intl.DateTimeFormat {
  let formatter = formatters.get(zone);
  if (formatter) return formatter;
  try {
    formatter = new Intl.DateTimeFormat('en-US', { timeZone: zone, timeZoneName: 'longOffset' });
  } catch {
    return unknownZone();
  }
  // Intl takes a name in any case, and newer versions take offsets such as +0100. Go takes neither.
  const { timeZone } = formatter.resolvedOptions();
  if (NOT_IN_DATABASE.test(zone) || (timeZone !== zone && timeZone.toLowerCase() === zone.toLowerCase())) unknownZone();
  if (formatters.size >= MAX_CACHED_ZONES) formatters.clear();
  formatters.set(zone, formatter);
  return formatter;
}

/** How many nanoseconds a zone's clocks are ahead of UTC at an instant. A control plane's `Local` is UTC. */
export function zoneOffset(zone: string, nanos: bigint): bigint {
  if (zone === '' || zone === 'UTC' || zone === 'Local') return 0n;
  const colon = zone.indexOf(':');
  if (colon >= 0) {
    const hours = parseInt64(zone.slice(0, colon)) ?? unknownZone();
    const minutes = parseInt64(zone.slice(colon + 1)) ?? unknownZone();
    return BigInt.asIntN(64, hours * HOUR + (zone.startsWith('-') ? -minutes : minutes) * MINUTE);
  }
  const shown = formatterFor(zone).format(wallClock({ nanos, offset: 0n }));
  const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT([+-])(\d+):(\d+)(?::(\d+))?/.exec(shown) ?? [];
  return (sign === '-' ? -1n : 1n) * (BigInt(hours) * HOUR + BigInt(minutes) * MINUTE + BigInt(seconds) * SECOND);
}
