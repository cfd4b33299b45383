// Go's time.Parse and Format, whose layouts show how the moment `Mon Jan 2 15:04:05 -0700 MST 2006` would be written.
import { floorDivide, SECOND, wallClock, type Timestamp } from '../../../cel/go/time.js';
import { BadOperand } from './builtin.js';

export const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];
const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const short = (names: string[]): string[] => names.map((name) => name.slice(0, 3));

export const RFC3339 = '2006-01-02T15:04:05Z07:00';
const NAMED_LAYOUTS = new Map([
  ['ANSIC', 'Mon Jan _2 15:04:05 2006'],
  ['UnixDate', 'Mon Jan _2 15:04:05 MST 2006'],
  ['RubyDate', 'Mon Jan 02 15:04:05 -0700 2006'],
  ['RFC822', '02 Jan 06 15:04 MST'],
  ['RFC822Z', '02 Jan 06 15:04 -0700'],
  ['RFC850', 'Monday, 02-Jan-06 15:04:05 MST'],
  ['RFC1123', 'Mon, 02 Jan 2006 15:04:05 MST'],
  ['RFC1123Z', 'Mon, 02 Jan 2006 15:04:05 -0700'],
  ['RFC3339', RFC3339],
  ['RFC3339Nano', '2006-01-02T15:04:05.999999999Z07:00'],
]);

const FIELD =
  /January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|2006|002|__2|_2(?!006)|0[1-6]|15|[1-5]|PM|pm|[Z-]07(?::00:00|0000|:00|00)?|[.,](?:0+|9+)(?!\d)| +|./gs;

type Part = 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';
const NUMBERS: Record<string, [part: Part, pattern: RegExp, most: number]> = {
  '2006': ['year', /\d{4}/y, 9999],
  '06': ['year', /\d\d/y, 99],
  '01': ['month', /\d\d/y, 12],
  '1': ['month', /\d\d?/y, 12],
  '02': ['day', /\d\d/y, 31],
  '2': ['day', /\d\d?/y, 31],
  _2: ['day', / ?\d\d?/y, 31],
  '15': ['hour', /\d\d?/y, 23],
  '03': ['hour', /\d\d/y, 12],
  '3': ['hour', /\d\d?/y, 12],
  '04': ['minute', /\d\d/y, 59],
  '4': ['minute', /\d\d?/y, 59],
  '05': ['second', /\d\d/y, 59],
  '5': ['second', /\d\d?/y, 59],
};
const NAMES: Record<string, string[]> = { January: MONTHS, Jan: short(MONTHS), Monday: WEEKDAYS, Mon: short(WEEKDAYS) };

/** A zone that has no abbreviation is named by its hours, as `+03`. */
const ZONE = /UTC|ChST|MeST|WITA|(?:GMT)?[-+]0*(?:2[0-3]|1?\d)(?!\d)|GMT|[A-Z]{3}(?:[A-Z]?T)?/y;

const fieldsOf = (layout: string): string[] => (NAMED_LAYOUTS.get(layout) ?? layout).match(FIELD) ?? [];

