// One policy and its bindings, as a rule group for each binding.
import type { Expr } from '../../cel/ast.js';
import { call, constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { DYN } from '../../cel/types.js';
import type { Position } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import type { JsonObject } from '../../documents/json.js';
import type { ResourceType } from '../../kubernetes/resources.js';
import type { Report } from '../format.js';
import type { Action, Rule, RuleGroup } from '../rules.js';
import { lowerMatch } from './match.js';
import { lowerMutations } from './mutations.js';
import { lowerParams } from './params.js';
import { Scope } from './scope.js';
import { nameOf, type BindingSpec, type PolicySpec } from './spec.js';
import { lowerAuditAnnotations, lowerMatchConditions, lowerValidations } from './validations.js';

export interface Binding {
  spec: BindingSpec;
  position: Position;
}

export interface Surroundings {
  /** The other objects among the policy paths. */
  objects: readonly JsonObject[];
  customTypes: readonly ResourceType[];
  report: Report;
}

/** The policy's expressions are checked even when it has no binding. */
export function lowerPolicy(
  document: SourceDocument,
  bindings: readonly Binding[],
  surroundings: Surroundings,
): RuleGroup[] {
  const { objects, customTypes, report } = surroundings;
  const spec = document.value.spec as unknown as PolicySpec;
  const phase = document.value.kind === 'MutatingAdmissionPolicy' ? 'mutate' : 'validate';
  const scope = new Scope(document, report, { roots: spec.paramKind ? { params: { type: DYN } } : {} });
  scope.declareVariables(['spec', 'variables']);
  const conditions = lowerMatchConditions(scope, ['spec', 'matchConditions']);
  const rules =
    phase === 'mutate'
      ? lowerMutations(scope, ['spec', 'mutations'], [])
      : lowerValidations(scope, ['spec', 'validations'], []);
  const annotations = lowerAuditAnnotations(scope, ['spec', 'auditAnnotations']);

  return bindings.flatMap(({ spec: binding, position }) => {
    const actions: Action[] = binding.validationActions ?? ['Deny'];
    const group: RuleGroup = {
      policy: nameOf(document),
      phase,
      position: document.locate(['metadata', 'name']),
      actions,
      failurePolicy: spec.failurePolicy ?? 'Fail',
      ...lowerMatch([spec.matchConstraints, binding.matchResources ?? {}], phase, customTypes),
      conditions,
      definitions: scope.definitions,
      ...(spec.reinvocationPolicy && { reinvocation: spec.reinvocationPolicy }),
      rules: [...rules.map((rule) => ({ ...rule, actions })), ...annotations],
    };
    if (!spec.paramKind) return [group];
    const params = binding.paramRef
      ? lowerParams(spec.paramKind, binding.paramRef, objects, customTypes)
      : constant([null]);
    return withParams(group, params, position);
  });
}

function withParams(group: RuleGroup, params: Expr, position: Position): RuleGroup[] {
  const reading = (value: Expr): RuleGroup => ({
    ...group,
    definitions: [{ name: 'params', value }, ...group.definitions],
  });
  if (params.kind === 'constant' && Array.isArray(params.value) && params.value.length === 1) {
    return [reading(constant(params.value[0] ?? null))];
  }
  const each = reading(identifier('@subject'));
  if (params.kind === 'constant' || group.actions.includes('Deny')) return [{ ...each, subjects: params }];
  // Parameters that cannot be had deny the request even under a binding that only warns, so a second group checks them.
  const found: Rule = {
    name: 'paramRef',
    position,
    actions: ['Deny'],
    conditions: [],
    definitions: [],
    body: { type: 'validate', test: internalCel('size(params) >= 0', { params }), message: '' },
  };
  return [
    { ...each, subjects: call('@try', params, constant([])) },
    { ...group, actions: ['Deny'], conditions: [], definitions: [], rules: [found] },
  ];
}
