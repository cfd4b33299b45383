import { getKey, isObject, type Json } from '../documents/json.js';
import type { Expr, Literal } from './ast.js';
import { overloadsOf } from './declarations/signature.js';
import type { Environment } from './environment.js';
import { Inference, isDynamic } from './inference.js';
import { conversionProblem, formatProblem, indexProblem, regularExpressionProblem } from './literal-arguments.js';
import { BIND_USAGE, MACRO_USAGE, macroMismatch, sumFromZero } from './macros.js';
import { mismatch, resultOf } from './overloads.js';
import { wording, type Problem, type Wording } from './problems.js';
import {
  BOOL,
  DYN,
  ERROR,
  INT,
  listType,
  mapType,
  NULL,
  optionalType,
  parameterOf,
  sameType,
  STRING,
  typeNamed,
  typeType,
  type CelType,
} from './types.js';
import { qualifiedName, startOf } from './walk.js';

type Node<Kind> = Extract<Expr, { kind: Kind }>;
type Scope = ReadonlyMap<string, Omit<Typed, 'expr'>>;

export interface Typed {
  expr: Expr;
  type: CelType;
  /** Values that it is known to take: a constant's own, or those of a variable that loops over one. */
  values?: readonly Json[];
  /** The types of a list literal's elements. */
  elements?: readonly CelType[];
}

/** Types one expression, resolves its names and folds its constants. It goes on after a mistake, to find them all. */
export class Checker {
  private readonly problems: Problem[] = [];
  private readonly inference: Inference;
  /** Checks that need final types, which a later part of the expression may still settle. */
  private readonly deferred: (() => void)[] = [];
  private formatDepth = 0;

  constructor(private readonly environment: Environment) {
    this.inference = new Inference(environment.objectsAreMaps ?? false);
  }

  run(parsed: Expr, expected: readonly CelType[]): { expr: Expr; type: CelType; problems: Problem[] } {
    const { expr, type } = this.check(parsed, new Map());
    for (const check of this.deferred) check();
    const final = this.inference.resolve(type, true);
    if (expected.length > 0 && !expected.some((candidate) => this.inference.fit([candidate], [final]))) {
      this.report(startOf(parsed), wording.wrongType(expected, final));
    }
    return { expr, type: final, problems: this.problems.sort((a, b) => a.offset - b.offset) };
  }

  private check(expr: Expr, scope: Scope): Typed {
    const typed = this.checkNode(expr, scope);
    typed.type = this.inference.resolve(typed.type);
    return typed;
  }

  private checkNode(expr: Expr, scope: Scope): Typed {
    switch (expr.kind) {
      case 'literal':
        return {
          expr,
          type: typeOfLiteral(expr.literal),
          values: expr.literal.type === 'string' ? [expr.literal.value] : [],
        };
      case 'constant':
        return { expr, type: DYN, values: [expr.value] };
      case 'identifier':
        return this.resolveName(expr.name, expr, scope) ?? this.unknownVariable(expr, scope);
      case 'select':
        return this.resolveName(qualifiedName(expr), expr, scope) ?? this.selection(expr, scope);
      case 'has':
        return this.selection(expr, scope);
      case 'call':
        return this.call(expr, scope);
      case 'list':
        return this.list(expr, scope);
      case 'map':
        return this.map(expr, scope);
      case 'message':
        return this.message(expr, scope);
      case 'comprehension':
        return this.comprehension(expr, scope);
      case 'bind': {
        const { expr: value, ...known } = this.check(expr.value, scope);
        const body = this.check(expr.body, new Map(scope).set(expr.name, known));
        return { expr: { ...expr, value, body: body.expr }, type: body.type };
      }
    }
  }

  private resolveName(name: string | undefined, expr: Expr, scope: Scope): Typed | undefined {
    if (name === undefined) return undefined;
    const local = scope.get(name.split('.', 1)[0] ?? name);
    if (local) return expr.kind === 'identifier' ? { ...local, expr } : undefined;
    const { variables, constants } = this.environment;
    const declared = Object.hasOwn(variables, name) ? variables[name] : undefined;
    const value = constants && getKey(constants, name);
    const offset = startOf(expr);
    if (value !== undefined)
      return { expr: { kind: 'constant', value, offset }, type: declared ?? DYN, values: [value] };
    if (declared) return { expr: { kind: 'identifier', name, offset }, type: declared };
    const type = typeNamed(name);
    return type && { expr: { kind: 'literal', literal: { type: 'type', value: name }, offset }, type: typeType(type) };
  }

  private unknownVariable(expr: Node<'identifier'>, scope: Scope): Typed {
    const { variables, constants } = this.environment;
    const known = new Set([...scope.keys(), ...Object.keys({ ...variables, ...constants })]);
    return this.failed(expr, wording.unknownVariable(expr.name, known));
  }

