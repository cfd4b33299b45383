import type { Expr } from '../../cel/ast.js';
import { identifier } from '../../cel/build.js';
import { kubernetesFunctions } from '../../cel/declarations/index.js';
import { checkExpression, type Environment, type Problem } from '../../cel/expression.js';
import { RESERVED } from '../../cel/parser.js';
import { wording } from '../../cel/problems.js';
import { DYN, objectType, sameType, type CelType } from '../../cel/types.js';
import { freeNames } from '../../cel/walk.js';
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
  /** Turns the dialect's own functions into ones that the compiler knows, in an expression that has been checked. */
  translate?(expr: Expr, complain: (problem: Problem) => void): Expr;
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
  /** For the rule group. Each reads only those before it. */
  readonly definitions: Definition[] = [];
  private readonly types: Record<string, CelType> = {};
  private readonly variableTypes = new Map<string, CelType>();

  constructor(
    readonly document: SourceDocument,
    readonly report: (diagnostic: Diagnostic) => void,
    readonly dialect: Dialect = {},
  ) {
    for (const [name, { type, value }] of Object.entries({ ...admissionRoots(), ...dialect.roots })) {
      this.types[name] = type;
      if (value) this.definitions.push({ name, value });
    }
    this.types.variables = objectType('variables', this.variableTypes);
  }

  /** Declares the list of `{name, expression}` at `path`. Each sees those before it. */
  declareVariables(path: Path): void {
    for (const index of listAt(this.document.value, path).keys()) {
      const name = stringAt(this.document.value, [...path, index, 'name']) ?? '';
      const { expr, type } = this.check([...path, index, 'expression'], {});
      const complain = (severity: Diagnostic['severity'], fault: string): void => {
        const position = this.document.locate([...path, index, 'name']);
        this.report({ severity, message: `the variable \`${name}\` ${fault}`, position });
      };
      if (!/^[_a-z]\w*$/i.test(name) || (RESERVED.test(name) && !this.dialect.lenient)) {
        complain('error', 'needs a name of letters, digits and underscores that CEL does not reserve');
      }
      const definition = { name: `variables.${name}`, value: expr };
      if (!this.variableTypes.has(name)) this.definitions.push(definition);
      else if (this.redefine(definition))
        complain('warning', 'is defined twice, and the last definition holds everywhere');
      else complain('error', 'is defined twice, the second time from what follows the first');
      this.variableTypes.set(name, this.dialect.lenient ? type : storedType(type));
    }
  }

  /** The expression whose text is at `path`. Its mistakes are reported, and it can be compiled regardless. */
  expression(path: Path, options: ExpressionOptions = {}): Expr {
    return this.check(path, options).expr;
  }

  /** Names an expression that several others read. */
  define(name: string, value: Expr): Expr {
    this.definitions.push({ name, value });
    return identifier(name);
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

  /** Takes the first definition's place, unless that could make a cycle. */
  private redefine(definition: Definition): boolean {
    const place = this.definitions.findIndex(({ name }) => name === definition.name);
    const read = freeNames(definition.value);
    if (this.definitions.slice(place).some(({ name }) => read.has(name))) return false;
    this.definitions[place] = definition;
    return true;
  }

  /** The definitions that those names read, directly or not. */
  neededBy(names: ReadonlySet<string>): Definition[] {
    const needed = new Set(names);
    const definitions: Definition[] = [];
    for (const definition of this.definitions.toReversed()) {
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
    const translated = this.dialect.translate?.(expr, (problem) => problems.push(problem)) ?? expr;
    for (const problem of problems) this.reportProblem(path, problem);
    return { expr: translated, type };
  }

  private reportProblem(path: Path, { offset, ...words }: Problem): void {
    this.report({ severity: 'error', ...words, position: this.document.locate(path, { offset }) });
  }
}

/** Kubernetes remembers a variable's type only as far as a schema could state it. */
function storedType(type: CelType): CelType {
  if (type.kind === 'list' || type.kind === 'map') return { ...type, parameters: type.parameters.map(storedType) };
  return type.kind === 'primitive' || type.kind === 'error' || type.name.startsWith('google.protobuf.') ? type : DYN;
}
