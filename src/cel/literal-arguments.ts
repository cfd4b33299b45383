// Arguments that are known before evaluation, and can be found wrong then.
import type * as Re2 from 're2js';
import { lazyRequire } from '../documents/lazy-require.js';
import { wording, type Wording } from './problems.js';
import { formatType, type CelType } from './types.js';

const re2 = lazyRequire<typeof Re2>('re2js');

/** Patterns so plain that they are surely valid, which spares most policies the loading of re2js. */
const PLAIN_PATTERN = /^\^?(?:(?:[\w :/@=,.-]|\\[.dsw/-]|\[\^?(?:a-[fz]|A-[FZ]|0-9|[_.:/])+-?\])[*+?]?|\|)*\$?$/;

export function regularExpressionProblem(pattern: string): Wording | undefined {
  if (pattern.length < 200 && PLAIN_PATTERN.test(pattern)) return undefined;
  const { RE2JS } = re2();
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    return wording.badRegularExpression(pattern, (error as Error).message.replace(/^error parsing regexp: /, ''));
  }
}

const NANOSECONDS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  µs: 1000n,
  μs: 1000n,
  ms: 1_000_000n,
  s: 1_000_000_000n,
  m: 60_000_000_000n,
  h: 3_600_000_000_000n,
};

export function durationProblem(text: string): Wording | undefined {
  const unsigned = text.replace(/^[+-]/, '');
  let total = 0n;
  const rest = unsigned.replace(
    /(?=\.?\d)(\d*)(?:\.(\d*))?([nuµμm]?s|m|h)/gy,
    (_, whole: string, fraction = '', unit: string) => {
      total += (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length);
      return '';
    },
  );
  const inRange = total < 2n ** 63n + (text.startsWith('-') ? 1n : 0n);
  return unsigned === '0' || (unsigned !== '' && rest === '' && inRange) ? undefined : wording.badDuration(text);
}

/** RFC 3339 as Go reads it, which allows a one-digit hour, a comma and offsets up to 24:60. */
const TIMESTAMP =
  /^(\d{4}-\d\d-\d\d)T([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,]\d+)?(?:Z|([+-])([01]\d|2[0-4]):([0-5]\d|60))$/;
const FIRST_SECOND = -62_135_596_800;
const LAST_SECOND = 253_402_300_799;

export function timestampProblem(text: string): Wording | undefined {
  const [, date = '', hour, minute, second, sign, zoneHour = 0, zoneMinute = 0] = TIMESTAMP.exec(text) ?? [];
  const midnight = new Date(`${date}T00:00:00Z`);
  const zone = (sign === '-' ? -60 : 60) * (Number(zoneHour) * 60 + Number(zoneMinute));
  const seconds = midnight.getTime() / 1000 + Number(hour) * 3600 + Number(minute) * 60 + Number(second) - zone;
  const valid = seconds >= FIRST_SECOND && seconds <= LAST_SECOND && midnight.toISOString().startsWith(date);
  return valid ? undefined : wording.badTimestamp(text);
}

const FORMATTABLE: Readonly<Record<string, RegExp>> = {
  s: /^(list|map|int|uint|double|bool|string|timestamp|bytes|duration|type|null_type)\b/,
  d: /^u?int$/,
  o: /^u?int$/,
  f: /^(double|string)$/,
  e: /^(double|string)$/,
  b: /^(u?int|bool)$/,
  x: /^(u?int|string|bytes)$/,
  X: /^(u?int|string|bytes)$/,
};

/** What is wrong with `format.format([…])`, given the types of the list's elements. */
export function formatProblem(format: string, types: readonly CelType[]): Wording | undefined {
  const clauses = [...format.matchAll(/%(?:%|(?:\.\d+)?(.?))/gs)].filter(([clause]) => clause !== '%%');
  for (const [i, [clause, verb = '']] of clauses.entries()) {
    const accepted = FORMATTABLE[verb];
    const type = types[i];
    if (!accepted) return wording.badFormatClause(clause);
    if (type && type.name !== 'dyn' && !accepted.test(formatType(type)))
      return wording.formatArgumentType(clause, type);
  }
  return clauses.length === types.length ? undefined : wording.formatArgumentCount(clauses.length, types.length);
}
