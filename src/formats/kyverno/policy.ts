// One ValidatingPolicy or MutatingPolicy, as one rule group.
import type { Expr } from '../../cel/ast.js';
import { call, constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { BOOL, STRING } from '../../cel/types.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { lowerMatch } from '../admission/match.js';
import { lowerMutations } from '../admission/mutations.js';
import type { Surroundings } from '../admission/policy.js';
import { requestNamespace } from '../admission/roots.js';
import { Scope } from '../admission/scope.js';
import { lowerAuditAnnotations, lowerMatchConditions, rulesAt } from '../admission/validations.js';
import type { Action, Change, Rule, RuleGroup } from '../rules.js';
import { coverControllers, TEMPLATE_PATH } from './controllers.js';
import { kyvernoDialect } from './dialect.js';
import { lowerExceptions } from './exceptions.js';
import { kindOf, namespaceOf, policyNameOf, type PolicySpec } from './spec.js';

export function lowerPolicy(
  policy: SourceDocument,
  exceptions: readonly SourceDocument[],
  { customTypes, report }: Omit<Surroundings, 'objects'>,
): RuleGroup {
  const spec = policy.value.spec as unknown as PolicySpec;
  const phase = kindOf(policy).endsWith('MutatingPolicy') ? 'mutate' : 'validate';
  const namespace = namespaceOf(policy);
  const actions = actionsOf(spec);
  const coverage = coverControllers(policy, phase, report);
  const lifting = lowerExceptions(policy, exceptions, report);

  const scope = new Scope(policy, report, kyvernoDialect(namespace, { exceptions: lifting.root }));
  scope.declareVariables(['spec', 'variables']);
  const conditions = lowerMatchConditions(scope, ['spec', 'matchConditions']);
  const rules =
    phase === 'mutate' ? mutationsOf(scope, spec, actions, coverage && TEMPLATE_PATH) : validationsOf(scope, actions);
  const annotations = lowerAuditAnnotations(scope, ['spec', 'auditAnnotations']).map((rule) => ({ ...rule, actions }));

  const constraints = { ...spec.matchConstraints, ...(coverage && { resourceRules: coverage.resourceRules }) };
  const { match, reach } = lowerMatch([constraints], phase, customTypes, isNamed);
  if (namespace) {
    const test = call('_==_', requestNamespace(), constant(namespace));
    const isOwn = internalCel(`test && @request.resource.resource != 'namespaces'`, { test });
    match.unshift({ unmet: `the object is not in the namespace ${namespace}`, test: isOwn });
    reach.namespaces = [namespace];
  }
  return {
    policy: policyNameOf(policy),
    phase,
    position: policy.locate(['metadata', 'name']),
    actions,
    failurePolicy: spec.failurePolicy ?? 'Fail',
    reach,
    match: [...match, ...(coverage?.match ?? [])],
    conditions: [...lifting.conditions, ...conditions],
    definitions: [...(coverage?.definitions ?? []), ...scope.definitions],
    // Kyverno runs a policy once for each call, whatever its `reinvocationPolicy` says.
    ...(phase === 'mutate' && { reinvocation: 'Never' }),
    rules: [...rules, ...annotations],
  };
}

/** A policy that is switched off for admission is there for background scans, and must hold nothing up. */
function actionsOf({ evaluation, validationActions }: PolicySpec): Action[] {
  if (evaluation?.admission?.enabled === false) return ['Audit'];
  return validationActions?.length ? validationActions : ['Deny'];
}

/** For `resourceNames`. An object that has no name yet goes by the start of its `generateName`. */
function isNamed(names: readonly string[]): Expr {
  return internalCel(
    `@request.?name.orValue('') != '' ? @request.name in names :
      names.exists(@name, @at(object, ['metadata', 'generateName']).orValue('').startsWith(@name))`,
    { names: constant([...names]) },
  );
}

/**
 * Kyverno stops at the first validation that fails, so a later one may rely on those before it. Here every failure is
 * reported, but not an error that follows one.
 */
function validationsOf(scope: Scope, actions: Action[]): Rule[] {
  const define = (name: string, value: Expr): Expr => (scope.definitions.push({ name, value }), identifier(name));
  let failedBefore: Expr | undefined;
  return rulesAt(scope, ['spec', 'validations'], actions, (item) => {
    const index = item.at(-1);
    const text = (field: string): string => stringAt(scope.document.value, [...item, field])?.trim() ?? '';
    const holds = define(`@holds${index}`, scope.expression([...item, 'expression'], { expected: [BOOL] }));
    const test = failedBefore ? internalCel('@try(holds, holds || failedBefore)', { holds, failedBefore }) : holds;
    failedBefore = define(`@failed${index}`, call('_||_', failedBefore ?? constant(false), call('!_', holds)));
    const computed =
      text('messageExpression') && scope.expression([...item, 'messageExpression'], { expected: [STRING] });
    return {
      type: 'validate',
      test,
      message: text('message') || `CEL expression validation failed at index ${index}`,
      ...(computed && { messageExpression: internalCel(`@try(computed.trim(), '')`, { computed }) }),
      ...(text('reason') && { reason: text('reason') }),
    };
  });
}

function mutationsOf(scope: Scope, { evaluation }: PolicySpec, actions: Action[], target: Expr | undefined): Rule[] {
  const adapt = ({ strategy, value }: Change): Change => ({
    strategy: strategy === 'applyConfiguration' && evaluation?.useServerSideApply ? 'serverSideApply' : strategy,
    value,
    target,
  });
  return lowerMutations(scope, ['spec', 'mutations'], actions).map((rule) =>
    rule.body.type === 'mutate' ? { ...rule, body: { ...rule.body, changes: rule.body.changes.map(adapt) } } : rule,
  );
}
