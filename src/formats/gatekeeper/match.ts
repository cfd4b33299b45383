// A Constraint's `spec.match`, as conditions.
import { constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Json, JsonObject } from '../../documents/json.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { Condition, Reach } from '../rules.js';

export type ConstraintMatch = {
  kinds?: { apiGroups?: string[]; kinds?: string[] }[];
  scope?: '*' | 'Cluster' | 'Namespaced';
  namespaces?: string[];
  excludedNamespaces?: string[];
  labelSelector?: JsonObject;
  namespaceSelector?: JsonObject;
  name?: string;
  source?: 'All' | 'Original' | 'Generated';
};

const IS_NAMESPACE = `(@request.kind.kind == 'Namespace' && @request.kind.group == '')`;
const metadata = (field: string): string => `@try(object.metadata.${field}, @try(oldObject.metadata.${field}, ''))`;
/** The namespace that the object is in or, for a Namespace, that it is. Empty for other cluster-scoped objects. */
const NAMESPACE = `(${IS_NAMESPACE} ? ${metadata('name')}
  : @try(@request.namespace, '') != '' ? @request.namespace : ${metadata('namespace')})`;
/** It is enough that the old object matches, so that a label cannot be taken off to escape. */
const eitherObject = (test: string): string => `[object, oldObject].exists(@o, @o != null && ${test})`;
const selects = (selector: string, object: string): string =>
  `${selector}.selects(@try(${object}.metadata.labels, null))`;

function condition(unmet: string, source: string, values: Record<string, Json> = {}): Condition {
  const holes = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, constant(value)]));
  return { unmet, test: internalCel(source, holes) };
}

function kindsOf({ kinds }: ConstraintMatch): Reach['kinds'] {
  const orAll = (names?: string[]): string[] => (!names?.length || names.includes('*') ? ['*'] : names);
  const pairs = (kinds ?? []).flatMap((entry) =>
    orAll(entry.apiGroups).flatMap((group) => orAll(entry.kinds).map((kind) => ({ group, kind }))),
  );
  return pairs.length === 0 || pairs.some(({ group, kind }) => group === '*' && kind === '*') ? undefined : pairs;
}

function* requestConditions({ kinds, operations = [] }: Reach): Generator<Condition> {
  yield condition(`the operation is not one of ${operations.join(', ')}`, '@request.operation in operations', {
    operations,
  });
  if (kinds) {
    yield condition(
      `the kind is not one of ${[...new Set(kinds.map(({ kind }) => kind))].join(', ')}`,
      `kinds.exists(@k, @k.kind in ['*', @request.kind.kind] && @k.group in ['*', @request.kind.group])`,
      { kinds },
    );
  }
  // What else the webhook is sent depends on the other policies, and must not change this one's verdicts.
  yield condition(
    'the request is for a subresource',
    `@try(@request.subResource, '') in ['', 'ephemeralcontainers', 'resize']
      || (@request.subResource != 'status' && @request.kind.kind in named)`,
    { named: kinds?.map(({ kind }) => kind) ?? [] },
  );
}

function* placeConditions(match: ConstraintMatch, exempt: string[]): Generator<Condition> {
  const { scope, namespaces, name } = match;
  const excluded = [...(match.excludedNamespaces ?? []), ...exempt];
  if (scope === 'Cluster') yield condition('the object is namespaced', `${IS_NAMESPACE} || ${NAMESPACE} == ''`);
  if (scope === 'Namespaced') yield condition('the object is cluster-scoped', `!${IS_NAMESPACE} && ${NAMESPACE} != ''`);
  if (namespaces?.length) {
    const test = `${NAMESPACE} == '' || ${NAMESPACE}.matchesGlob(namespaces)`;
    yield condition(`the namespace is not one of ${namespaces.join(', ')}`, test, { namespaces });
  }
  if (excluded.length > 0) {
    const test = `${NAMESPACE} == '' || !${NAMESPACE}.matchesGlob(excluded)`;
    yield condition(`the namespace is one of ${excluded.join(', ')}`, test, { excluded });
  }
  if (name) {
    const fields = name.endsWith('*') ? ['name', 'generateName'] : ['name'];
    const test = fields.map((field) => `${metadata(field)}.matchesGlob(name)`).join(' || ');
    yield condition(`the name is not ${name}`, test, { name });
  }
}

function* labelConditions({ labelSelector, namespaceSelector }: ConstraintMatch): Generator<Condition> {
  if (labelSelector) {
    yield condition('the labels do not fit labelSelector', eitherObject(selects('labels', '@o')), {
      labels: labelSelector,
    });
  }
  if (!namespaceSelector) return;
  yield condition(
    "the namespace's labels do not fit namespaceSelector",
    `${IS_NAMESPACE} ? ${eitherObject(`${selects('selector', '@o')} && ${selects('labels', '@o')}`)}
      : ${NAMESPACE} == '' || cel.bind(@found, lookup('v1', 'Namespace', '', ${NAMESPACE}),
        @found.hasValue() ? ${selects('selector', '@found.value()')} : @fail('the namespace was not found'))`,
    { selector: namespaceSelector, labels: labelSelector ?? {} },
  );
}

export function lowerMatch(
  match: ConstraintMatch,
  operations: Operation[],
  exemptNamespaces: string[],
): { reach: Reach; match: Condition[] } {
  const reach = { operations, kinds: kindsOf(match) };
  return {
    reach,
    match: [...requestConditions(reach), ...placeConditions(match, exemptNamespaces), ...labelConditions(match)],
  };
}
