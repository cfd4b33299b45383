import type { Literal } from './ast.js';
import { SyntaxProblem, wording } from './problems.js';

/** Numbers stay text, because their range depends on the sign before them. */
export type Token = { text: string; offset: number } & (
  { kind: 'name' | 'symbol' | 'int' | 'uint' | 'double' | 'end' } | { kind: 'literal'; literal: Literal }
);

const TOKEN =
  /([\t\n\f\r ]+|\/\/[^\n]*)|([bB]?[rR]?(?:"""|'''|"|'))|(@?[A-Za-z_]\w*)|(\d*\.\d+(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)|((?:0x[\da-fA-F]+|\d+)[uU]?)|[=!<>]=|&&|\|\||[-<>[\]{}().,!?:+*/%]/y;
const ESCAPE = /\\(?:[abfnrtv"'\\?`]|[0-3][0-7]{2}|[xX][\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y;
const CONTROL_ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, f: 12, n: 10, r: 13, t: 9, v: 11 };

/** With `internal`, a name may start with `@`, which keeps it apart from every name that a user can write. */
export function tokenize(source: string, internal: boolean): Token[] {
  const tokens: Token[] = [];
  let offset = 0;
  while (offset < source.length) {
    TOKEN.lastIndex = offset;
    const match = TOKEN.exec(source);
    if (!match || (!internal && source[offset] === '@')) {
      throw new SyntaxProblem(
        offset,
        wording.unexpectedCharacter(String.fromCodePoint(source.codePointAt(offset) ?? 0)),
      );
    }
    const text = match[0];
    let token: Token | undefined;
    if (match[2]) token = quotedToken(source, offset, text);
    else if (match[3]) token = wordToken(text, offset);
    else if (match[4]) token = { kind: 'double', text, offset };
    else if (match[5]) token = { kind: /u$/i.test(text) ? 'uint' : 'int', text, offset };
    else if (!match[1]) token = { kind: 'symbol', text, offset };
    if (token) tokens.push(token);
    offset += (token?.text ?? text).length;
  }
  return tokens;
}

function wordToken(text: string, offset: number): Token {
  if (text === 'null') return { kind: 'literal', literal: { type: 'null' }, text, offset };
  if (text === 'true' || text === 'false') {
    return { kind: 'literal', literal: { type: 'bool', value: text === 'true' }, text, offset };
  }
  return { kind: text === 'in' ? 'symbol' : 'name', text, offset };
}

function quotedToken(source: string, offset: number, opening: string): Token {
  const quote = opening.replace(/^\w+/, '');
  const isBytes = /^b/i.test(opening);
  const isRaw = /r/i.test(opening);
  // Runs of plain text, and between them the value of each escape.
  const parts: (string | number)[] = [];
  let runStart = offset + opening.length;
  let position = runStart;
  const endRun = (): number => parts.push(source.slice(runStart, position).replace(/\r\n?/g, '\n'));
  while (!source.startsWith(quote, position)) {
    const character = source[position];
    if (character === undefined || (quote.length === 1 && (character === '\n' || character === '\r'))) {
      throw new SyntaxProblem(offset, wording.unterminatedString());
    }
    if (character !== '\\' || isRaw) {
      position++;
      continue;
    }
    endRun();
    const { value, length } = readEscape(source, position, isBytes);
    parts.push(value);
    runStart = position += length;
  }
  endRun();
  const text = source.slice(offset, position + quote.length);
  return { kind: 'literal', literal: isBytes ? bytesLiteral(parts) : stringLiteral(parts), text, offset };
}

function readEscape(source: string, position: number, isBytes: boolean): { value: number; length: number } {
  ESCAPE.lastIndex = position;
  const escape = ESCAPE.exec(source)?.[0];
  if (!escape) throw new SyntaxProblem(position, wording.badEscape(source.slice(position, position + 2)));
  const letter = escape.charAt(1);
  const { length } = escape;
  if (length === 2) return { value: CONTROL_ESCAPES[letter] ?? letter.charCodeAt(0), length };
  const value = /\d/.test(letter) ? parseInt(escape.slice(1), 8) : parseInt(escape.slice(2), 16);
  const isCodePoint = value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
  if (isBytes ? /u/i.test(letter) : !isCodePoint) throw new SyntaxProblem(position, wording.badEscape(escape));
  return { value, length };
}

function stringLiteral(parts: readonly (string | number)[]): Literal {
  const value = parts.map((part) => (typeof part === 'string' ? part : String.fromCodePoint(part))).join('');
  return { type: 'string', value };
}

function bytesLiteral(parts: readonly (string | number)[]): Literal {
  const chunks = parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : Buffer.of(part)));
  return { type: 'bytes', value: new Uint8Array(Buffer.concat(chunks)) };
}

/** The value of a number token, with the sign that came before it. */
export function numberLiteral({ kind, text, offset }: Token, negative: boolean): Literal {
  if (kind === 'double') {
    const value = negative ? -Number(text) : Number(text);
    if (Number.isFinite(value)) return { type: 'double', value };
  } else if (kind === 'uint') {
    const value = BigInt(text.slice(0, -1));
    if (BigInt.asUintN(64, value) === value) return { type: 'uint', value };
  } else {
    const value = negative ? -BigInt(text) : BigInt(text);
    if (BigInt.asIntN(64, value) === value) return { type: 'int', value };
  }
  throw new SyntaxProblem(offset, wording.numberOutOfRange(`${negative ? '-' : ''}${text}`, kind));
}
