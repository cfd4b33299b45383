// The conversions to and from text that the runtime leaves to the host.
import { isUtf8 } from 'node:buffer';
import { formatShortest, parseDouble, parseInt64, parseUint64 } from './go/strconv.js';
import { anyOf, bytes, double, fail, overload, string } from './overloads.js';
import { Uint, type HostLibrary } from './values.js';

export function cannotConvert(type: string): never {
  return fail(`type conversion error from 'string' to '${type}'`);
}

export function decodeUtf8(data: Uint8Array): string {
  return isUtf8(data) ? Buffer.from(data).toString() : fail('invalid UTF-8 in bytes, cannot convert to string');
}

function parseBool(text: string): boolean {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(text) ? false : cannotConvert('bool');
}

export const conversions: HostLibrary = {
  string: anyOf(overload([double], formatShortest), overload([bytes], decodeUtf8)),
  double: overload([string], (text) => parseDouble(text) ?? cannotConvert('double')),
  int: overload([string], (text) => parseInt64(text) ?? cannotConvert('int')),
  uint: overload([string], (text) => new Uint(parseUint64(text) ?? cannotConvert('uint'))),
  bool: overload([string], parseBool),
};
