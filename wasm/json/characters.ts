export const QUOTE = 0x22;
export const PLUS = 0x2b;
export const COMMA = 0x2c;
export const MINUS = 0x2d;
export const DOT = 0x2e;
export const ZERO = 0x30;
export const COLON = 0x3a;
export const OPEN_BRACKET = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;

// ASCII, first character in the lowest byte.
export const TEXT_NULL = 0x6c6c756e;
export const TEXT_TRUE = 0x65757274;
export const TEXT_FALS = 0x736c6166;
export const LETTER_E = 0x65;

export function isDigit(byte: i32): bool {
  return <u32>(byte - ZERO) < 10;
}
