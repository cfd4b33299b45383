// `matchConstraints` and `matchResources`.
import type { Expr } from '../../cel/ast.js';
import { allOf, anyOf, call, constant, select } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { ResourceType } from '../../kubernetes/resources.js';
import type { Condition, Phase, Reach } from '../rules.js';
import { admits, equivalentRules, EXEMPT_RESOURCES, splitResource } from './resource-rules.js';
import { requestNamespace, storedNamespace } from './roots.js';
import type { LabelSelector, MatchResources, ResourceRule } from './spec.js';

const OPERATIONS: Readonly<Record<Phase, readonly Operation[]>> = {
  validate: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'],
  mutate: ['CREATE', 'UPDATE', 'CONNECT'],
};

/** Whether the request is for one of a rule's `resourceNames`. */
type NameTest = (names: readonly string[]) => Expr;

const hasName: NameTest = (names) => oneOf(internalCel(`@request.?name.orValue('')`), names);

/** A request has to meet every one of `matches`: a policy's, then its binding's. */
export function lowerMatch(
  matches: readonly MatchResources[],
  phase: Phase,
  customTypes: readonly ResourceType[] = [],
  isNamed: NameTest = hasName,
): { match: Condition[]; reach: Reach } {
  const expanded = (rules: ResourceRule[] | undefined, { matchPolicy }: MatchResources): ResourceRule[] =>
    (rules ?? []).flatMap((rule) => [rule, ...(matchPolicy === 'Exact' ? [] : equivalentRules(rule, customTypes))]);
  const match: Condition[] = [];
  for (const part of matches) {
    // A webhook may be sent an object in another version than the client used.
    const resource = internalCel(
      part.matchPolicy === 'Exact' ? '@request.?requestResource.orValue(@request.resource)' : '@request.resource',
    );
    const test = (rules: ResourceRule[] | undefined): Expr =>
      anyOf(expanded(rules, part).map((rule) => ruleTest(rule, resource, phase, isNamed)));
    if (part.resourceRules?.length) {
      match.push({ unmet: `the request is not ${describe(part.resourceRules)}`, test: test(part.resourceRules) });
    }
    if (part.excludeResourceRules?.length) {
      match.push({
        unmet: 'excludeResourceRules covers the request',
        test: call('!_', test(part.excludeResourceRules)),
      });
    }
  }
  const [first = {}] = matches;
  // Without their equivalents: a webhook that is registered for a rule's own version gets objects converted to it.
  const bounding = first.resourceRules ?? [];
  match.push(...exemptions(bounding));
  match.push(...matches.flatMap(({ objectSelector }) => objectCondition(objectSelector)));
  // Last, because it asks for a fact.
  match.push(...matches.flatMap(({ namespaceSelector }) => namespaceCondition(namespaceSelector)));
  return { match, reach: reachOf(bounding, phase) };
}

function reachOf(rules: readonly ResourceRule[], phase: Phase): Reach {
  if (rules.length === 0) return {};
  return {
    operations: OPERATIONS[phase].filter((operation) => rules.some((rule) => admits(rule.operations, operation))),
    resources: rules.map(({ apiGroups, apiVersions, resources }) => ({ apiGroups, apiVersions, resources })),
  };
}

function describe(rules: readonly ResourceRule[]): string {
  const one = ({ operations, resources, resourceNames, apiGroups, apiVersions }: ResourceRule): string => {
    const named = resourceNames?.length ? ` named ${resourceNames.join(', ')}` : '';
    const groups = apiGroups.map((group) => group || 'core').join(', ');
    return `${operations.join(', ')} of ${resources.join(', ')}${named} (${groups} ${apiVersions.join(', ')})`;
  };
  return rules.map(one).join(' or ');
}

function oneOf(value: Expr, allowed: readonly string[]): Expr {
  const [only] = allowed;
  return only !== undefined && allowed.length === 1
    ? call('_==_', value, constant(only))
    : call('@in', value, constant([...allowed]));
}

/** No test at all for a wildcard. */
function patternTests(value: Expr, patterns: readonly string[]): Expr[] {
  return patterns.includes('*') ? [] : [oneOf(value, patterns)];
}

function ruleTest(rule: ResourceRule, resource: Expr, phase: Phase, isNamed: NameTest): Expr {
  const bySubresource = new Map<string, string[]>();
  for (const [name, subresource] of rule.resources.map(splitResource)) {
    bySubresource.set(subresource, [...(bySubresource.get(subresource) ?? []), name]);
  }
  const resourceTests = [...bySubresource].map(([subresource, names]) =>
    allOf([
      ...patternTests(select(resource, 'resource'), names),
      ...patternTests(internalCel(`@request.?subResource.orValue('')`), [subresource]),
    ]),
  );
  const isClusterScoped = internalCel(`namespace == '' || resource.resource == 'namespaces' && resource.group == ''`, {
    namespace: requestNamespace(),
    resource,
  });
  return allOf([
    anyOf(resourceTests),
    ...patternTests(select(resource, 'group'), rule.apiGroups),
    ...patternTests(select(resource, 'version'), rule.apiVersions),
    oneOf(
      internalCel('@request.operation'),
      OPERATIONS[phase].filter((operation) => admits(rule.operations, operation)),
    ),
    ...(rule.resourceNames?.length ? [isNamed(rule.resourceNames)] : []),
    ...(rule.scope === 'Cluster'
      ? [isClusterScoped]
      : rule.scope === 'Namespaced'
        ? [call('!_', isClusterScoped)]
        : []),
  ]);
}

function exemptions(rules: readonly ResourceRule[]): Condition[] {
  return Object.entries(EXEMPT_RESOURCES)
    .filter(([group]) => rules.some((rule) => admits(rule.apiGroups, group)))
    .map(([group, resources]) => ({
      unmet: 'Kubernetes exempts this resource from admission policies',
      test: internalCel('@request.resource.group != group || !(@request.resource.resource in resources)', {
        group: constant(group),
        resources: constant([...resources]),
      }),
    }));
}

export function selectsAll({ matchLabels, matchExpressions }: LabelSelector): boolean {
  return Object.keys(matchLabels ?? {}).length === 0 && !matchExpressions?.length;
}

function selects(selector: LabelSelector, object: Expr): Expr {
  return internalCel(`selector.selects(@at(subject, ['metadata', 'labels']).orValue(null))`, {
    selector: constant(selector),
    subject: object,
  });
}

/** Either object will do. One without metadata, such as a PodExecOptions, is never selected. */
function objectCondition(selector: LabelSelector | undefined): Condition[] {
  if (!selector || selectsAll(selector)) return [];
  const tests = [internalCel('object'), internalCel('oldObject')].map((subject) =>
    allOf([internalCel('subject != null && has(subject.metadata)', { subject }), selects(selector, subject)]),
  );
  return [{ unmet: 'objectSelector selects neither the object nor the old one', test: anyOf(tests) }];
}

/** A Namespace that is being written is judged by its new labels. Other cluster-scoped objects always match. */
function namespaceCondition(selector: LabelSelector | undefined): Condition[] {
  if (!selector || selectsAll(selector)) return [];
  const test = internalCel(
    `@request.resource.resource == 'namespaces' && @request.?subResource.orValue('') == '' && @request.operation in ['CREATE', 'UPDATE']
      ? own : namespace == '' || stored`,
    {
      namespace: requestNamespace(),
      own: selects(selector, internalCel('object')),
      stored: selects(selector, storedNamespace()),
    },
  );
  return [{ unmet: 'namespaceSelector does not select the namespace', test }];
}