  private selection(node: Node<'select' | 'has'>, scope: Scope): Typed {
    const { field, offset } = node;
    const operand = this.check(node.operand, scope);
    const chained = operand.type.kind === 'optional';
    const type = this.fieldType(chained ? parameterOf(operand.type) : operand.type, field, offset);
    const values = operand.values?.flatMap((value) =>
      isObject(value) && Object.hasOwn(value, field) ? [value[field] ?? null] : [],
    );
    const value = values?.[0];
    const foldable = operand.expr.kind === 'constant' && isObject(operand.expr.value);
    const expr: Expr = { ...node, operand: operand.expr };
    if (node.kind === 'has') {
      return { expr: foldable ? { kind: 'constant', value: value !== undefined, offset } : expr, type: BOOL };
    }
    if (chained || node.optional) return { expr, type: optionalType(type), values };
    return { expr: foldable && value !== undefined ? { kind: 'constant', value, offset } : expr, type, values };
  }

  private fieldType(owner: CelType, field: string, offset: number): CelType {
    if (owner.kind === 'map' || isDynamic(owner)) return parameterOf(owner, 1);
    if (owner.kind === 'variable' && this.inference.fit([DYN], [owner])) return DYN;
    const type = owner.fields?.get(field);
    if (type) return type;
    const isFunction = Object.hasOwn(this.environment.functions, field);
    this.report(offset, owner.fields ? wording.unknownField(field, owner) : wording.noFields(field, owner, isFunction));
    return ERROR;
  }

  private call(node: Node<'call'>, scope: Scope): Typed {
    const { name, member } = node;
    const overloads = overloadsOf(this.environment.functions, name);
    if (!overloads) return this.unknownFunction(node, scope);
    if (name === 'format') this.formatDepth++;
    const args = node.args.map((arg) => this.check(arg, scope));
    if (name === 'format') this.formatDepth--;
    const expr = { ...node, args: args.map((arg) => arg.expr) };
    if (name === '_&&_' || name === '_||_') {
      for (const arg of args) this.require(BOOL, arg);
      return { expr, type: BOOL };
    }
    const badIndex = indexProblem(expr);
    if (badIndex) return this.failed(failure(badIndex, node.offset), badIndex);
    const types = args.map((arg) => arg.type);
    const type = resultOf(overloads, member, types, this.inference);
    if (type) {
      this.checkKnownArguments(name, args);
      if (name === 'sum') return { expr: sumFromZero(expr, type), type };
      return { expr, type, values: name === 'orValue' ? args[0]?.values : undefined };
    }
    const resolved = types.map((arg) => this.inference.resolve(arg));
    const problem = macroMismatch(node, resolved) ?? mismatch(name, member, resolved, overloads);
    // A macro's expansion can go wrong in several places for one mistake.
    const isRepeated = this.problems.at(-1)?.offset === node.offset;
    if (!types.includes(ERROR) && !isRepeated) this.report(node.offset, problem);
    // With wrong types a call errs by itself. With the wrong number of arguments, there is nothing to call.
    const callable = overloads.some(({ parameters }) => parameters.length === args.length);
    return { expr: callable ? expr : failure(problem, node.offset), type: ERROR };
  }

  private unknownFunction(node: Node<'call'>, scope: Scope): Typed {
    const { name, member, args } = node;
    const names = [...Object.keys(this.environment.functions), ...Object.keys(MACRO_USAGE)];
    const receiver = member ? args[0] : undefined;
    const prefix =
      receiver?.kind === 'identifier' && !this.resolveName(receiver.name, receiver, scope) ? `${receiver.name}.` : '';
    const isNamespace = prefix === 'cel.' || (prefix !== '' && names.some((known) => known.startsWith(prefix)));
    // The arguments of a misspelt macro use a variable that nothing declares, so only the receiver is checked.
    if (receiver && !isNamespace) this.check(receiver, scope);
    const whole = isNamespace ? prefix + name : name;
    const usages: Record<string, string> = { ...MACRO_USAGE, ...(this.environment.celBind && BIND_USAGE) };
    const usage = Object.hasOwn(usages, whole) ? usages[whole] : undefined;
    const problem = usage ? wording.macroArguments(whole, usage) : wording.unknownFunction(whole, names);
    this.report(node.offset, problem);
    return { expr: failure(problem, node.offset), type: ERROR };
  }

  private checkKnownArguments(name: string, [first, second]: readonly Typed[]): void {
    const checkStrings = (arg: Typed | undefined, problemOf: (text: string) => Wording | undefined): void => {
      for (const value of new Set(arg?.values)) {
        if (arg && typeof value === 'string') this.report(startOf(arg.expr), problemOf(value));
      }
    };
    if (name === 'matches' || name === 'find' || name === 'findAll') checkStrings(second, regularExpressionProblem);
    if (first?.expr.kind === 'literal') checkStrings(first, (text) => conversionProblem(name, text));
    const elements =
      second?.expr.kind === 'list' && !second.expr.elements.some(({ optional }) => optional) && second.elements;
    if (name === 'format' && first?.expr.kind === 'literal' && elements) {
      this.deferred.push(() =>
        checkStrings(first, (text) =>
          formatProblem(
            text,
            elements.map((type) => this.inference.resolve(type, true)),
          ),
        ),
      );
    }
  }

