// Digests, and values as JSON, base64 and JSON Pointer text.
import { isObject, type Json } from '../../documents/json.js';
import { anything, bytes, fail, overload, string, type Parameter } from './overloads.js';
import { Optional, toJson, type HostFunction, type HostLibrary } from './values.js';

const content: Parameter<string | Uint8Array> = (value) => string(value) ?? bytes(value);
const crypto = () => process.getBuiltinModule('node:crypto');

export function sortedJson(json: Json): string {
  if (Array.isArray(json)) return `[${json.map(sortedJson).join(',')}]`;
  if (!isObject(json)) return typeof json === 'bigint' ? String(json) : JSON.stringify(json);
  const entries = Object.entries(json).sort(([left], [right]) => (left < right ? -1 : 1));
  return `{${entries.map(([key, item]) => `${JSON.stringify(key)}:${sortedJson(item)}`).join(',')}}`;
}

/** As in cel-go, padding is optional and line breaks are skipped. Node alone would skip any stray character. */
function decodeBase64(text: string): Uint8Array {
  const joined = text.replace(/[\r\n]/g, '');
  const whole = joined.endsWith('=') ? joined.length % 4 === 0 : joined.length % 4 !== 1;
  return whole && /^[A-Za-z\d+/]*={0,2}$/.test(joined) ? Buffer.from(joined, 'base64') : fail('illegal base64 data');
}

const digestBy = (algorithm: string): HostFunction =>
  overload([content], (data) => crypto().createHash(algorithm).update(data).digest('hex'));

export const encoding: HostLibrary = {
  toJson: overload([anything], (value) => sortedJson(toJson(value))),
  md5: digestBy('md5'),
  sha1: digestBy('sha1'),
  sha256: digestBy('sha256'),
  keyedDigest: overload(
    [content],
    (data, { digestKey }) =>
      new Optional(digestKey && crypto().createHmac('sha256', digestKey).update(data).digest('hex')),
  ),
  'base64.encode': overload([content], (data) => Buffer.from(data).toString('base64')),
  'base64.decode': overload([string], decodeBase64),
  'jsonpatch.escapeKey': overload([string], (key) => key.replaceAll('~', '~0').replaceAll('/', '~1')),
};
