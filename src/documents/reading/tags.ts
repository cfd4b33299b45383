import { resolvePlain, type Scalar } from './scalars.js';
import { Unreadable } from './source.js';

/** The short name of one of YAML's own tags: `int` for `!!int`. */
export function standardTag(written: string): string | undefined {
  const tag = written.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const match = /^!!(.*)$|^!<tag:yaml\.org,2002:(.*)>$/.exec(tag);
  return match?.[1] ?? match?.[2];
}

/** The value of a scalar that carries a tag. Under a tag that kubectl does not know, it is text. */
export function resolveTagged(tag: string | undefined, text: string, offset: number): Scalar {
  const mismatch = (): never => {
    throw new Unreadable(offset, `the value is not a valid !!${tag}`);
  };
  const value = resolvePlain(text);
  switch (tag) {
    case 'binary': {
      const encoded = text.replace(/[\r\n]/g, '');
      const valid = encoded.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(encoded);
      return valid ? Buffer.from(encoded, 'base64').toString('utf8') : mismatch();
    }
    case 'null':
      return value === null ? value : mismatch();
    case 'bool':
      return typeof value === 'boolean' ? value : mismatch();
    case 'int':
      return isNumber(value) && !/^(?![-+]?0x).*[.e]/i.test(text) ? value : mismatch();
    case 'float':
      return isNumber(value) ? resolvePlain(Number.isFinite(Number(value)) ? String(Number(value)) : text) : mismatch();
    default:
      return text;
  }
}

function isNumber(value: Scalar): value is number | bigint {
  return typeof value === 'number' || typeof value === 'bigint';
}
