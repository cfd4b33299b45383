// Regular expressions in RE2's syntax, matched in linear time.
import type { Matcher, RE2JS } from 're2js';
import { re2 } from '../../documents/re2.js';
import { automatonBytes, compilePattern, sizeOfPattern } from '../patterns.js';
import { anyOf, fail, int, overload, string } from './overloads.js';
import { Optional, type HostLibrary } from './values.js';

/** The most instructions × characters for one call. Kubernetes' cost limit comes to about the same. */
const MAX_STEPS = 40_000_000;
/** Each of `findAll`'s searches can read to the end of the text. Few do, so only time can tell when to give up. */
const MAX_FIND_ALL_MS = 1000;
const MAX_REPLACED_LENGTH = 2 ** 22;
/** Patterns may come from the objects under review, so the cache is bounded both in entries and in size. */
const MAX_CACHED_PATTERNS = 512;
const MAX_CACHED_SIZE = 200_000;

const cache = new Map<string, { regex: RE2JS; size: number }>();
let cachedSize = 0;

const tooLong = (): never => fail('the text is too long for this regular expression');

function compile(pattern: string): RE2JS {
  try {
    return compilePattern(pattern);
  } catch (error) {
    if (!(error instanceof re2().RE2JSSyntaxException)) throw error;
    return fail(`invalid regular expression: ${error.getDescription()}`);
  }
}

/** Caches the expression at its present size. */
function remember(pattern: string, regex: RE2JS): RE2JS {
  const size = sizeOfPattern(regex);
  cachedSize += size - (cache.get(pattern)?.size ?? 0);
  cache.set(pattern, { regex, size });
  for (const [oldest, evicted] of cache) {
    if (cache.size <= MAX_CACHED_PATTERNS && cachedSize <= MAX_CACHED_SIZE) break;
    cache.delete(oldest);
    cachedSize -= evicted.size;
  }
  return regex;
}

function regexFor(pattern: string, text: string): RE2JS {
  const regex = cache.get(pattern)?.regex ?? remember(pattern, compile(pattern));
  if (regex.programSize() * text.length > MAX_STEPS) tooLong();
  return regex;
}

function matches(text: string, pattern: string): boolean {
  const regex = regexFor(pattern, text);
  const before = automatonBytes(regex);
  const found = regex.test(text);
  if (automatonBytes(regex) !== before) remember(pattern, regex);
  return found;
}

/** What `read` makes of each match. A negative `limit` is none. */
function mapMatches(text: string, pattern: string, limit: bigint, read: (match: Matcher) => string): string[] {
  const regex = regexFor(pattern, text);
  const matcher = regex.matcher(text);
  // So few searches are cheap whatever they read, and their result never depends on the clock.
  const certainSearches = MAX_STEPS / 10 / (regex.programSize() * text.length);
  const cutOff = performance.now() + MAX_FIND_ALL_MS;
  const found: string[] = [];
  let previousEnd = -1;
  while ((limit < 0n || found.length < limit) && matcher.find()) {
    // Go leaves out an empty match that abuts the one before.
    if (matcher.end() !== previousEnd) found.push(read(matcher));
    previousEnd = matcher.end();
    if (found.length > certainSearches && performance.now() > cutOff) tooLong();
  }
  return found;
}

function findAll(text: string, pattern: string, limit: bigint): string[] {
  return mapMatches(text, pattern, limit, (match) => text.slice(match.start(), match.end()));
}

/** The matches, or with a group what that captures, unless it is empty. */
function extract(text: string, pattern: string, limit: bigint): string[] {
  const groups = regexFor(pattern, text).groupCount();
  if (groups > 1) fail('the regular expression has more than one capturing group');
  const found = mapMatches(text, pattern, limit, (match) => match.group(groups) ?? '');
  return groups === 0 ? found : found.filter(Boolean);
}

/** In `replacement`, a backslash is followed by the digit of a group or by another backslash. */
function replace(text: string, pattern: string, replacement: string, limit: bigint): string {
  let [end, length] = [0, 0];
  const counted = (piece: string): string => ((length += piece.length) > MAX_REPLACED_LENGTH ? tooLong() : piece);
  const pieces = mapMatches(text, pattern, limit, (match) => {
    const before = text.slice(end, match.start());
    end = match.end();
    const expand = (_: string, next: string): string => {
      if (next === '\\') return next;
      const isGroup = /\d/.test(next) && Number(next) <= match.groupCount();
      return isGroup ? counted(match.group(Number(next)) ?? '') : fail('invalid replacement string');
    };
    return before + counted(replacement).replace(/\\(.?)/gs, expand);
  });
  return pieces.join('') + text.slice(end);
}

export const regex: HostLibrary = {
  'regex.extract': overload([string, string], (text, pattern) => new Optional(extract(text, pattern, 1n)[0])),
  'regex.extractAll': overload([string, string], (text, pattern) => extract(text, pattern, -1n)),
  'regex.replace': anyOf(
    overload([string, string, string], (text, pattern, replacement) => replace(text, pattern, replacement, -1n)),
    overload([string, string, string, int], replace),
  ),
  matches: overload([string, string], matches),
  find: overload([string, string], (text, pattern) => findAll(text, pattern, 1n)[0] ?? ''),
  findAll: anyOf(
    overload([string, string], (text, pattern) => findAll(text, pattern, -1n)),
    overload([string, string, int], findAll),
  ),
};
