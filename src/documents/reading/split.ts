import type { Finding } from './source.js';

/** The part of a file that holds one document. */
export interface Section {
  start: number;
  end: number;
  syntax: 'json' | 'yaml';
  /** Why kubectl would not read this section. */
  error?: Finding;
  /** What kubectl drops after it. */
  warning?: Finding;
}

/**
 * Cuts a file as kubectl does, before any YAML is parsed: JSON objects for as long as they last, then at each line
 * that starts with `---`, even one inside a quoted string.
 */
export function splitSections(text: string): Section[] {
  const sections: Section[] = [];
  let start = 0;
  for (let json = jsonSection(text, 0); json; json = jsonSection(text, start)) {
    sections.push(json);
    start = json.end;
  }
  let error: Finding | undefined;
  for (;;) {
    const separator = nextSeparator(text, start);
    const end = separator ?? text.length;
    if (end > start || error) sections.push(yamlSection(text, start, end, error));
    if (separator === undefined) return sections;
    start = text.indexOf('\n', separator) + 1 || text.length;
    error = /^\s*(#|$)/.test(text.slice(separator + 3, start)) ? undefined : invalidSeparator(separator);
  }
}

function nextSeparator(text: string, from: number): number | undefined {
  if (text.startsWith('---', from)) return from;
  const found = text.indexOf('\n---', from);
  return found === -1 ? undefined : found + 1;
}

function invalidSeparator(offset: number): Finding {
  return {
    offset,
    message: 'invalid document separator: kubectl allows only a comment after `---`',
    help: 'start the document on the next line, and end lines with LF or CRLF',
  };
}

function yamlSection(text: string, start: number, end: number, error: Finding | undefined): Section {
  const section: Section = { start, end, syntax: 'yaml', error };
  const body = text.slice(start, end);
  const marker = /(?<![^\r\n])\.\.\.(?![^ \t\r\n])/.exec(body);
  if (!marker) return section;
  section.end = start + marker.index;
  const dropped = /^(?!\.\.\.\s)[ \t]*[^\s#]/m.exec(`${body.slice(marker.index + 3)}\n`);
  if (dropped) {
    section.warning = {
      offset: section.end + 3 + dropped.index,
      message: 'kubectl ignores what follows `...` up to the next `---`, so it is not read',
      help: 'start each document with `---`',
    };
  }
  return section;
}

function jsonSection(text: string, from: number): Section | undefined {
  const opening = /[ \t\r\n]*\{/y;
  opening.lastIndex = from;
  if (!opening.test(text)) return undefined;
  const start = opening.lastIndex - 1;
  const end = endOfJsonObject(text, start);
  return end !== undefined && isJson(text.slice(start, end)) ? { start, end, syntax: 'json' } : undefined;
}

function endOfJsonObject(text: string, start: number): number | undefined {
  let depth = 0;
  let quoted = false;
  for (let offset = start; offset < text.length; offset++) {
    const character = text[offset];
    if (character === '"') quoted = !quoted;
    else if (quoted) offset += character === '\\' ? 1 : 0;
    else if (character === '{') depth++;
    else if (character === '}' && --depth === 0) return offset + 1;
  }
  return undefined;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
