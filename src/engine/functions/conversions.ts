// The conversions to and from text that the runtime leaves to the host.
import { isUtf8 } from 'node:buffer';
import { formatShortest, parseBool, parseDouble, parseInt64, parseUint64 } from '../../cel/go/strconv.js';
import { anyOf, bytes, double, fail, overload, string } from './overloads.js';
import { Uint, type HostLibrary } from './values.js';

export function cannotConvert(type: string): never {
  return fail(`type conversion error from 'string' to '${type}'`);
}

export function decodeUtf8(data: Uint8Array): string {
  return isUtf8(data) ? Buffer.from(data).toString() : fail('invalid UTF-8 in bytes, cannot convert to string');
}

export const conversions: HostLibrary = {
  string: anyOf(overload([double], formatShortest), overload([bytes], decodeUtf8)),
  double: overload([string], (text) => parseDouble(text) ?? cannotConvert('double')),
  int: overload([string], (text) => parseInt64(text) ?? cannotConvert('int')),
  uint: overload([string], (text) => new Uint(parseUint64(text) ?? cannotConvert('uint'))),
  bool: overload([string], (text) => parseBool(text) ?? cannotConvert('bool')),
};
