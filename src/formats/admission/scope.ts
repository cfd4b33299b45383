import type { Expr } from '../../cel/ast.js';
import { identifier, record } from '../../cel/build.js';
import { kubernetesFunctions } from '../../cel/declarations/index.js';
import { checkExpression, internalCel, type Environment, type Problem } from '../../cel/expression.js';
import { wording } from '../../cel/problems.js';
import { DYN, objectType, sameType, type CelType } from '../../cel/types.js';
import { freeNames, mapChildren } from '../../cel/walk.js';
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt, type Path } from '../../documents/json.js';
import { listAt } from '../../kubernetes/fields.js';
import type { Definition } from '../rules.js';
import { admissionRoots, type Root } from './roots.js';

/** How a format's expressions differ from those of Kubernetes' own policies. */
export interface Dialect {
  /** Beside Kubernetes' variables, or in their place. */
  roots?: Readonly<Record<string, Root>>;
  environment?: Partial<Omit<Environment, 'variables'>>;
  /**
   * Lifts what Kubernetes imposes beyond CEL: exact result types, variables that lose their type, and the fields
   * in which `variables`, `namespaceObject` and `authorizer` cannot be read.
   */
  lenient?: boolean;
}

export interface ExpressionOptions {
  /** The types that the result may have. */
  expected?: readonly CelType[];
  /** Variables that Kubernetes does not declare in this field. */
  undeclared?: readonly string[];
  environment?: Partial<Omit<Environment, 'variables'>>;
}

/** The expressions of one policy: it checks each where it was written, and knows what they need defined. */
export class Scope {
  private readonly types: Record<string, CelType> = {};
  private readonly variableTypes = new Map<string, CelType>();
  /** In order: each reads only those before it. */
  private readonly defined: Definition[] = [];
  private readonly used = new Set<string>();

  constructor(
    readonly document: SourceDocument,
    readonly report: (diagnostic: Diagnostic) => void,
    readonly dialect: Dialect = {},
  ) {
    for (const [name, { type, value }] of Object.entries({ ...admissionRoots(), ...dialect.roots })) {
      this.types[name] = type;
      if (value) this.defined.push({ name, value });
    }
    this.types.variables = objectType('variables', this.variableTypes);
  }

  /** Declares the list of `{name, expression}` at `path`. Each sees those before it. */
  declareVariables(path: Path): void {
    for (const index of listAt(this.document.value, path).keys()) {
      const name = stringAt(this.document.value, [...path, index, 'name']) ?? '';
      const { expr, type } = this.check([...path, index, 'expression'], {});
      if (this.variableTypes.has(name)) {
        const position = this.document.locate([...path, index, 'name']);
        this.report({ severity: 'error', message: `the variable \`${name}\` is defined twice`, position });
        continue;
      }
      this.variableTypes.set(name, this.dialect.lenient ? type : storedType(type));
      this.defined.push({ name: `variables.${name}`, value: expr });
    }
  }

  /** The expression whose text is at `path`. Its mistakes are reported, and it can be compiled regardless. */
  expression(path: Path, options: ExpressionOptions = {}): Expr {
    const { expr } = this.check(path, options);
    for (const name of freeNames(expr)) this.used.add(name);
    return expr;
  }

  /** What the expressions so far read, directly or through variables. */
  definitions(): Definition[] {
    return this.neededBy(this.used);
  }

  /** Gives roots other values within one expression, and within the variables that it reads. */
  rebound(expr: Expr, values: Readonly<Record<string, Expr>>): Expr {
    if (this.dialect.lenient) return expr;
    const changed = new Map<string, Expr>();
    for (const { name, value } of this.neededBy(freeNames(expr))) {
      if (Object.hasOwn(values, name)) changed.set(name, values[name] ?? value);
      else if ([...freeNames(value)].some((read) => changed.has(read))) changed.set(name, value);
    }
    return [...changed].reduceRight((body, [name, value]) => ({ kind: 'bind', name, value, body, offset: 0 }), expr);
  }

  private neededBy(names: ReadonlySet<string>): Definition[] {
    const needed = new Set(names);
    const definitions: Definition[] = [];
    for (const definition of this.defined.toReversed()) {
      if (!needed.has(definition.name)) continue;
      definitions.push(definition);
      for (const name of freeNames(definition.value)) needed.add(name);
    }
    return definitions.reverse();
  }

  private check(
    path: Path,
    { expected = [], undeclared = [], environment }: ExpressionOptions,
  ): { expr: Expr; type: CelType } {
    const { lenient } = this.dialect;
    const source = stringAt(this.document.value, path) ?? '';
    const variables = Object.fromEntries(
      Object.entries(this.types).filter(([name]) => lenient || !undeclared.includes(name)),
    );
    const { expr, type, problems } = checkExpression(
      source,
      { functions: kubernetesFunctions, ...this.dialect.environment, ...environment, variables },
      expected,
    );
    if (!lenient && problems.length === 0 && expected.length > 0 && !expected.some((one) => sameType(one, type))) {
      problems.push({ offset: source.search(/\S/), ...wording.inexactResult(expected, type) });
    }
    for (const problem of problems) this.reportProblem(path, problem);
    return { expr: this.withWholeNames(expr), type };
  }

  private reportProblem(path: Path, { offset, ...words }: Problem): void {
    this.report({ severity: 'error', ...words, position: this.document.locate(path, { offset }) });
  }

  /** Makes each use of `variables.x` one identifier, so that it can be bound like any other. */
  private withWholeNames(expr: Expr): Expr {
    const isVariables = (node: Expr): boolean => node.kind === 'identifier' && node.name === 'variables';
    if (isVariables(expr)) {
      return record(
        Object.fromEntries([...this.variableTypes.keys()].map((name) => [name, identifier(`variables.${name}`)])),
      );
    }
    if (
      (expr.kind === 'select' || expr.kind === 'has') &&
      isVariables(expr.operand) &&
      this.variableTypes.has(expr.field)
    ) {
      const value = identifier(`variables.${expr.field}`);
      // Kubernetes evaluates a variable to tell whether it is there, so its error comes through.
      if (expr.kind === 'has') return internalCel('size([value]) == 1', { value });
      return expr.optional ? internalCel('optional.of(value)', { value }) : value;
    }
    return mapChildren(expr, (child, bound) => (bound.includes('variables') ? child : this.withWholeNames(child)));
  }
}

/** Kubernetes remembers a variable's type only as far as a schema could state it. */
function storedType(type: CelType): CelType {
  if (type.kind === 'list' || type.kind === 'map') return { ...type, parameters: type.parameters.map(storedType) };
  return type.kind === 'primitive' || type.kind === 'error' || type.name.startsWith('google.protobuf.') ? type : DYN;
}
