// Just enough of Rego's syntax to see names and references. It needs no opa, and leaves all judging to opa.

export interface Token {
  /** A string's is its value. */
  text: string;
  type: 'name' | 'string' | 'other';
  offset: number;
  /** How many brackets of any kind are open before it. */
  depth: number;
  startsLine: boolean;
}

const TOKEN = /\s+|#.*|([A-Za-z_]\w*)|("(?:[^"\\\n]|\\.)*"|`[^`]*`)|\$["`]|:=|[=!<>]=|\d[\w.]*|[^]/y;
/** The text of a template string, up to its end or its next expression. */
const TEMPLATE_TEXT: Record<string, RegExp> = { '"': /(?:[^"\\{]|\\.)*/y, '`': /(?:[^`{\\]|\\\{?)*/y };

function valueOf(literal: string): string {
  try {
    return literal.startsWith('"') ? (JSON.parse(literal) as string) : literal.slice(1, -1);
  } catch {
    return literal;
  }
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  /** Each open bracket or, for an expression in a template string, that string's quote. */
  const open: string[] = [];
  let [offset, startsLine] = [0, true];

  function skipTemplateText(quote: string): void {
    const pattern = TEMPLATE_TEXT[quote] as RegExp;
    pattern.lastIndex = offset;
    offset += pattern.exec(text)?.[0].length ?? 0;
    if (text[offset++] === '{') open.push(quote);
  }

  while (offset < text.length) {
    TOKEN.lastIndex = offset;
    const [whole, name, literal] = TOKEN.exec(text) as RegExpExecArray;
    const start = offset;
    offset += whole.length;
    if (/^[\s#]/.test(whole)) {
      startsLine ||= whole.includes('\n');
      continue;
    }
    const type = name ? 'name' : literal ? 'string' : 'other';
    tokens.push({ text: literal ? valueOf(literal) : whole, type, offset: start, depth: open.length, startsLine });
    startsLine = false;
    if (/^[[({]$/.test(whole)) open.push(whole);
    const quote = /^[\])}]$/.test(whole) ? open.pop() : /^\$["`]$/.test(whole) ? whole[1] : undefined;
    if (quote === '"' || quote === '`') skipTemplateText(quote);
  }
  return tokens;
}

export const isMark = (token: Token | undefined, ...texts: string[]): boolean =>
  token !== undefined && token.type !== 'string' && texts.includes(token.text);
