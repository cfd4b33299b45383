// Values as they cross between module and host. `Wire` in compiler/layout.ts describes the form.
import { Wire } from '../compiler/layout.js';
import { setKey, stringifyJson, type JsonObject } from '../documents/json.js';
import { Data, Opaque, Optional, TypeValue, Uint, type Value } from './functions/values.js';

export type Encoded = null | boolean | number | string | Encoded[] | { [key: string]: Encoded };

const bits = new DataView(new ArrayBuffer(8));

export function isEncodedError(encoded: Encoded | undefined): encoded is Encoded[] {
  return Array.isArray(encoded) && encoded[0] === Wire.Error;
}

/** It must not be an error. */
export function decode(encoded: Encoded): Value {
  if (typeof encoded === 'number') return BigInt(encoded);
  if (typeof encoded !== 'object' || encoded === null) return encoded;
  if (!Array.isArray(encoded)) return new Map(Object.entries(encoded).map(([key, value]) => [key, decode(value)]));

  const parts = encoded.slice(1).map(decode);
  const text = parts[0] as string;
  switch (encoded[0]) {
    case Wire.List:
      return parts;
    case Wire.Int:
      return BigInt.asIntN(64, BigInt(text));
    case Wire.Uint:
      return new Uint(BigInt(text));
    case Wire.Double:
      bits.setBigUint64(0, BigInt(text));
      return bits.getFloat64(0);
    case Wire.DoubleText:
      return Number(text);
    case Wire.Bytes:
      return Buffer.from(text, 'hex');
    case Wire.Map:
      return new Map(parts.flatMap((key, position) => (position % 2 ? [] : [[key, parts[position + 1] ?? null]])));
    case Wire.Optional:
      return new Optional(parts[0]);
    case Wire.Type:
      return new TypeValue(text);
    case Wire.Opaque:
      return new Opaque(text, parts[1] as string, parts[2]);
    default:
      throw new Error('the module gave a value that is not one');
  }
}

export function encode(value: Value): Encoded {
  if (typeof value === 'bigint') {
    return Number.isSafeInteger(Number(value)) ? Number(value) : [Wire.Int, String(BigInt.asUintN(64, value))];
  }
  if (typeof value === 'number') {
    bits.setFloat64(0, value);
    return [Wire.Double, String(bits.getBigUint64(0))];
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return [Wire.List, ...value.map(encode)];
  if (value instanceof Opaque) return [Wire.Opaque, value.type, value.identity, encode(value.state)];
  if (value instanceof Optional)
    return value.value === undefined ? [Wire.Optional] : [Wire.Optional, encode(value.value)];
  if (value instanceof Data) return [Wire.JsonText, stringifyJson(value.json)];
  if (value instanceof Uint) return [Wire.Uint, String(value.value)];
  if (value instanceof TypeValue) return [Wire.Type, value.name];
  if (value instanceof Uint8Array) return [Wire.Bytes, Buffer.from(value).toString('hex')];
  return [Wire.Map, ...[...value].flatMap(([key, entry]) => [encode(key), encode(entry)])];
}

export function encodeError(message: string): Encoded {
  return [Wire.Error, message];
}

/** Text that is the same for equal values, in whatever order their maps were written. */
export function fingerprint(encoded: Encoded): string {
  return JSON.stringify(encoded, (_key, value: Encoded) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const sorted: JsonObject = {};
    for (const key of Object.keys(value).sort()) setKey(sorted, key, value[key] ?? null);
    return sorted;
  });
}
