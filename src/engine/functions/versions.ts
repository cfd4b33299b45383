// Semantic versions. The semver package takes a `v` and spaces, and stops at 2^53; Kubernetes does neither.
import { parseUint64 } from '../../cel/go/strconv.js';
import { anyOf, bool, compare, fail, opaque, orderedBy, overload, string } from './overloads.js';
import { Opaque, type HostFunction, type HostLibrary } from './values.js';

const SEMVER = 'kubernetes.Semver';

interface Version {
  numbers: bigint[];
  prerelease: (bigint | string)[];
  /** Without the build metadata, which takes no part in comparisons. */
  text: string;
}

const parseNumber = (text: string): bigint | undefined => (/^0./.test(text) ? undefined : parseUint64(text));
const parseIdentifier = (text: string): bigint | string | undefined => (/^\d*$/.test(text) ? parseNumber(text) : text);
const isGiven = <T>(value: T | undefined): value is T => value !== undefined;

function parseVersion(text: string): Version | undefined {
  const [, withoutBuild, core, suffix, build] =
    /^((\d+\.\d+\.\d+)(?:-([\da-z.-]+))?)(?:\+([\da-z.-]+))?$/i.exec(text) ?? [];
  if (!withoutBuild || !core || build?.split('.').includes('')) return undefined;
  const numbers = core.split('.').map(parseNumber);
  const prerelease = suffix?.split('.').map(parseIdentifier) ?? [];
  return numbers.every(isGiven) && prerelease.every(isGiven) ? { numbers, prerelease, text: withoutBuild } : undefined;
}

/** `v1.02` becomes `1.2.0`. */
function normalize(text: string): string {
  const [major = '', minor = '0', ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor, rest.length > 0 ? rest.join('.') : '0'];
  return parts.map((part) => (part.length > 1 ? part.replace(/^0*/, '').replace(/^(?!\d)/, '0') : part)).join('.');
}

/** Field by field. A number comes before a word, and a shorter list before a longer. */
function compareFields(left: (bigint | string)[], right: (bigint | string)[]): bigint {
  for (const [position, field] of left.entries()) {
    const other = right[position];
    if (other === undefined) break;
    const order = typeof field === typeof other ? compare(field, other) : typeof field === 'bigint' ? -1n : 1n;
    if (order !== 0n) return order;
  }
  return compare(left.length, right.length);
}

function compareVersions(left: Version, right: Version): bigint {
  const isRelease = ({ prerelease }: Version): number => Number(prerelease.length === 0);
  return (
    compareFields(left.numbers, right.numbers) ||
    compare(isRelease(left), isRelease(right)) ||
    compareFields(left.prerelease, right.prerelease)
  );
}

const version = opaque(SEMVER, ({ identity }) => parseVersion(identity));

function parsing(use: (parsed: Version | undefined) => Opaque | boolean): HostFunction {
  return anyOf(
    overload([string], (text) => use(parseVersion(text))),
    overload([string, bool], (text, lenient) => use(parseVersion(lenient ? normalize(text) : text))),
  );
}

const numberAt = (position: number): HostFunction =>
  overload([version], ({ numbers }) => BigInt.asIntN(64, numbers[position] ?? 0n));

export const versions: HostLibrary = {
  semver: parsing((parsed) => new Opaque(SEMVER, parsed?.text ?? fail('not a semantic version, such as 1.2.3-rc.1'))),
  isSemver: parsing(isGiven),
  major: numberAt(0),
  minor: numberAt(1),
  patch: numberAt(2),
  ...orderedBy(version, compareVersions),
};
