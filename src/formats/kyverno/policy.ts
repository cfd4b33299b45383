// One ValidatingPolicy or MutatingPolicy, as one rule group.
import type { Expr } from '../../cel/ast.js';
import { call, constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { SourceDocument } from '../../documents/document.js';
import { lowerMatch } from '../admission/match.js';
import type { Surroundings } from '../admission/policy.js';
import { requestNamespace } from '../admission/roots.js';
import { Scope } from '../admission/scope.js';
import { lowerMatchConditions } from '../admission/validations.js';
import type { Action, Condition, RuleGroup } from '../rules.js';
import { coverControllers } from './controllers.js';
import { kyvernoDialect } from './dialect.js';
import { lowerExceptions } from './exceptions.js';
import { mutationRules } from './mutations.js';
import { kindOf, namespaceOf, policyNameOf, type PolicySpec } from './spec.js';
import { validationRules } from './validations.js';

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
  const rules = phase === 'mutate' ? mutationRules(scope, conditions, coverage) : validationRules(scope, actions);

  // Of a validating policy's errors, Kyverno ignores only those of its conditions. Any other counts as a failure.
  const ignored = (condition: Condition): Condition =>
    phase === 'validate' && spec.failurePolicy === 'Ignore'
      ? { ...condition, test: call('@try', condition.test, constant(false)) }
      : condition;

  const views = ['object', 'oldObject'].flatMap((name) =>
    coverage ? [{ name, value: coverage.viewOf(identifier(name)) }] : [],
  );

  const constraints = { ...spec.matchConstraints, ...(coverage && { resourceRules: coverage.resourceRules }) };
  const { match, reach } = lowerMatch([constraints], phase, customTypes, isNamed);
  if (namespace) {
    const test = call('_==_', requestNamespace(), constant(namespace));
    const isOwn = internalCel(`test && @request.resource.resource != 'namespaces'`, { test });
    match.unshift({ unmet: `the object is not in the namespace ${namespace}`, test: isOwn });
    reach.namespaces = [namespace];
  }
  if (spec.evaluation?.background?.enabled === false) {
    // Only an audit knows no author.
    const test = internalCel('@try(@request.userInfo != null, false)');
    match.push({ unmet: 'the policy is off for background scans', test });
  }
  return {
    policy: policyNameOf(policy),
    phase,
    position: policy.locate(['metadata', 'name']),
    actions,
    failurePolicy: phase === 'mutate' ? (spec.failurePolicy ?? 'Fail') : 'Fail',
    reach,
    match: [...match, ...(coverage?.match ?? [])],
    conditions: [...lifting.conditions, ...conditions.map(ignored)],
    definitions: [...views, ...scope.definitions],
    // Kyverno runs a policy once for each call, whatever its `reinvocationPolicy` says.
    ...(phase === 'mutate' && { reinvocation: 'Never' }),
    rules,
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
