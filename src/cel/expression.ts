// The way in: text to a typed expression.
import type { Expr } from './ast.js';
import { Checker, failure } from './checker.js';
import { tollgateFunctions } from './declarations/tollgate.js';
import type { Environment } from './environment.js';
import { parse } from './parser.js';
import { SyntaxProblem, type Problem } from './problems.js';
import { ERROR, typeNamed, type CelType } from './types.js';
import { mapChildren } from './walk.js';

export type { Environment, Problem };

export interface CheckedExpression {
  /** Can be compiled whatever the problems. A part that makes no sense errs when it is evaluated. */
  expr: Expr;
  type: CelType;
  /** In the order of the text. A syntax error is the only one. */
  problems: Problem[];
}

/** The result has to fit `expected`, or one of them. `dyn` fits everything. */
export function checkExpression(
  source: string,
  environment: Environment,
  expected: CelType | readonly CelType[] = [],
): CheckedExpression {
  try {
    const parsed = parse(source, { functions: environment.functions, celBind: environment.celBind });
    return new Checker(environment).run(parsed, [expected].flat());
  } catch (error) {
    if (!(error instanceof SyntaxProblem)) throw error;
    return { expr: failure(error.problem, error.problem.offset), type: ERROR, problems: [error.problem] };
  }
}

const templates = new Map<string, Expr>();
const MAX_TEMPLATES = 500;

/**
 * Parses text that a format is lowered to, unchecked, with `@names` and `cel.bind`. A free identifier that is a key of
 * `holes` is replaced. A hole sees the text's own variables, so around a user's expression give them `@names`.
 */
export function internalCel(source: string, holes: Readonly<Record<string, Expr>> = {}): Expr {
  const template =
    templates.get(source) ?? parse(source, { functions: tollgateFunctions, celBind: true, internal: true });
  if (templates.size < MAX_TEMPLATES) templates.set(source, template);
  const fill = (expr: Expr, scope: readonly string[]): Expr => {
    if (expr.kind !== 'identifier' || scope.includes(expr.name)) {
      return mapChildren(expr, (child, bound) => fill(child, bound.length > 0 ? [...scope, ...bound] : scope));
    }
    const { name, offset } = expr;
    if (Object.hasOwn(holes, name)) return holes[name] ?? expr;
    return typeNamed(name) ? { kind: 'literal', literal: { type: 'type', value: name }, offset } : expr;
  };
  return fill(template, []);
}
