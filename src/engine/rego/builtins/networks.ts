import { isIpv4Mapped, parseAddress, type Address } from '../../functions/go/netip.js';
import { NumberTerm, ObjectTerm, SetTerm, type Term } from '../terms.js';
import { BadOperand, itemsOf, stringOf, type Builtin } from './builtin.js';

interface Network extends Address {
  hostBits: number;
}

/** A CIDR range, or an address as the range of only itself. As in Go, `::ffff:1.2.3.4` is `1.2.3.4`. */
function networkOf(text: string): Network | undefined {
  const [, start = '', prefix] = /^([^/%]+)(?:\/(\d+))?$/.exec(text) ?? [];
  const address = parseAddress(start);
  const hostBits = address ? address.bits - Number(prefix ?? address.bits) : -1;
  if (!address || hostBits < 0) return undefined;
  const isMapped = isIpv4Mapped(address) && hostBits <= 32;
  return isMapped ? { bits: 32, value: BigInt.asUintN(32, address.value), hostBits } : { ...address, hostBits };
}

function contains(range: string, part: string): boolean {
  const [outer, inner] = [networkOf(range), networkOf(part)];
  if (!outer || !inner || !range.includes('/')) throw new BadOperand();
  const shift = BigInt(outer.hostBits);
  return outer.bits === inner.bits && inner.hostBits <= shift && outer.value >> shift === inner.value >> shift;
}

/** Each network in an operand, with the key that the result names it by. One may be the first item of a list. */
function keyed(operand: Term | undefined): [key: Term, network: string][] {
  const entries =
    operand instanceof ObjectTerm
      ? operand.entries
      : (typeof operand === 'string' ? [operand] : itemsOf(operand)).map((item, index): [Term, Term] => [
          Array.isArray(operand) ? new NumberTerm(index) : item,
          item,
        ]);
  return entries.map(([key, item]) => [key, stringOf(Array.isArray(item) ? item[0] : item)]);
}

export const networkBuiltins = {
  'net.cidr_is_valid': ([text]) => typeof text === 'string' && text.includes('/') && networkOf(text) !== undefined,
  'net.cidr_contains_matches': ([ranges, parts]) =>
    new SetTerm(
      keyed(ranges).flatMap(([rangeKey, range]) =>
        keyed(parts).flatMap(([partKey, part]) => (contains(range, part) ? [[rangeKey, partKey]] : [])),
      ),
    ),
} satisfies Record<string, Builtin>;
