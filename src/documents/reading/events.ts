import {
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type Event,
  type ScalarEvent,
} from 'js-yaml';
import { joinFlowLines } from './flow-lines.js';
import { MAX_DEPTH } from '../limits.js';
import { endOfLine, startOfLine, Unreadable } from './source.js';
import type { Section } from './split.js';

export const TOO_DEEP = `maps and lists nest more than ${MAX_DEPTH} deep`;

/** The parser's events for a section, whose text is `body`. */
export function eventsOf(body: string, { start, syntax }: Section): Event[] {
  // kubectl ends a comment or a value at these and YAML 1.2 does not, so they could hide a field from a policy.
  const hidden = syntax === 'yaml' ? body.search(/[\u0085\u2028\u2029]/) : -1;
  if (hidden !== -1) {
    const escape = `\\u${body.charCodeAt(hidden).toString(16).padStart(4, '0')}`;
    const help = `remove it, or write ${escape} inside double quotes`;
    throw new Unreadable(start + hidden, 'an invisible character here is a line break to kubectl alone', help);
  }
  try {
    return parseLeniently(body, start);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    throw explain(error, body, start);
  }
}

/** A scalar's text, with its quotes, escapes and folding undone. */
export function textOf(body: string, event: ScalarEvent): string {
  if (event.fast) return body.slice(event.valueStart, event.valueEnd);
  if (event.style !== SCALAR_STYLE.DOUBLE_QUOTED) return getScalarValue(body, event);
  // The parser drops blank lines after an escaped line break, where each stands for a line feed.
  const written = body
    .slice(event.valueStart, event.valueEnd)
    .replace(/\\(?:([\r\n][ \t\r\n]*)|.)/g, (escape, blank?: string) => {
      const blankLines = (blank?.match(/\r\n?|\n/g)?.length ?? 1) - 1;
      return blankLines > 0 ? '\\n'.repeat(blankLines) : escape;
    });
  return getScalarValue(written, { ...event, valueStart: 0, valueEnd: written.length });
}

function parseLeniently(body: string, start: number): Event[] {
  const options = { maxDepth: MAX_DEPTH + 2 };
  try {
    return parseEvents(body, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const atComment = body[error.mark?.position ?? 0] === '#';
    if (!atComment && !/^(deficient indentation|unexpected end|missed comma)/.test(error.reason)) throw error;
    const events = parseEvents(joinFlowLines(body, start), options);
    // Values come from the original text, where these may span lines.
    for (const event of events) if (event.type === EVENT_ID.SCALAR) event.fast = false;
    return events;
  }
}

function explain({ reason, mark }: YAMLException, body: string, start: number): Unreadable {
  const offset = Math.min(mark?.position ?? 0, body.trimEnd().length);
  if (reason.startsWith('nesting exceeded')) return new Unreadable(start + offset, TOO_DEEP);
  if (reason.startsWith('directives end mark')) {
    const directive = Math.max(0, body.search(/^%/m));
    return new Unreadable(start + directive, 'kubectl does not read YAML directives', 'remove this line');
  }
  // These two reasons end with the user's text.
  const cause = reason.replace(/^(tag name cannot contain such characters|undeclared tag handle).*/s, '$1');
  const line = body.slice(startOfLine(body, offset), endOfLine(body, offset));
  const syntax = /^\s*(\{\s*"|(\{\s*)?\/[/*])/.test(body) ? 'JSON' : 'YAML';
  return new Unreadable(
    start + offset,
    `invalid ${syntax}: ${cause}`,
    adviceForPasted(body, syntax) ?? adviceFor(line),
  );
}

export const RENDER_FIRST = 'quote a value that starts with `{{`; render a template first, as with `helm template`';

/** The parser may stumble over these some lines later. */
function adviceForPasted(body: string, syntax: string): string | undefined {
  if (/^```/m.test(body)) return 'remove the ``` lines of the Markdown code block';
  if (body.includes(':\u00a0')) return 'a no-break space follows a `:` in this document; use an ordinary space';
  return syntax === 'JSON' && /^[ \t]*\/[/*]/m.test(body)
    ? 'remove the comments, which JSON does not allow'
    : undefined;
}

function adviceFor(line: string): string | undefined {
  if (/(^|: |- ) ?\{\{/.test(line.trimStart())) return RENDER_FIRST;
  if (/^ *\t/.test(line)) return 'indent with spaces, not tabs';
  if (/^ *\u00a0/.test(line)) return 'indent with ordinary spaces, not no-break spaces';
  if (/[:-] [!*&@`%]/.test(line)) return 'quote a value that starts with one of ! * & @ ` %';
  if (line.split(': ', 3).length > 2) return 'quote a value that holds `: `, or write it as a `>-` block';
  return undefined;
}
