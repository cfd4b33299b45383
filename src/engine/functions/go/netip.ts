// IP addresses as Go's net/netip reads and writes them. Node's own parsers differ on zones and leading zeros.

export interface Address {
  bits: 32 | 128;
  value: bigint;
}

const LONGEST_ADDRESS = 'ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255'.length;

function parseIpv4(text: string): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => /^(0|[1-9]\d*)$/.test(octet) && Number(octet) < 256)) {
    return undefined;
  }
  return octets.reduce((value, octet) => (value << 8n) | BigInt(octet), 0n);
}

function parseIpv6(text: string): bigint | undefined {
  const lastGroup = text.lastIndexOf(':') + 1;
  const embedded = parseIpv4(text.slice(lastGroup));
  const halves = (embedded === undefined ? text : `${text.slice(0, lastGroup)}0:0`).split('::');
  const [head = [], tail = []] = halves.map((half) => (half === '' ? [] : half.split(':')));
  const omitted = 8 - head.length - tail.length;
  if (halves.length === 1 ? omitted !== 0 : halves.length > 2 || omitted < 1) return undefined;
  const groups = [...head, ...Array<string>(omitted).fill('0'), ...tail];
  if (!groups.every((group) => /^[\da-f]{1,4}$/i.test(group))) return undefined;
  return groups.reduce((value, group) => (value << 16n) | BigInt(`0x${group}`), 0n) | (embedded ?? 0n);
}

/** Undefined also for an address with a zone. */
export function parseAddress(text: string): Address | undefined {
  if (text.length > LONGEST_ADDRESS) return undefined;
  const bits = text.includes(':') ? 128 : 32;
  const value = bits === 32 ? parseIpv4(text) : parseIpv6(text);
  return value === undefined ? undefined : { bits, value };
}

export const isIpv4Mapped = ({ bits, value }: Address): boolean => bits === 128 && value >> 32n === 0xffffn;

/** The canonical form of RFC 5952: lower case, and `::` for the first longest run of zeros. */
export function formatAddress({ bits, value }: Address): string {
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join('.');
  const groups = Array.from({ length: 8 }, (_, index) => ((value >> BigInt(112 - 16 * index)) & 0xffffn).toString(16));
  const full = `:${groups.join(':')}:`;
  const [longest] = (full.match(/(:0){2,}:/g) ?? []).sort((left, right) => right.length - left.length);
  return (longest ? full.replace(longest, '::') : full).replace(/^:(?!:)|(?<!:):$/g, '');
}
