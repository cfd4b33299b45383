// Arguments that are known before evaluation, and can be found wrong then.
import { re2 } from '../documents/re2.js';
import type { Call } from './ast.js';
import { parseBool, parseDouble, parseInt64, parseUint64 } from './go/strconv.js';
import { parseDuration, parseTimestamp } from './go/time.js';
import { wording, type Wording } from './problems.js';
import { formatType, type CelType } from './types.js';

/** Patterns so plain that they are surely valid, which spares most policies the loading of re2js. */
const PLAIN_PATTERN = /^\^?(?:(?:[\w :/@=,.-]|\\[.dsw/-]|\[\^?(?:a-[fz]|A-[FZ]|0-9|[_.:/])+-?\])[*+?]?|\|)*\$?$/;

export function regularExpressionProblem(pattern: string): Wording | undefined {
  if (pattern.length < 200 && PLAIN_PATTERN.test(pattern)) return undefined;
  const { RE2JS } = re2();
  try {
    RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    return wording.badRegularExpression(pattern, (error as Error).message.replace(/^error parsing regexp: /, ''));
  }
}

const PARSERS: Readonly<Record<string, (text: string) => unknown>> = {
  bool: parseBool,
  double: parseDouble,
  duration: parseDuration,
  int: parseInt64,
  timestamp: parseTimestamp,
  uint: parseUint64,
};

/** What is wrong with `name(text)`, if `name` is a conversion. Kubernetes makes those while it compiles. */
export function conversionProblem(name: string, text: string): Wording | undefined {
  if (!Object.hasOwn(PARSERS, name) || PARSERS[name]?.(text) !== undefined) return undefined;
  if (name === 'duration') return wording.badDuration(text);
  return name === 'timestamp' ? wording.badTimestamp(text) : wording.badConversion(text, name);
}

export function indexProblem({ name, args: [, index] }: Call): Wording | undefined {
  const type = (name === '_[_]' || name === '_[?_]') && index?.kind === 'literal' && index.literal.type;
  return type === 'null' || type === 'bytes' || type === 'type' ? wording.badIndex(type) : undefined;
}

const FORMATTABLE: Readonly<Record<string, RegExp>> = {
  s: /^(list|map|int|uint|double|bool|string|timestamp|bytes|duration|type|null_type)\b/,
  d: /^u?int$/,
  o: /^u?int$/,
  f: /^(double|string)$/,
  e: /^(double|string)$/,
  b: /^(u?int|bool)$/,
  x: /^(u?int|string|bytes)$/,
  X: /^(u?int|string|bytes)$/,
};

/** What is wrong with `format.format([…])`, given the types of the list's elements. */
export function formatProblem(format: string, types: readonly CelType[]): Wording | undefined {
  const clauses = [...format.matchAll(/%(?:%|(?:\.\d+)?(.?))/gs)].filter(([clause]) => clause !== '%%');
  for (const [i, [clause, verb = '']] of clauses.entries()) {
    const accepted = FORMATTABLE[verb];
    const type = types[i];
    if (!accepted) return wording.badFormatClause(clause);
    if (type && type.name !== 'dyn' && !accepted.test(formatType(type)))
      return wording.formatArgumentType(clause, type);
  }
  return clauses.length === types.length ? undefined : wording.formatArgumentCount(clauses.length, types.length);
}
