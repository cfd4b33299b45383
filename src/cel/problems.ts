// Everything that can be wrong with an expression, and how it is worded.
import { didYouMean } from '../documents/diagnostic.js';
import { counted } from '../documents/phrases.js';
import { formatType, type CelType } from './types.js';

export interface Wording {
  message: string;
  help?: string;
}

export interface Problem extends Wording {
  /** UTF-16 units into the expression's text. */
  offset: number;
}

/** Ends the parse: what follows a syntax error cannot be trusted. */
export class SyntaxProblem extends Error {
  readonly problem: Problem;

  constructor(offset: number, wording: Wording) {
    super(wording.message);
    this.problem = { offset, ...wording };
  }
}

const MISTAKEN_SYNTAX = new Map([
  ['=', 'compare with `==`'],
  ['&', 'did you mean `&&`?'],
  ['|', 'did you mean `||`?'],
  ['and', 'did you mean `&&`?'],
  ['or', 'did you mean `||`?'],
  ['not', 'negate with `!`, as in `!(a in b)`'],
  ['#', 'a comment starts with `//`'],
  ['`', "Kubernetes has no quoted field names: write `x['a-b']`"],
  ...[...'‘’“”'].map((quote) => [quote, 'strings take straight quotes'] as const),
  ['True', 'did you mean `true`?'],
  ['False', 'did you mean `false`?'],
  ['nil', 'did you mean `null`?'],
  ['len', 'did you mean `size`?'],
  ['length', 'did you mean `size`?'],
  ['toLowerCase', 'did you mean `lowerAscii`?'],
  ['toUpperCase', 'did you mean `upperAscii`?'],
  ['includes', 'use `contains` for a string, and `x in list` for a list'],
]);

const MAX_LISTED = 12;

function suggest(name: string, candidates: Iterable<string>, label?: string): string | undefined {
  const names = [...candidates].filter((candidate) => !/^@|^[_!-].*_$|^[!-]_$/.test(candidate));
  const listed = label && names.length > 0 && names.length <= MAX_LISTED ? `${label} ${names.join(', ')}` : undefined;
  return MISTAKEN_SYNTAX.get(name) ?? (name.length > 200 ? undefined : didYouMean(name, names)) ?? listed;
}

function worded(message: string, help?: string): Wording {
  return help === undefined ? { message } : { message, help };
}

function quoted(text: string): string {
  return `\`${text.length > 80 ? `${text.slice(0, 80)}…` : text}\``;
}

