// Numbers and quoted text as Go reads and writes them, which is what a policy sees in a cluster.

export const isInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

export function parseBool(text: string): boolean | undefined {
  return /^(1|t|T|true|True|TRUE)$/.test(text) || (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined);
}

export function parseUint64(text: string): bigint | undefined {
  const digits = /^\d+$/.test(text) ? text.replace(/^0+(?=\d)/, '') : undefined;
  if (digits === undefined || digits.length > 20) return undefined;
  const value = BigInt(digits);
  return value < 2n ** 64n ? value : undefined;
}

export function parseInt64(text: string): bigint | undefined {
  const magnitude = parseUint64(text.replace(/^[+-]/, ''));
  if (magnitude === undefined) return undefined;
  const value = text.startsWith('-') ? -magnitude : magnitude;
  return isInt64(value) ? value : undefined;
}

/** Undefined for what is not a number, and for one too large for a double. */
export function parseDouble(text: string): number | undefined {
  const sign = text.startsWith('-') ? -1 : 1;
  const unsigned = text.replace(/^[+-]/, '').toLowerCase();
  if (/^[+-]?inf(inity)?$/i.test(text)) return sign * Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const hexadecimal = unsigned.startsWith('0x');
  const strayUnderscore = hexadecimal ? /[^\da-fx]_|_(?![\da-f])/ : /(?<!\d)_|_(?!\d)/;
  if (strayUnderscore.test(unsigned)) return undefined;
  const plain = unsigned.replaceAll('_', '');
  const decimal = /^(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/;
  const magnitude = hexadecimal ? parseHexadecimal(plain) : decimal.test(plain) ? Number(plain) : NaN;
  return Number.isFinite(magnitude) ? sign * magnitude : undefined;
}

function parseHexadecimal(text: string): number {
  const [, whole = '', fraction = '', power] = /^0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/.exec(text) ?? [];
  if (power === undefined || whole + fraction === '') return NaN;
  const digits = (whole + fraction).replace(/^0+/, '');
  if (digits === '') return 0;
  // Digits past the sixteenth only break ties.
  const kept = digits.slice(0, 16) + (/[^0]/.test(digits.slice(16)) ? '1' : '');
  const exponent = Number(power) + 4 * (digits.length - kept.length - fraction.length);
  const half = Math.trunc(exponent / 2);
  return Number(BigInt(`0x${kept}`)) * 2 ** half * 2 ** (exponent - half);
}

const signOf = (value: number): string => (value < 0 || Object.is(value, -0) ? '-' : '');
const nonFinite = (value: number): string => (Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf');

/** `%g`: the shortest digits that read back the same, with an exponent from a million up and below 0.0001. */
export function formatShortest(value: number): string {
  if (!Number.isFinite(value)) return nonFinite(value);
  const magnitude = Math.abs(value);
  const plain = magnitude === 0 || (magnitude >= 1e-4 && magnitude < 1e6);
  return signOf(value) + (plain ? String(magnitude) : magnitude.toExponential().replace(/(?<=[+-])\d$/, '0$&'));
}

/** The magnitude of a finite `value` × 10^`power`, exactly, with ties to even. `toFixed` rounds them up. */
export function scaleAndRound(value: number, power: number): bigint {
  let numerator = Math.abs(value);
  let doublings = 0n;
  for (; !Number.isInteger(numerator); doublings += 64n) numerator *= 2 ** 64;
  const dividend = BigInt(numerator) * 10n ** BigInt(Math.max(power, 0));
  const divisor = (1n << doublings) * 10n ** BigInt(Math.max(-power, 0));
  const quotient = dividend / divisor;
  const excess = 2n * (dividend % divisor) - divisor;
  return excess > 0n || (excess === 0n && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** `%.Nf`. */
export function formatFixed(value: number, precision: number): string {
  if (!Number.isFinite(value)) return nonFinite(value);
  const digits = String(scaleAndRound(value, precision)).padStart(precision + 1, '0');
  return signOf(value) + (precision === 0 ? digits : `${digits.slice(0, -precision)}.${digits.slice(-precision)}`);
}

/** `\a` to `\r` are the codes 7 to 13. */
export function shortEscape(character: string): string | undefined {
  const letter = character === '"' || character === '\\' ? character : 'abtnvfr'[character.charCodeAt(0) - 7];
  return letter && `\\${letter}`;
}

/** `%q`. */
export function quote(text: string): string {
  const escaped = text.replace(/["\\]|[^ \P{C}]|[^ \P{Z}]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return shortEscape(character) ?? `\\${letter}${code.toString(16).padStart(width, '0')}`;
  });
  return `"${escaped}"`;
}

/** By Unicode, as in Go. `trim` has a list of its own. */
export function isBlank(text: string): boolean {
  return !/\P{White_Space}/u.test(text);
}
