// Calls that are syntax, not functions. They are expanded while parsing, so later stages see a small core.
import type { Call, Comprehension, Expr } from './ast.js';
import * as build from './build.js';
import { SyntaxProblem, wording, type Wording } from './problems.js';
import { DOUBLE, DURATION, parameterOf, UINT, type CelType } from './types.js';
import { qualifiedName, startOf } from './walk.js';

type CallExpr = Call & { offset: number };

/** How each macro is written, for the message about a call that has its name but not its shape. */
export const MACRO_USAGE: Readonly<Record<string, string>> = {
  has: 'has(a.b)',
  all: 'list.all(x, test)',
  exists: 'list.exists(x, test)',
  exists_one: 'list.exists_one(x, test)',
  existsOne: 'list.existsOne(i, x, test) or list.exists_one(x, test)',
  map: 'list.map(x, value) or list.map(x, test, value)',
  filter: 'list.filter(x, test)',
  transformList: 'list.transformList(i, x, value)',
  transformMap: 'map.transformMap(key, x, value)',
  transformMapEntry: 'map.transformMapEntry(key, x, {newKey: value})',
  optMap: 'optional.optMap(x, value)',
  optFlatMap: 'optional.optFlatMap(x, optional)',
  sortBy: 'list.sortBy(x, key)',
};

export const BIND_USAGE = { 'cel.bind': 'cel.bind(name, value, result)' };

/** For each looping macro, by name and number of arguments: what it yields, and how many variables it takes. */
const LOOPS: Readonly<Record<string, [Comprehension['result'], 1 | 2]>> = {
  'all/2': ['all', 1],
  'all/3': ['all', 2],
  'exists/2': ['exists', 1],
  'exists/3': ['exists', 2],
  'exists_one/2': ['existsOne', 1],
  'exists_one/3': ['existsOne', 2],
  'existsOne/3': ['existsOne', 2],
  'map/2': ['list', 1],
  'map/3': ['list', 1],
  'transformList/3': ['list', 2],
  'transformList/4': ['list', 2],
  'transformMap/3': ['map', 2],
  'transformMap/4': ['map', 2],
  'transformMapEntry/3': ['entries', 2],
  'transformMapEntry/4': ['entries', 2],
};

/** Gives back a call that is no macro as it is. */
export function expandMacro(call: CallExpr, celBind: boolean): Expr {
  const { name, offset } = call;
  const [target, ...args] = call.args;
  const body = args.at(-1);
  if (!target) return call;
  if (!call.member) return name === 'has' && !body ? presenceTest(target) : call;
  if (!body) return call;

  const variable = (): string => variableName(name, args[0] ?? body);
  const shape = `${name}/${args.length}`;
  const loop = LOOPS[shape];
  if (loop) {
    const [result, variables] = loop;
    const expanded: Expr = { kind: 'comprehension', result, range: target, variable: variable(), body, offset };
    if (variables === 2) expanded.secondVariable = secondVariableName(name, args[1] ?? body, expanded.variable);
    if (args.length > variables + 1) expanded.filter = args[variables];
    return expanded;
  }
  if (shape === 'filter/2') {
    const element: Expr = { kind: 'identifier', name: variable(), offset };
    return {
      kind: 'comprehension',
      result: 'list',
      range: target,
      variable: variable(),
      filter: body,
      body: element,
      offset,
    };
  }
  if (shape === 'optMap/2' || shape === 'optFlatMap/2') return mapOptional(call, target, variable(), body);
  if (shape === 'sortBy/2') return sortBy(call, target, variable(), body);
  if (shape === 'bind/3' && celBind && qualifiedName(target) === 'cel') {
    return { kind: 'bind', name: variable(), value: args[1] ?? body, body, offset };
  }
  return call;
}

function presenceTest(argument: Expr): Expr {
  if (argument.kind !== 'select' || argument.optional) throw new SyntaxProblem(startOf(argument), wording.badHas());
  return { kind: 'has', operand: argument.operand, field: argument.field, offset: argument.offset };
}

function variableName(macro: string, argument: Expr): string {
  if (argument.kind !== 'identifier') throw new SyntaxProblem(startOf(argument), wording.badMacroVariable(macro));
  return argument.name;
}

function secondVariableName(macro: string, argument: Expr, first: string): string {
  const name = variableName(macro, argument);
  if (name === first) throw new SyntaxProblem(argument.offset, wording.duplicateMacroVariable(name));
  return name;
}

function mapOptional({ name, offset }: CallExpr, target: Expr, variable: string, body: Expr): Expr {
  const call = (name: string, member: boolean, ...args: Expr[]): Expr => ({ kind: 'call', name, member, args, offset });
  const optional: Expr = { kind: 'identifier', name: '@optional', offset };
  const mapped: Expr = { kind: 'bind', name: variable, value: call('value', true, optional), body, offset };
  const present = name === 'optMap' ? call('optional.of', false, mapped) : mapped;
  const choice = call('_?_:_', false, call('hasValue', true, optional), present, call('optional.none', false));
  return { kind: 'bind', name: '@optional', value: target, body: choice, offset };
}

function sortBy({ offset }: CallExpr, target: Expr, variable: string, key: Expr): Expr {
  const range: Expr = { kind: 'identifier', name: '@unsorted', offset };
  const keys: Expr = { kind: 'comprehension', result: 'list', range, variable, body: key, offset };
  const body: Expr = { kind: 'call', name: '@sortByAssociatedKeys', member: true, args: [range, keys], offset };
  return { kind: 'bind', name: '@unsorted', value: target, body, offset };
}

/** For a call that a macro expands to, what is wrong in terms of what the author wrote. */
export function macroMismatch({ args: [receiver] }: Call, [target, keys]: readonly CelType[]): Wording | undefined {
  if (receiver?.kind !== 'identifier' || !target) return undefined;
  if (receiver.name === '@optional') return wording.notOptional(target);
  if (receiver.name !== '@unsorted' || !keys) return undefined;
  return wording.notSortable(target, parameterOf(keys));
}

/** The sum of an empty list is a zero of its elements' type, which only the checker knows. Without it, it is an int. */
export function sumFromZero(sum: CallExpr, type: CelType): Expr {
  const conversion = type === DURATION ? 'duration' : type === UINT || type === DOUBLE ? type.name : undefined;
  if (!conversion) return sum;
  const zero = build.call(conversion, build.constant(conversion === 'duration' ? '0s' : 0));
  return { ...sum, args: [build.call('_+_', build.list([zero]), ...sum.args)] };
}
