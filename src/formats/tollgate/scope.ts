// Checks a policy's expressions, and ties the names in them to variables, functions and the request.
import type { Expr } from '../../cel/ast.js';
import { call, identifier } from '../../cel/build.js';
import type { Declarations } from '../../cel/declarations/index.js';
import { checkExpression, type CheckedExpression, type Problem } from '../../cel/expression.js';
import { DYN, objectType, type CelType } from '../../cel/types.js';
import { mapChildren, qualifiedName } from '../../cel/walk.js';
import type { JsonObject } from '../../documents/json.js';
import type { Definition } from '../rules.js';
import { foldAccessCheck } from './access.js';
import { Declared } from './declared.js';
import type { Field } from './field.js';
import { checkOperations, globalTypes, lowerCall, lowerName, lowerRequestField } from './names.js';
import { PolicyFunctions } from './policy-functions.js';
import type { VariablesSpec } from './specs.js';

export interface Lowered {
  expr: Expr;
  type: CelType;
  /** The names that it reads, also through variables and functions. Fields count too: `variables.x`, `object.spec`. */
  reads: ReadonlySet<string>;
  /** Its nodes, with those of the functions that it calls. */
  size: number;
}

export interface Params {
  value: JsonObject;
  type: CelType;
  /** For a built-in, its expressions that do not name `params`, which are the same for every Policy that uses it. */
  checked?: Map<string, CheckedExpression>;
}

export interface LowerOptions {
  expected?: CelType | readonly CelType[];
  /** The part of the field's text that is the expression. The default is all of it. */
  span?: { source: string; offset: number; inKey?: boolean };
  /** A function's parameters, with the names that they are bound to. */
  parameters?: ReadonlyMap<string, string>;
}

/** Functions are expanded where they are called, so a few that call each other could otherwise fill the memory. */
const MAX_EXPANDED_NODES = 100_000;

/** What the expressions of a policy see or, made by `forRule`, those of one of its rules. */
export class Scope {
  /** All that the expressions lowered here have read. */
  readonly reads = new Set<string>();
  private readonly variables = new Map<string, Declared>();
  private readonly functions: PolicyFunctions;
  private itemType?: CelType;

  constructor(
    private readonly params: Params,
    functions?: Field<Record<string, string>>,
    private readonly parent?: Scope,
  ) {
    const lowerBody = (body: Field<string>, parameters: Map<string, string>): Lowered =>
      this.lower(body, { parameters });
    this.functions = parent?.functions ?? new PolicyFunctions(functions, lowerBody);
  }

  forRule(): Scope {
    return new Scope(this.params, undefined, this);
  }

  declareItem(type: CelType): void {
    this.itemType = type;
  }

  /** They may read each other in any order, since a map's order does not survive an API server. All are checked. */
  declareVariables(variables: Field<VariablesSpec> | undefined): void {
    for (const { name, field, refuse } of variables ? declarationsIn(variables) : []) {
      if (!/^[A-Za-z_]\w*$/.test(name)) {
        refuse(`\`${name}\` cannot be read as a variable`, 'use letters, digits and `_`');
      } else if (this.variables.has(name) || this.parent?.variables.has(name)) {
        refuse(`the policy already has a variable \`${name}\``);
      } else this.variables.set(name, new Declared(`variable \`${name}\``, field, () => this.lower(field)));
    }
    for (const variable of this.variables.values()) variable.lowered();
    if (!this.parent) this.functions.checkAll();
  }

  /** The definitions of the variables declared here that are among `reads`. */
  definitions(reads: ReadonlySet<string>): Definition[] {
    return [...this.variables]
      .filter(([name]) => reads.has(`variables.${name}`))
      .map(([name, variable]) => ({ name: `variables.${name}`, value: variable.lowered().expr }));
  }

  lower(field: Field<string>, { expected, span, parameters = new Map() }: LowerOptions = {}): Lowered {
    const report = ({ offset, message, help }: Problem): void =>
      field.error(message, help, span?.inKey ? { key: true } : { offset: (span?.offset ?? 0) + offset });
    const source = span?.source ?? field.value;
    const cache = source.includes('params') ? undefined : this.params.checked;
    const key = `${field.path.join()}:${span?.offset}:${source}`;
    const checked =
      cache?.get(key) ??
      checkExpression(source, this.environment(this.functions.declarations, parameters.keys()), expected);
    const { expr, type, problems } = checked;
    if (problems.length === 0) cache?.set(key, checked);
    problems.forEach(report);
    const lowered = { ...this.resolve(expr, parameters, report), type };
    for (const name of lowered.reads) this.reads.add(name);
    if (lowered.size <= MAX_EXPANDED_NODES) return lowered;
    report({ offset: 0, message: `with its functions expanded, this has more than ${MAX_EXPANDED_NODES} parts` });
    return { ...lowered, size: 0 };
  }

