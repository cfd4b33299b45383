// A rule set as the records that wasm/rules/ walks. Their fields are in the order of layout.ts.
import type { Expr } from '../cel/ast.js';
import { constant, list } from '../cel/build.js';
import type { Condition, Definition, Rule, RuleGroup, RuleSet } from '../formats/rules.js';
import type { Assembly } from './assembly.js';
import { compileDimensions, maskOf } from './candidates.js';
import { Entrypoint, Event, Lifetime, Tag } from './layout.js';
import { HOST_FUNCTION_PREFIX } from './manifest.js';
import { requestSummary, reviewChecks } from './review.js';
import { Scope } from './scope.js';

/** The address of the program's record. */
export function compileProgram(assembly: Assembly, { groups, definitions }: RuleSet): number {
  const { constants } = assembly;
  const roots = new Scope(assembly, Lifetime.Evaluation, []);
  const shared = new Scope(assembly, Lifetime.Evaluation, definitions);
  const phases = ['validate', 'mutate'] as const;

  let firstRule = 0;
  const compiled = new Map<Definition[], GroupCode>();
  const groupRecords = groups.map((group) => {
    const code = compiled.get(group.definitions) ?? {
      scope: new Scope(assembly, Lifetime.Subject, group.definitions, shared),
      rules: new Map(),
    };
    compiled.set(group.definitions, code);
    const record = compileGroup(code, group, firstRule);
    firstRule += group.rules.length;
    return record;
  });
  const fields = [
    compileConditions(roots, reviewChecks()),
    roots.compile(requestSummary()),
    constants.array(groupRecords),
    constants.array(phases.map((phase) => maskOf(constants, groups, (group) => group.phase === phase))),
    constants.array(compileDimensions(shared, groups)),
  ];
  assembly.writePendingExpressions();

  const numbering = (entries: [string, number][]): number =>
    constants.text(Tag.JsonText, Buffer.from(JSON.stringify(Object.fromEntries(entries))));
  return constants.record([
    numbering([...assembly.hostFunctions].map(([name, id]) => [HOST_FUNCTION_PREFIX + name, id])),
    numbering(phases.map((phase) => [phase, Entrypoint[phase]])),
    ...fields,
  ]);
}

function compileConditions(scope: Scope, conditions: readonly Condition[]): number {
  return scope.assembly.constants.array(conditions.map(({ test }) => scope.compile(test)));
}

/** Groups that have the very same list of definitions share a scope, and the record of each rule that they both have. */
interface GroupCode {
  scope: Scope;
  rules: Map<Rule, number>;
}

function compileGroup({ scope, rules }: GroupCode, group: RuleGroup, firstRule: number): number {
  const { constants } = scope.assembly;
  for (const rule of group.rules) if (!rules.has(rule)) rules.set(rule, compileRule(scope, rule));
  return constants.record([
    firstRule,
    constants.array(group.rules.map((rule) => rules.get(rule) ?? 0)),
    compileConditions(scope, group.match),
    scope.compile(group.subjects),
    scope.compile(group.subjectPath),
    compileConditions(scope, group.conditions),
    // Every finding asks this, which can take a comparison of two whole objects.
    scope.compileKept(group.idle),
    scope.compile(group.frozen),
    Number(group.reinvocation === 'Never' || group.reinvocation === 'IfNeeded'),
  ]);
}

function compileRule(groupScope: Scope, rule: Rule): number {
  const scope = new Scope(groupScope.assembly, Lifetime.Item, rule.definitions, groupScope);
  const [event, ...expressions] = bodyOf(rule);
  const [value, message, at] = expressions;
  return scope.assembly.constants.record([
    event,
    compileConditions(scope, rule.conditions),
    ...[rule.forEach, rule.where, value, message, at].map((expr) => scope.compile(expr)),
  ]);
}

function bodyOf({ body }: Rule): [event: Event, value?: Expr, message?: Expr, at?: Expr] {
  switch (body.type) {
    case 'validate':
      return [Event.Violation, body.test, body.messageExpression, body.at];
    case 'mutate':
      return [Event.Mutation, list(body.changes.map(({ target, value }) => list([target ?? constant([]), value])))];
    case 'annotate':
      return [Event.Annotation, body.value];
    case 'delegate':
      return [Event.Delegation];
  }
}
