// How Go's fmt package prints one integer, float or string under one verb.

export interface Directive {
  verb: string;
  /** Any of `#0+- `. */
  flags: string;
  width?: number;
  precision?: number;
}

export type Operand = bigint | number | string;

const ESCAPES: Record<string, string> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]|["'\\]/gu;
const NOT_PLAIN_ASCII = /[^ -~]|["'\\]/gu;

/** As `strconv.Quote`. */
export function goQuote(text: string, mark = '"', asciiOnly = false): string {
  const escape = (character: string): string => {
    if (character === mark || character === '\\') return `\\${character}`;
    if (character === '"' || character === "'") return character;
    if (character in ESCAPES) return `\\${ESCAPES[character]}`;
    const code = character.codePointAt(0) as number;
    const [letter, digits] = code < 0x80 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
    return `\\${letter}${code.toString(16).padStart(digits, '0')}`;
  };
  return mark + text.replace(asciiOnly ? NOT_PLAIN_ASCII : UNPRINTABLE, escape) + mark;
}

function pad(text: string, { flags, width }: Directive, filler = flags.includes('0') ? '0' : ' '): string {
  const missing = width === undefined ? 0 : Math.max(0, width - [...text].length);
  return flags.includes('-') ? text + ' '.repeat(missing) : filler.repeat(missing) + text;
}

function signOf(negative: boolean, { flags }: Directive): string {
  if (negative) return '-';
  if (flags.includes('+')) return '+';
  return flags.includes(' ') ? ' ' : '';
}

/** How many digits fill the width, when the flags ask for zeros. */
const zeroFill = ({ flags, width = 0 }: Directive, sign: string): number =>
  flags.includes('0') && !flags.includes('-') ? width - sign.length : 0;

const BASES: Record<string, [radix: number, prefix: string]> = {
  v: [10, ''],
  d: [10, ''],
  b: [2, '0b'],
  o: [8, '0'],
  O: [8, '0o'],
  x: [16, '0x'],
  X: [16, '0X'],
};

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  if (verb === 'c' || verb === 'q') {
    const valid = value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
    const character = valid ? String.fromCodePoint(Number(value)) : '\ufffd';
    return pad(verb === 'c' ? character : goQuote(character, "'", flags.includes('+')), directive);
  }
  if (verb === 'U') {
    const digits = BigInt.asUintN(64, value).toString(16).toUpperCase();
    return pad(`U+${digits.padStart(Math.max(4, precision ?? 0), '0')}`, directive, ' ');
  }
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return pad('', directive, ' ');
  const sign = signOf(value < 0, directive);
  const digits = (value < 0 ? -value : value).toString(base[0]).padStart(precision ?? zeroFill(directive, sign), '0');
  const prefixed = verb === 'O' || (flags.includes('#') && !(verb === 'o' && digits.startsWith('0')));
  return pad(sign + (prefixed ? base[1] : '') + (verb === 'X' ? digits.toUpperCase() : digits), directive, ' ');
}

/** `magnitude` times ten to the `power`, with a tie rounded to even, where JavaScript's own would round it up. */
function scaled(magnitude: number, power: number): bigint {
  let denominator = power < 0 ? 10n ** BigInt(-power) : 1n;
  for (; !Number.isInteger(magnitude); magnitude *= 2) denominator *= 2n;
  const numerator = BigInt(magnitude) * 10n ** BigInt(Math.max(0, power));
  const [quotient, twiceRest] = [numerator / denominator, (numerator % denominator) * 2n];
  return twiceRest > denominator || (twiceRest === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The first `count` significant digits, or the fewest that identify the number, and the power of ten of the first. */
function significant(magnitude: number, count?: number): { digits: string; exponent: number } {
  const [mantissa = '', power] = magnitude.toExponential(count === undefined ? undefined : 100).split('e');
  const exponent = Number(power);
  if (count === undefined) return { digits: mantissa.replace('.', ''), exponent };
  const digits = String(scaled(magnitude, count - 1 - exponent)).padStart(count, '0');
  return { digits: digits.slice(0, count), exponent: exponent + digits.length - count };
}

/** Puts the decimal point after the digit that counts ones. */
function withPoint(digits: string, exponent: number): string {
  if (exponent < 0) return `0.${'0'.repeat(-exponent - 1)}${digits}`;
  const fraction = digits.slice(exponent + 1);
  return digits.slice(0, exponent + 1).padEnd(exponent + 1, '0') + (fraction && `.${fraction}`);
}

const scientific = (digits: string, exponent: number): string =>
  `${withPoint(digits, 0)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;

function floatDigits(magnitude: number, { verb, precision }: Directive): string | undefined {
  if (verb === 'f' || verb === 'F') {
    const places = precision ?? 6;
    const digits = String(scaled(magnitude, places)).padStart(places + 1, '0');
    return withPoint(digits, digits.length - places - 1);
  }
  if (verb === 'e' || verb === 'E') {
    const { digits, exponent } = significant(magnitude, (precision ?? 6) + 1);
    return scientific(digits, exponent);
  }
  if (!'vgG'.includes(verb)) return undefined;
  const count = precision === 0 ? 1 : precision;
  const { digits, exponent } = significant(magnitude, count);
  const trimmed = digits.replace(/(?<=.)0+$/, '');
  const limit = count ?? 6;
  return exponent < -4 || exponent >= limit ? scientific(trimmed, exponent) : withPoint(trimmed, exponent);
}

function formatFloat(value: number, directive: Directive): string | undefined {
  const digits = floatDigits(Math.abs(value), directive);
  if (digits === undefined) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  const cased = 'EG'.includes(directive.verb) ? digits.toUpperCase() : digits;
  return pad(sign + cased.padStart(zeroFill(directive, sign), '0'), directive, ' ');
}

function formatString(value: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  const sharp = flags.includes('#');
  if (verb === 'x' || verb === 'X') {
    const digits = Buffer.from(value).subarray(0, precision).toString('hex');
    const prefix = sharp && digits ? '0x' : '';
    const text = prefix + (flags.includes(' ') ? digits.replace(/..(?!$)/g, `$& ${prefix}`) : digits);
    return pad(verb === 'X' ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? value : [...value].slice(0, precision).join('');
  if (verb === 's' || verb === 'v') return pad(sharp && verb === 'v' ? goQuote(text) : text, directive);
  if (verb !== 'q') return undefined;
  const raw = sharp && !/[^\t -~\x80-\uffff]|[`\ufeff]/.test(text);
  return pad(raw ? `\`${text}\`` : goQuote(text, '"', flags.includes('+')), directive);
}

export function goTypeOf(operand: Operand): string {
  if (typeof operand === 'bigint') return BigInt.asIntN(64, operand) === operand ? 'int' : '*big.Int';
  return typeof operand === 'number' ? 'float64' : 'string';
}

/** A verb that does not suit the operand gives Go's complaint, as `%!d(string=text)`. */
export function formatOperand(operand: Operand, directive: Directive): string {
  const type = goTypeOf(operand);
  if (directive.verb === 'T') return formatOperand(type, { ...directive, verb: 's' });
  if (type === '*big.Int' && directive.verb === 's') return formatOperand(operand, { ...directive, verb: 'd' });
  let text: string | undefined;
  if (typeof operand === 'bigint') text = formatInteger(operand, directive);
  else text = typeof operand === 'number' ? formatFloat(operand, directive) : formatString(operand, directive);
  if (text !== undefined) return text;
  const plain = formatOperand(operand, { ...directive, verb: 'v', flags: directive.flags.replaceAll('#', '') });
  return `%!${directive.verb}(${type.replace('*', '')}=${plain})`;
}