  private list(node: Node<'list'>, scope: Scope): Typed {
    const checked = node.elements.map((element) => this.element(element, scope));
    const elements = checked.map(({ expr, optional }) => ({ value: expr, optional }));
    return {
      expr: { ...node, elements },
      type: listType(this.commonType(checked)),
      elements: checked.map(({ type }) => type),
    };
  }

  private map(node: Node<'map'>, scope: Scope): Typed {
    const checked = node.entries.map((entry) => ({
      key: this.check(entry.key, scope),
      value: this.element(entry, scope),
    }));
    const entries = checked.map(({ key, value }) => ({ key: key.expr, value: value.expr, optional: value.optional }));
    const type = mapType(
      this.commonType(checked.map(({ key }) => key)),
      this.commonType(checked.map(({ value }) => value)),
    );
    return { expr: { ...node, entries }, type };
  }

  private message(node: Node<'message'>, scope: Scope): Typed {
    const type = this.environment.messageType?.(node.typeName);
    const fields = node.fields.map((field) => {
      const value = this.element(field, scope);
      if (type) this.require(this.fieldType(type, field.name, startOf(field.value)), value);
      return { ...field, value: value.expr };
    });
    const expr = { ...node, fields };
    return type ? { expr, type } : this.failed(expr, wording.unknownMessageType(node.typeName));
  }

  /** An element, entry or field. Written with `?`, it has to be an optional, and counts as what that holds. */
  private element(
    { value, optional }: { value: Expr; optional: boolean },
    scope: Scope,
  ): Typed & { optional: boolean } {
    const typed = this.check(value, scope);
    if (optional) this.require(optionalType(this.inference.fresh()), typed);
    return { expr: typed.expr, type: optional ? parameterOf(typed.type) : typed.type, optional };
  }

  private commonType(elements: readonly Typed[]): CelType {
    if (!this.environment.mixedLiterals && this.formatDepth === 0) {
      this.deferred.push(() => {
        const [first, ...others] = elements.map(({ expr, type }) => ({
          expr,
          type: this.inference.resolve(type, true),
        }));
        const odd =
          first && first.type !== ERROR && others.find(({ type }) => type !== ERROR && !sameType(type, first.type));
        if (odd) this.report(startOf(odd.expr), wording.mixedLiteral(first.type, odd.type));
      });
    }
    let common: CelType | undefined;
    for (const { type } of elements) common = this.inference.join(common, type);
    return common ?? this.inference.fresh();
  }

  private comprehension(node: Node<'comprehension'>, scope: Scope): Typed {
    const range = this.check(node.range, scope);
    const over = this.rangeType(range);
    const inner = new Map(scope);
    const values = range.values?.flatMap((value) => (Array.isArray(value) ? value : []));
    const firstType = over.kind === 'list' && node.secondVariable !== undefined ? INT : parameterOf(over);
    if (node.secondVariable === undefined) inner.set(node.variable, { type: firstType, values });
    else
      inner
        .set(node.variable, { type: firstType })
        .set(node.secondVariable, { type: parameterOf(over, over.kind === 'map' ? 1 : 0), values });

    const filter = node.filter && this.check(node.filter, inner);
    if (filter) this.require(BOOL, filter);
    const body = this.check(node.body, inner);
    const expr = { ...node, range: range.expr, ...(filter && { filter: filter.expr }), body: body.expr };
    if (node.result === 'list') return { expr, type: listType(body.type) };
    if (node.result === 'map') return { expr, type: mapType(firstType, body.type) };
    const type = node.result === 'entries' ? mapType(this.inference.fresh(), this.inference.fresh()) : BOOL;
    this.require(type, body);
    return { expr, type };
  }

  private rangeType({ expr, type }: Typed): CelType {
    if (type.kind === 'list' || type.kind === 'map' || isDynamic(type)) return type;
    if (type.kind === 'variable' && this.inference.fit([DYN], [type])) return DYN;
    if (type.kind === 'object' && this.environment.objectsAreMaps) return mapType(STRING, DYN);
    this.report(startOf(expr), wording.notIterable(type));
    return ERROR;
  }

  private require(expected: CelType, { expr, type }: Typed): void {
    if (!this.inference.fit([type], [expected])) this.report(startOf(expr), wording.wrongType([expected], type));
  }

  private failed(expr: Expr, problem: Wording): Typed {
    this.report(expr.offset, problem);
    return { expr: expr.kind === 'identifier' ? failure(problem, expr.offset) : expr, type: ERROR };
  }

  private report(offset: number, problem: Wording | undefined): void {
    if (problem) this.problems.push({ offset, ...problem });
  }
}

/** Stands where nothing can be compiled, and errs when it is evaluated. */
export function failure({ message }: Wording, offset: number): Expr {
  return { kind: 'call', name: '@fail', member: false, args: [{ kind: 'constant', value: message, offset }], offset };
}

function typeOfLiteral(literal: Literal): CelType {
  return literal.type === 'null' ? NULL : (typeNamed(literal.type) ?? DYN);
}
