// Strings that stand for amounts and versions.
import { isInt64 } from '../../../cel/go/strconv.js';
import { NumberTerm, type Term } from '../terms.js';
import { BadOperand, stringOf, type Builtin } from './builtin.js';

const PREFIXES = 'kmgtpe';
const DECIMAL_PLACES = 10;

interface Amount {
  numerator: bigint;
  denominator: bigint;
  unit: string;
}

function amountOf(term: Term | undefined): Amount {
  const match = /^([-+]?)(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d{1,6}))?([a-zA-Z]*)$/.exec(stringOf(term).replaceAll('"', ''));
  const [, sign, whole = '', fraction = '', exponent = '0', unit = ''] = match ?? [];
  if (whole + fraction === '') throw new BadOperand();
  const power = Number(exponent) - fraction.length;
  return {
    numerator: BigInt(sign + whole + fraction) * 10n ** BigInt(Math.max(0, power)),
    denominator: 10n ** BigInt(Math.max(0, -power)),
    unit,
  };
}

/** What `k`, `Mi` and their like multiply by, in either case. */
function factorOf(unit: string): bigint {
  if (unit === '') return 1n;
  if (!/^[kmgtpe]i?$/i.test(unit)) throw new BadOperand();
  return (unit.length === 2 ? 1024n : 1000n) ** BigInt(PREFIXES.indexOf(unit.charAt(0).toLowerCase()) + 1);
}

function decimalOf(numerator: bigint, denominator: bigint): NumberTerm {
  if (numerator % denominator === 0n) return new NumberTerm(numerator / denominator);
  const magnitude = (numerator < 0 ? -numerator : numerator) * 10n ** BigInt(DECIMAL_PLACES);
  const digits = String((2n * magnitude + denominator) / (2n * denominator)).padStart(DECIMAL_PLACES + 1, '0');
  const sign = numerator < 0 ? '-' : '';
  return new NumberTerm(`${sign}${digits.slice(0, -DECIMAL_PLACES)}.${digits.slice(-DECIMAL_PLACES)}`);
}

/** OPA is more lenient than the semver package, which refuses leading zeros. */
const VERSION =
  /^v?(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?)?(?:\+(?:[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*)?)?$/;

function versionOf(text: string): RegExpExecArray | undefined {
  const match = VERSION.exec(text);
  return match?.slice(1, 4).every((part) => isInt64(BigInt(part))) ? match : undefined;
}

function compareIdentifiers(left: string[], right: string[]): number {
  for (const [index, ours] of left.entries()) {
    const theirs = right[index];
    if (theirs === undefined) return 1;
    const [oursNumeric, theirsNumeric] = [/^\d+$/.test(ours), /^\d+$/.test(theirs)];
    if (oursNumeric !== theirsNumeric) return oursNumeric ? -1 : 1;
    const [a, b] = oursNumeric ? [BigInt(ours), BigInt(theirs)] : [ours, theirs];
    if (a !== b) return a < b ? -1 : 1;
  }
  return left.length < right.length ? -1 : 0;
}

function compareVersions(left: string, right: string): number {
  const [ours, theirs] = [versionOf(left), versionOf(right)];
  if (!ours || !theirs) throw new BadOperand();
  const order = compareIdentifiers(ours.slice(1, 4), theirs.slice(1, 4));
  if (order !== 0) return order;
  if (ours[4] === undefined || theirs[4] === undefined) return Number(!ours[4]) - Number(!theirs[4]);
  return compareIdentifiers(ours[4].split('.'), theirs[4].split('.'));
}

export const notationBuiltins = {
  'units.parse': ([text]) => {
    const { numerator, denominator, unit } = amountOf(text);
    return unit === 'm'
      ? decimalOf(numerator, denominator * 1000n)
      : decimalOf(numerator * factorOf(unit), denominator);
  },
  'units.parse_bytes': ([text]) => {
    const { numerator, denominator, unit } = amountOf(text);
    return new NumberTerm((numerator * factorOf(unit.replace(/(?<=.)b$/i, ''))) / denominator);
  },
  'semver.is_valid': ([text]) => typeof text === 'string' && versionOf(text) !== undefined,
  'semver.compare': ([left, right]) => new NumberTerm(compareVersions(stringOf(left), stringOf(right))),
} satisfies Record<string, Builtin>;
