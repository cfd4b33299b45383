import type { Matcher, RE2JS } from 're2js';
import { re2 } from '../../../documents/re2.js';
import { compilePattern } from '../../patterns.js';
import { checkCount, lengthMeter } from '../limits.js';
import type { Term } from '../terms.js';
import { BadOperand, integerOf, stringOf, type Builtin } from './builtin.js';

/** A pattern may come from the request, so only small ones outlive it. */
const [CACHED_PATTERNS, LARGEST_CACHED] = [100, 2000];
/** Refusals of what Go may take, such as `\p{ASCII}`. These fail the rule. */
const OWN_REFUSAL =
  /^error parsing regexp: (duplicate capture group name|expression too large|invalid character class range: `\\[pP])/;
const compiled = new Map<string, RE2JS>();

function compile(term: Term | undefined): RE2JS {
  const source = stringOf(term);
  let pattern = compiled.get(source);
  if (!pattern) {
    try {
      pattern = compilePattern(source);
    } catch (error) {
      const isInvalid = error instanceof re2().RE2JSSyntaxException && !OWN_REFUSAL.test(error.message);
      throw isInvalid ? new BadOperand() : error;
    }
    if (Math.max(source.length, pattern.programSize()) > LARGEST_CACHED) return pattern;
    if (compiled.size >= CACHED_PATTERNS) compiled.clear();
    compiled.set(source, pattern);
  }
  return pattern;
}

/** Each match as Go finds them: an empty one straight after another does not count. */
function* matchesOf(pattern: RE2JS, text: string): Generator<Matcher> {
  const matcher = pattern.matcher(text);
  let lastEnd = -1;
  for (let from = 0; from <= text.length && matcher.find(from);) {
    const end = matcher.end();
    if (end !== lastEnd) yield matcher;
    lastEnd = end;
    from = end > matcher.start() ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

/** Fills in `$1`, `$name` and `${name}`. A group that does not exist is empty. */
function expand(template: string, match: Matcher, metered: (piece: string) => string): string {
  return metered(template).replace(
    /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu,
    (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      if (name === undefined) return '$';
      if (/^(0|[1-9]\d*)$/.test(name))
        return metered((Number(name) <= match.groupCount() && match.group(Number(name))) || '');
      return metered((Object.hasOwn(match.pattern().namedGroups(), name) && match.group(name)) || '');
    },
  );
}

/** What stands between a template's outermost delimiters is a pattern, and the rest is literal. */
function patternOf(template: string, start: string, end: string): string {
  if (Buffer.byteLength(start) !== 1 || Buffer.byteLength(end) !== 1) throw new BadOperand();
  let [pattern, depth] = ['', 0];
  for (const character of template) {
    if (character === start) pattern += depth++ === 0 ? '(' : character;
    else if (character === end) pattern += --depth === 0 ? ')' : character;
    else pattern += depth === 0 ? re2().RE2JS.quote(character) : character;
    if (depth < 0) break;
  }
  if (depth !== 0) throw new BadOperand();
  return `^${pattern}$`;
}

export const regexBuiltins = {
  'regex.find_n': ([pattern, value, number]) => {
    const most = integerOf(number);
    const found: string[] = [];
    for (const match of matchesOf(compile(pattern), stringOf(value))) {
      if (most >= 0 && found.length >= most) break;
      checkCount(found.push(match.group() ?? ''));
    }
    return found;
  },
  'regex.replace': ([value, pattern, replacement]) => {
    const [text, template] = [stringOf(value), stringOf(replacement)];
    const metered = lengthMeter();
    let [result, rest] = ['', 0];
    for (const match of matchesOf(compile(pattern), text)) {
      result += text.slice(rest, match.start()) + expand(template, match, metered);
      rest = match.end();
    }
    return result + text.slice(rest);
  },
  'regex.template_match': ([template, value, start, end]) =>
    compile(patternOf(stringOf(template), stringOf(start), stringOf(end)))
      .matcher(stringOf(value))
      .find(),
  'regex.split': ([pattern, value]) => {
    const [separator, text] = [compile(pattern), stringOf(value)];
    if (text === '' && pattern !== '') return [''];
    const pieces: string[] = [];
    let [rest, lastStart] = [0, 0];
    for (const match of matchesOf(separator, text)) {
      if (match.end() > 0) checkCount(pieces.push(text.slice(rest, match.start())));
      [rest, lastStart] = [match.end(), match.start()];
    }
    return lastStart === text.length ? pieces : [...pieces, text.slice(rest)];
  },
} satisfies Record<string, Builtin>;
