// IP addresses and CIDR ranges.
import { formatAddress, isIpv4Mapped, parseAddress, type Address } from './go/netip.js';
import { anyOf, fail, opaque, overload, string, type Parameter } from './overloads.js';
import { Opaque, type HostFunction, type HostLibrary } from './values.js';

const IP = 'net.IP';
const CIDR = 'net.CIDR';

interface Range extends Address {
  prefix: number;
}

/** Kubernetes refuses `::ffff:1.2.3.4`, which programs disagree about. */
function parseIp(text: string): Address | undefined {
  const address = parseAddress(text);
  return address && !isIpv4Mapped(address) ? address : undefined;
}

function parseCidr(text: string): Range | undefined {
  const [, start = '', length] = /^([^/]*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = parseIp(start);
  return address && Number(length) <= address.bits ? { ...address, prefix: Number(length) } : undefined;
}

const toIp = (text: string): Address =>
  parseIp(text) ?? fail('not an IP address (leading zeros, zones and IPv4-mapped IPv6 addresses are not allowed)');
const toCidr = (text: string): Range => parseCidr(text) ?? fail('not a CIDR range, such as 10.0.0.0/8');

const ipValue = (address: Address): Opaque => new Opaque(IP, formatAddress(address));
const cidrValue = (range: Range): Opaque => new Opaque(CIDR, `${formatAddress(range)}/${range.prefix}`);
const ip = opaque(IP, ({ identity }) => toIp(identity));
const cidr = opaque(CIDR, ({ identity }) => toCidr(identity));
const ipOrText: Parameter<Address> = (value) => (typeof value === 'string' ? toIp(value) : ip(value));
const cidrOrText: Parameter<Range> = (value) => (typeof value === 'string' ? toCidr(value) : cidr(value));

function mask({ bits, value }: Address, prefix: number): bigint {
  const hostBits = BigInt(bits - prefix);
  return (value >> hostBits) << hostBits;
}

function contains(range: Range, address: Address): boolean {
  return range.bits === address.bits && mask(range, range.prefix) === mask(address, range.prefix);
}

const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL_UNICAST = ['169.254.0.0/16', 'fe80::/10'];
const MULTICAST_AND_BROADCAST = ['224.0.0.0/4', 'ff00::/8', '255.255.255.255/32'];

const liesIn = (address: Address, ranges: string[]): boolean =>
  ranges.some((range) => contains(toCidr(range), address));
const within = (ranges: string[]): HostFunction => overload([ip], (address) => liesIn(address, ranges));

export const network: HostLibrary = {
  ip: anyOf(
    overload([string], (text) => ipValue(toIp(text))),
    overload([cidr], ipValue),
  ),
  isIP: overload([string], (text) => parseIp(text) !== undefined),
  'ip.isCanonical': overload([string], (text) => formatAddress(toIp(text)) === text),
  family: overload([ip], ({ bits }) => (bits === 32 ? 4n : 6n)),
  isUnspecified: within(UNSPECIFIED),
  isLoopback: within(LOOPBACK),
  isLinkLocalUnicast: within(LINK_LOCAL_UNICAST),
  isLinkLocalMulticast: overload([ip], ({ bits, value }) =>
    bits === 32 ? value >> 8n === 0xe00000n : ((value >> 112n) & 0xff0fn) === 0xff02n,
  ),
  isGlobalUnicast: overload(
    [ip],
    (address) => !liesIn(address, [...UNSPECIFIED, ...LOOPBACK, ...LINK_LOCAL_UNICAST, ...MULTICAST_AND_BROADCAST]),
  ),
  cidr: overload([string], (text) => cidrValue(toCidr(text))),
  isCIDR: overload([string], (text) => parseCidr(text) !== undefined),
  containsIP: overload([cidr, ipOrText], contains),
  containsCIDR: overload([cidr, cidrOrText], (outer, inner) => outer.prefix <= inner.prefix && contains(outer, inner)),
  prefixLength: overload([cidr], ({ prefix }) => BigInt(prefix)),
  masked: overload([cidr], (range) => cidrValue({ ...range, value: mask(range, range.prefix) })),
  string: anyOf(
    overload([ip], formatAddress),
    overload([cidr], (range) => cidrValue(range).identity),
  ),
};