function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** A call as it would be written, with types for its arguments. */
export function formatCall(name: string, member: boolean, types: readonly string[]): string {
  const rest = [...types];
  if (name === '@in') return types.join(' in ');
  if (/^_[^\w[]/.test(name) || /^[!-]_$|^_\[/.test(name)) {
    const spaced = /^_[^[]/.test(name) ? name.replace(/[^_]+/g, ' $& ') : name;
    return spaced.replace(/_/g, () => rest.shift() ?? '');
  }
  return `${member ? `${rest.shift()}.` : ''}${name}(${rest.join(', ')})`;
}

export const wording = {
  tooLong: (size: number, limit: number): Wording =>
    worded(`the expression has ${size} characters, and the limit is ${limit}`, 'split it into variables'),
  tooDeep: (limit: number): Wording =>
    worded(`the expression is nested more than ${limit} levels deep`, 'split it into variables'),
  unexpectedCharacter: (character: string): Wording =>
    /[\p{Z}\p{C}\p{M}]/u.test(character)
      ? worded(`unexpected character ${codePointOf(character)}`, 'it is invisible: delete it, or type a plain space')
      : worded(`unexpected character ${quoted(character)}`, MISTAKEN_SYNTAX.get(character)),
  unexpectedToken: (found: string, expected: string): Wording =>
    worded(
      `expected ${expected}, but ${found ? `found ${quoted(found)}` : 'the expression ends'}`,
      MISTAKEN_SYNTAX.get(found),
    ),
  unterminatedString: (): Wording =>
    worded('the string has no closing quote', 'only a triple-quoted string may span lines'),
  badEscape: (escape: string): Wording =>
    worded(`${quoted(escape)} is not a valid escape`, "double the backslash, or use a raw string such as r'\\d+'"),
  numberOutOfRange: (text: string, type: string): Wording => worded(`${quoted(text)} is out of range for ${type}`),
  reservedWord: (word: string): Wording => worded(`${quoted(word)} is a reserved word`, 'choose another name'),
  badHas: (): Wording =>
    worded('has() takes a field selection, such as `has(a.b)`', "for a map key, write `'key' in a`"),
  badMacroVariable: (macro: string): Wording =>
    worded(`${macro}() takes a plain name for its variable`, `as in \`${macro}(x, …)\``),
  duplicateMacroVariable: (name: string): Wording => worded(`both variables are named ${quoted(name)}`),

  unknownVariable: (name: string, known: Iterable<string>): Wording =>
    worded(`unknown variable ${quoted(name)}`, suggest(name, known, 'the variables here are')),
  unknownFunction: (name: string, known: Iterable<string>): Wording =>
    worded(`unknown function ${quoted(name)}`, suggest(name, known)),
  macroArguments: (name: string, usage: string): Wording => worded(`wrong arguments for ${name}()`, `write ${usage}`),
  unknownField: (name: string, type: CelType): Wording =>
    worded(
      `unknown field ${quoted(name)} in ${formatType(type)}`,
      suggest(name, type.fields?.keys() ?? [], 'its fields are'),
    ),
  unknownMessageType: (name: string): Wording =>
    worded(`unknown type ${quoted(name)}`, "a map is written without a name, as {'key': value}"),
  noFields: (field: string, type: CelType, isFunction: boolean): Wording =>
    worded(
      `${formatType(type)} has no field ${quoted(field)}`,
      isFunction ? `did you mean \`${field}()\`?` : undefined,
    ),
  noOverload: (call: string, overloads: readonly string[]): Wording =>
    worded(`wrong argument types in ${quoted(call)}`, `it takes ${overloads.join(' or ')}`),
  wrongType: (expected: readonly CelType[], actual: CelType): Wording =>
    worded(
      `expected ${expected.map(formatType).join(' or ')}, but this is ${formatType(actual)}`,
      actual.kind === 'optional' ? 'unwrap it with `.orValue(…)`, or test it with `.hasValue()`' : undefined,
    ),
  inexactResult: (expected: readonly CelType[], actual: CelType): Wording =>
    worded(
      `Kubernetes requires exactly ${expected.map(formatType).join(' or ')} here, but this is ${formatType(actual)}`,
      expected[0]?.kind === 'primitive' ? `wrap the expression in ${expected[0].name}(…)` : undefined,
    ),
  notIterable: (type: CelType): Wording =>
    worded(
      `cannot loop over ${formatType(type)}`,
      type.kind === 'optional' ? 'unwrap it with `.orValue([])`' : 'it has to be a list or a map',
    ),
  notOptional: (type: CelType): Wording =>
    worded(`expected an optional, but this is ${formatType(type)}`, 'select with `.?`, or wrap it in optional.of(…)'),
  notSortable: (type: CelType, key: CelType): Wording =>
    worded(
      `cannot sort ${formatType(type)} by ${formatType(key)}`,
      'sortBy() takes a list, and a key that `<` can compare',
    ),
  mixedLiteral: (first: CelType, other: CelType): Wording =>
    worded(
      `a literal holds one type, but this is ${formatType(other)} after ${formatType(first)}`,
      'convert it, or wrap each value in dyn(…)',
    ),

  badRegularExpression: (pattern: string, cause: string): Wording =>
    worded(
      `${quoted(pattern)} is not a valid regular expression: ${cause}`,
      'the syntax is RE2, which has no look-around or back-references',
    ),
  badConversion: (text: string, type: string): Wording => worded(`${quoted(text)} is not a valid ${type}`),
  badIndex: (type: string): Wording => worded(`an index is a string, a number or a bool, not ${type}`),
  badDuration: (text: string): Wording =>
    worded(`${quoted(text)} is not a valid duration`, 'the units are h, m, s, ms, us and ns, as in 1h30m'),
  badTimestamp: (text: string): Wording =>
    worded(`${quoted(text)} is not a valid timestamp`, 'write it as 2030-01-31T12:00:00Z'),
  badFormatClause: (clause: string): Wording =>
    worded(`${quoted(clause)} is not a formatting clause`, 'the clauses are %s, %d, %f, %e, %b, %x, %X, %o and %%'),
  formatArgumentCount: (clauses: number, values: number): Wording =>
    worded(`the format takes ${counted(clauses, 'value')}, but the list has ${values}`),
  formatArgumentType: (clause: string, type: CelType): Wording =>
    worded(`${quoted(clause)} cannot format ${formatType(type)}`),
};