  private variable(name: string): Lowered | undefined {
    return this.variables.get(name)?.lowered() ?? this.parent?.variable(name);
  }

  private environment(functions: Declarations, parameters: Iterable<string>) {
    const variables = objectType('variables', {
      get: (name: string) => this.variable(name)?.type,
      keys: () => [...this.variables.keys(), ...(this.parent?.variables.keys() ?? [])],
    });
    return {
      variables: {
        ...globalTypes(),
        ...(this.itemType && { item: this.itemType }),
        variables,
        params: this.params.type,
        ...Object.fromEntries([...parameters].map((name) => [name, DYN])),
      },
      constants: { params: this.params.value },
      functions,
      celBind: true,
      mixedLiterals: true,
      objectsAreMaps: true,
    };
  }

  /** Renames every local, so that a function's body means the same wherever it is expanded. */
  private resolve(root: Expr, parameters: ReadonlyMap<string, string>, report: (problem: Problem) => void) {
    const reads = new Set<string>();
    let size = 0;
    const include = (other: Lowered | undefined): void => other?.reads.forEach((name) => reads.add(name));
    const local = (name: string): string => `@local_${name}`;

    const visit = (node: Expr, locals: ReadonlyMap<string, string>): Expr => {
      size++;
      if (node.kind === 'identifier') {
        const bound = locals.get(node.name);
        if (bound) return identifier(bound);
        if (node.name === 'variables') report({ offset: node.offset, message: 'read one variable: `variables.NAME`' });
        reads.add(node.name);
        return lowerName(node.name);
      }
      if (node.kind === 'select' && !locals.has('variables') && qualifiedName(node.operand) === 'variables') {
        const name = `variables.${node.field}`;
        reads.add(name);
        include(this.variable(node.field));
        return node.optional ? call('optional.of', identifier(name)) : identifier(name);
      }
      const path = rootFieldOf(node, locals);
      if (path) reads.add(path);
      const field = path && node.kind === 'select' && !node.optional && lowerRequestField(path);
      if (field) return field;

      const copy = mapChildren(node, (child, bound) =>
        visit(
          child,
          bound.length > 0 ? new Map([...locals, ...bound.map((name) => [name, local(name)] as const)]) : locals,
        ),
      );
      if (copy.kind === 'bind') return { ...copy, name: local(copy.name) };
      if (copy.kind === 'comprehension') {
        const { variable, secondVariable } = copy;
        return { ...copy, variable: local(variable), ...(secondVariable && { secondVariable: local(secondVariable) }) };
      }
      if (copy.kind !== 'call') return copy;
      if (node.kind === 'call' && !locals.has('request')) checkOperations(node, report);
      const expanded = this.functions.expand(copy);
      include(expanded);
      size += expanded?.size ?? 0;
      return expanded?.expr ?? lowerCall(copy, report) ?? foldAccessCheck(copy) ?? copy;
    };
    return { expr: visit(root, parameters), reads, size };
  }
}

/** A map, or Kubernetes' list of names and expressions. */
function declarationsIn(variables: Field<VariablesSpec>) {
  const isList = Array.isArray(variables.value);
  const entries = isList
    ? variables.items().map((item) => [item.child<string>('name').value, item.child<string>('expression')] as const)
    : variables.entries<string>();
  return entries.map(([name, field], index) => ({
    name,
    field,
    refuse: (message: string, help?: string): void =>
      (isList ? variables.child(index).child('name') : field).error(message, help, { key: !isList }),
  }));
}

/** `object.spec.hostname`, for a node that reads or tests a field under `object` or `request`. */
function rootFieldOf(node: Expr, locals: ReadonlyMap<string, string>): string | undefined {
  if (node.kind !== 'select' && node.kind !== 'has') return undefined;
  const [owner, root = ''] = /^(object|request)(?:\..*)?$/.exec(qualifiedName(node.operand) ?? '') ?? [];
  return owner === undefined || locals.has(root) ? undefined : `${owner}.${node.field}`;
}
