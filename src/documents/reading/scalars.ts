// What an unquoted scalar means to kubectl, whose YAML library follows neither YAML 1.1 nor 1.2 exactly.
import { jsonInteger } from '../json.js';

export type Scalar = null | boolean | number | bigint | string;

const WORDS = new Map<string, Scalar>(
  (
    [
      [true, 'y Y yes Yes YES on On ON true True TRUE'],
      [false, 'n N no No NO off Off OFF false False FALSE'],
      [null, ' ~ null Null NULL'],
      [Infinity, '.inf .Inf .INF +.inf +.Inf +.INF'],
      [-Infinity, '-.inf -.Inf -.INF'],
      [NaN, '.nan .NaN .NAN'],
    ] as const
  ).flatMap(([value, words]) => words.split(' ').map((word) => [word, value] as const)),
);

const INTEGER = /^([-+]?)(?:(0x[\da-f]+|0b[01]+|0o[0-7]+|0|[1-9]\d*)|0([0-7]+))$/i;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

/** The value of an unquoted scalar. It may be infinite or NaN, which JSON cannot hold. */
export function resolvePlain(text: string): Scalar {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!/^[-+.\d]/.test(text)) return text;
  const digits = text.replaceAll('_', '');
  if (text.startsWith('.')) return (FRACTION.test(text) ? floatOf(digits) : undefined) ?? text;
  const integer = integerOf(digits);
  if (integer !== undefined) return jsonInteger(integer);
  return (FLOAT.test(digits) ? floatOf(digits) : undefined) ?? text;
}

/** The text that a scalar becomes as a map's key, given how it was written. */
export function keyText(value: Exclude<Scalar, null>, written: string): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean') return String(value);
  const digits = written.replaceAll('_', '');
  const integer = integerOf(digits);
  if (integer !== undefined) return String(integer);
  return value === 0 && digits.startsWith('-') ? '-0' : formatFloat32(Math.fround(Number(value)));
}

function integerOf(digits: string): bigint | undefined {
  // Go's parser also takes a sign after the binary prefix.
  const match = INTEGER.exec(digits.replace(/^0b([-+])/, '$10b'));
  if (!match) return undefined;
  const [, sign, prefixed, octal] = match;
  const literal = prefixed ?? `0o${octal}`;
  if (literal.replace(/^(0[xbo])?0*/i, '').length > 64) return undefined;
  const value = sign === '-' ? -BigInt(literal) : BigInt(literal);
  const fits = BigInt.asIntN(64, value) === value || (sign === '' && BigInt.asUintN(64, value) === value);
  return fits ? value : undefined;
}

/** A float reaches the server as its shortest decimal text, so a large whole one is read there as that integer. */
function floatOf(digits: string): number | bigint | undefined {
  const value = Number(digits);
  if (!Number.isFinite(value)) return undefined;
  return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? jsonInteger(BigInt(String(value))) : value;
}

/** Go's shortest `%g` for a float32. */
function formatFloat32(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
  let decimals = 0;
  while (Math.fround(Number(value.toExponential(decimals))) !== value) decimals++;
  const shortest = value.toExponential(decimals);
  const exponent = Number(shortest.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? shortest.replace(/(?<=e[-+])(?=\d$)/, '0') : String(Number(shortest));
}