/** Nanoseconds since 1970. As in Go, the name of a zone adds no offset, and UTC cancels one. */
export function parseTime(layout: string, text: string): bigint {
  const time = { year: 0, month: 1, day: 1, hour: 0, minute: 0, second: 0 };
  let [position, offsetSeconds, fraction, half, zone] = [0, 0, '', '', ''];

  const take = (pattern: RegExp): string => {
    pattern.lastIndex = position;
    const found = pattern.exec(text)?.[0];
    if (found === undefined) throw new BadOperand();
    position += found.length;
    return found;
  };
  const takeOffset = (field: string): number => {
    const written = take(new RegExp(`${field[0] === 'Z' ? 'Z|' : ''}[-+]${field.slice(1).replace(/\d/g, '\\d')}`, 'y'));
    const [hours = 0, minutes = 0, seconds = 0] = written.match(/\d\d/g)?.map(Number) ?? [];
    if (hours > 24 || minutes > 60 || seconds > 60) throw new BadOperand();
    return (written[0] === '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  };

  const fields = fieldsOf(layout);
  for (const [index, field] of fields.entries()) {
    const [number, names] = [NUMBERS[field], NAMES[field]];
    if (number) {
      const [part, pattern, most] = number;
      time[part] = Number(take(pattern));
      if (time[part] > most) throw new BadOperand();
      if (field === '06') time.year += time.year >= 69 ? 1900 : 2000;
      if (part === 'second' && !/^[.,][09]/.test(fields[index + 1] ?? '')) fraction = take(/([.,]\d+)?/y);
    } else if (names) {
      const name = take(new RegExp(names.join('|'), 'iy')).toLowerCase();
      if (field.startsWith('Jan')) time.month = names.findIndex((month) => month.toLowerCase() === name) + 1;
    } else if (field === '002' || field === '__2') throw new Error('time.parse_ns does not support days of the year');
    else if (field === 'MST') zone = take(ZONE);
    else if (field === 'PM' || field === 'pm') half = take(field === 'PM' ? /[AP]M/y : /[ap]m/y).toUpperCase();
    else if (/^[Z-]07/.test(field)) offsetSeconds = takeOffset(field);
    else if (/^[.,]0/.test(field)) fraction = take(new RegExp(`[.,]\\d{${field.length - 1}}`, 'y'));
    else if (/^[.,]9/.test(field)) fraction = take(/([.,]\d+)?/y);
    else if (field.startsWith(' ')) take(/ +|$/y);
    else if (text[position++] !== field) throw new BadOperand();
  }

  if (zone === 'UTC') offsetSeconds = 0;
  if (half === 'PM' && time.hour < 12) time.hour += 12;
  if (half === 'AM' && time.hour === 12) time.hour = 0;
  const date = new Date(0);
  date.setUTCFullYear(time.year, time.month - 1, time.day);
  if (position !== text.length || time.month < 1 || date.getUTCDate() !== time.day) throw new BadOperand();
  const milliseconds = date.setUTCHours(time.hour, time.minute, time.second - offsetSeconds);
  return BigInt(milliseconds) * 1_000_000n + BigInt(fraction.slice(1, 10).padEnd(9, '0'));
}

const padded = (value: number | bigint, width = 2, filler = '0'): string => String(value).padStart(width, filler);

function formatOffset(field: string, seconds: number): string {
  if (field.startsWith('Z') && seconds === 0) return 'Z';
  const size = Math.abs(seconds);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  return (seconds < 0 ? '-' : '+') + field.slice(1).replace(/\d\d/g, () => padded(parts.shift() ?? 0));
}

/** JavaScript does not know the abbreviations of the time zone database, so only UTC can be written by name. */
export function formatTime(layout: string, time: Timestamp, isUtc: boolean): string {
  const date = wallClock(time);
  const [year, month, day, hour] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCHours()];
  const dayOfYear = (Date.UTC(year, month, day) - Date.UTC(year, 0, 0)) / 86_400_000;
  const numbers = { 1: month + 1, 2: day, 3: hour % 12 || 12, 4: date.getUTCMinutes(), 5: date.getUTCSeconds() };
  const written = new Map([
    ...Object.entries(numbers).flatMap(([field, value]): [string, string][] => [
      [field, String(value)],
      [`0${field}`, padded(value)],
    ]),
    ...Object.entries({
      '2006': String(year),
      '06': padded(year % 100),
      _2: padded(day, 2, ' '),
      '002': padded(dayOfYear, 3),
      __2: padded(dayOfYear, 3, ' '),
      '15': padded(hour),
      PM: hour < 12 ? 'AM' : 'PM',
      pm: hour < 12 ? 'am' : 'pm',
      MST: 'UTC',
    }),
  ]);
  const fraction = padded(time.nanos - floorDivide(time.nanos, SECOND) * SECOND, 9);

  const write = (field: string): string => {
    if (field === 'MST' && !isUtc) throw new Error("time.format cannot write a zone's name: use -07:00 for MST");
    if (/^[Z-]07/.test(field)) return formatOffset(field, Number(time.offset / SECOND));
    if (/^[.,][09]/.test(field)) {
      const digits = field[0] + fraction.slice(0, field.length - 1);
      return field[1] === '9' ? digits.replace(/[.,]?0+$/, '') : digits;
    }
    return NAMES[field]?.[field.startsWith('Jan') ? month : date.getUTCDay()] ?? written.get(field) ?? field;
  };
  return fieldsOf(layout).map(write).join('');
}
