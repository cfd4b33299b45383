import { endOfLine, isLineBreak, Unreadable } from './source.js';

/**
 * kubectl lets a quoted string, `[…]` or `{…}` continue at any indentation, and real manifests rely on it; YAML 1.2
 * does not. This turns the line breaks, tabs and comments in and around them into spaces, so that every offset stays
 * as it was. `base` is the offset of `text` in its file.
 */
export function joinFlowLines(text: string, base: number): string {
  const pieces: string[] = [];
  let copied = 0;
  const blank: Blank = (start, end, filler = ' ') => {
    pieces.push(text.slice(copied, start), filler.repeat(end - start));
    copied = end;
  };
  /** The column of the last key or dash. */
  let parent = -1;
  /** Lines indented past `parent` are the text of a plain or block scalar. */
  let inScalar = false;
  for (let line = 0, offset = 0; line < text.length; line = offset = endOfLine(text, offset) + 1) {
    offset = skip(/ */y, text, offset);
    if (isLineBreak(text[offset]) || (inScalar && offset - line > parent)) continue;
    inScalar = false;
    while ((offset = skip(/[ \t]*/y, text, offset)) < text.length && !/[#\r\n]/.test(text.charAt(offset))) {
      const column = offset - line;
      if (skip(/[-?:](?=\s|$)/y, text, offset) > offset) {
        [parent, offset] = [column, offset + 1];
        continue;
      }
      offset = skip(/([&!]\S*[ \t]*){0,2}/y, text, offset);
      const first = text.charAt(offset);
      if (/["'[{]/.test(first)) {
        offset = skipFlow(text, offset, blank, base);
        if (text[offset] === '#') blank(offset, endOfLine(text, offset));
      } else if (/[^#\r\n]/.test(first)) [offset, inScalar] = [endOfPlain(text, offset), true];
      const afterColon = skip(/[ \t]*:(?=\s|$)/y, text, offset);
      if (afterColon === offset) break;
      [parent, offset, inScalar] = [column, skip(/[ \t]*/y, text, afterColon), false];
      blank(afterColon, offset);
    }
  }
  return pieces.join('') + text.slice(copied);
}

type Blank = (start: number, end: number, filler?: string) => void;

function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

function endOfPlain(text: string, start: number): number {
  const end = /:(?=\s|$)|[ \t]#|[\r\n]|$/g;
  end.lastIndex = start;
  return end.exec(text)?.index ?? text.length;
}

function skipFlow(text: string, start: number, blank: Blank, base: number): number {
  let depth = 0;
  let inPlain = false;
  for (let offset = start; offset < text.length;) {
    const character = text.charAt(offset);
    let next = offset + 1;
    if (isLineBreak(character) || character === '\t') blank(offset, next);
    else if (character === '#' && (!inPlain || /\s/.test(text.charAt(offset - 1)))) {
      next = endOfLine(text, offset);
      // Blanking the comment would join the words on either side of it, which kubectl refuses to do.
      if (inPlain && skip(/\s*[^\s,\]}#]/y, text, next) > next) return offset;
      blank(offset, next);
    } else if (!inPlain && /["']/.test(character)) next = skipQuoted(text, offset, blank, base);
    else if (!inPlain && /[&!]/.test(character)) next = skip(/[^\s,[\]{}]*/y, text, offset);
    // The lone dash of `[apply, -f, -]` is text to kubectl alone.
    else if (!inPlain && /^-[,\]}]/.test(text.slice(offset, offset + 2))) blank(offset, next, '_');
    else if (/[[\]{},]/.test(character)) {
      depth += character === ',' ? 0 : /[[{]/.test(character) ? 1 : -1;
      inPlain = false;
    } else if (character === ':') inPlain &&= !/\s/.test(text.charAt(next));
    else inPlain ||= !/[ \t]/.test(character);
    if (depth === 0) return next;
    offset = next;
  }
  throw new Unreadable(base + start, `this \`${text[start]}\` is never closed`);
}

function skipQuoted(text: string, start: number, blank: Blank, base: number): number {
  const quote = text[start];
  for (let offset = start + 1; offset < text.length; offset++) {
    if (isLineBreak(text[offset])) blank(offset, offset + 1);
    else if (quote === '"' && text[offset] === '\\') offset += isLineBreak(text[offset + 1]) ? 0 : 1;
    else if (quote === "'" && text.startsWith("''", offset)) offset++;
    else if (text[offset] === quote) return offset + 1;
  }
  throw new Unreadable(base + start, 'this quote is never closed');
}
