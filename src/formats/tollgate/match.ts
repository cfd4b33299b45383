// Lowers `match` to conditions. The cheap ones come first, and those that need a fact or the user last.
import type { Expr } from '../../cel/ast.js';
import { allOf, anyOf, call, constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Condition } from '../rules.js';
import type { Field } from './field.js';
import { arrivesViaSubresource, distinct, targetsOf, type Target } from './kinds.js';
import { subjectOf } from './pods.js';
import { kindKey, metadataMap, requestText, userGroups, username } from './request.js';
import type { Criteria, MatchSpec, SelectorSpec } from './specs.js';

/** Criteria whose kinds are resolved, and in which an empty list has been left out. */
export type Filter = Omit<Criteria, 'kinds'> & { kinds?: Target[] };
export type Match = Filter & { exclude: Filter[] };

export interface MatchContext {
  workloads: readonly Workload[];
  /** The names that an entry of `kinds` stands for, once its templates are filled in. */
  kindNames?(entry: Field<string>): string[];
}

export function readMatch(field: Field<MatchSpec> | undefined, context: MatchContext): Match {
  if (!field) return { exclude: [] };
  const entries = (field.get('exclude')?.items() ?? []).map((entry) => readFilter(entry, context));
  return { ...readFilter(field, context), exclude: entries.filter((entry) => Object.keys(entry).length > 0) };
}

function readFilter(field: Field<Criteria>, { workloads, kindNames = ({ value }) => [value] }: MatchContext): Filter {
  const given = Object.entries(field.value).filter(
    ([key, value]) => key !== 'kinds' && key !== 'exclude' && !isBlank(value),
  );
  checkNamespaces(field.get('namespaces'));
  checkSelector(field.get('selector'));
  checkSelector(field.get('namespaceSelector'));
  const kinds = (field.get('kinds')?.items() ?? []).flatMap((entry) =>
    // A name that was reported stands for any kind, so that it causes no further mistakes.
    kindNames(entry).flatMap((name) => targetsOf(name, entry, workloads) ?? [{ group: '*', kind: '*', perPod: false }]),
  );
  return { ...Object.fromEntries(given), ...(kinds.length > 0 && { kinds: distinct(kinds) }) };
}

/** An empty list, or a selector without requirements. */
function isBlank(value: object | string): boolean {
  return Array.isArray(value)
    ? value.length === 0
    : Object.values(value).every((part) => Object.keys(part).length === 0);
}

function checkNamespaces(namespaces: Field<string[]> | undefined): void {
  for (const name of namespaces?.items() ?? []) {
    if (/^[a-z0-9*-]+$/.test(name.value)) continue;
    const help = 'a name has small letters, digits and `-`, and `*` stands for any text';
    name.error(`no namespace can be called \`${name.value}\``, help);
  }
}

function checkSelector(selector: Field<SelectorSpec> | undefined): void {
  for (const requirement of selector?.get('matchExpressions')?.items() ?? []) {
    const { operator, values = [] } = requirement.value;
    const needsValues = operator === 'In' || operator === 'NotIn';
    if (needsValues === values.length > 0) continue;
    requirement.child('operator').error(`\`${operator}\` ${needsValues ? 'needs' : 'takes no'} \`values\``);
  }
}

const oneOf = (names: readonly string[]): string => (names.length === 1 ? `${names[0]}` : `one of ${names.join(', ')}`);

function matchesAny(text: Expr, patterns: readonly string[]): Expr {
  const names = constant([...patterns]);
  return patterns.some((name) => name.includes('*')) ? call('matchesGlob', text, names) : call('@in', text, names);
}

function inGroup(patterns: readonly string[]): Expr {
  return internalCel('groups.exists(@group, isIt)', {
    groups: userGroups(),
    isIt: matchesAny(identifier('@group'), patterns),
  });
}

function kindCondition(targets: readonly Target[]): Condition {
  const isExact = ({ group, kind }: Target): boolean => group !== '*' && kind !== '*';
  const is = (field: 'group' | 'kind', value: string): Expr[] =>
    value === '*' ? [] : [call('_==_', internalCel(`@request.kind.${field}`), constant(value))];
  const exact = targets.filter(isExact).map(kindKey);
  const test = anyOf([
    ...(exact.length > 0 ? [call('@in', identifier('@tollgateKind'), constant(exact))] : []),
    ...targets
      .filter((target) => !isExact(target))
      .map(({ group, kind }) => allOf([...is('kind', kind), ...is('group', group)])),
  ]);
  const anyPod = targets.length > 1 && targets.some(({ kind, perPod }) => perPod && kind === 'Pod');
  const names = targets
    .filter(({ perPod }) => !(anyPod && perPod))
    .map(({ kind, group }) => (kind === '*' ? `*.${group}` : kind));
  return { unmet: `the kind is not ${oneOf([...(anyPod ? ['Pod or a workload'] : []), ...names])}`, test };
}

/** A write to `status` or `finalize` carries the object's kind, but changes nothing that its author chose. */
export function subresourceCondition(targets: readonly Target[] = []): Condition {
  const carried = targets.filter(arrivesViaSubresource);
  const main = call('@in', requestText('subResource'), constant(['', 'ephemeralcontainers', 'resize']));
  const test = carried.length > 0 ? anyOf([main, kindCondition(carried).test]) : main;
  return { unmet: 'the request is for a subresource', test };
}

/** The conditions of a filter that concern the request as a whole: all but `selector`. */
export function requestConditions(filter: Filter): Condition[] {
  const { kinds, operations, namespaces, names, namespaceSelector, users, groups } = filter;
  const namespace = requestText('namespace');
  const conditions: (Condition | undefined)[] = [
    kinds && kindCondition(kinds),
    operations && {
      unmet: `the operation is not ${oneOf(operations)}`,
      test: matchesAny(internalCel('@request.operation'), operations),
    },
    namespaces && {
      unmet: `the namespace is not ${oneOf(namespaces)}`,
      test: namespaces.some((name) => /^\*+$/.test(name))
        ? call('_!=_', namespace, constant(''))
        : matchesAny(namespace, namespaces),
    },
    names && { unmet: `the name is not ${oneOf(names)}`, test: matchesAny(objectName(), names) },
    namespaceSelector && {
      unmet: "the namespace's labels do not match namespaceSelector",
      test: internalCel('@tollgateNamespace != null && selector.selects(labels)', {
        selector: constant(namespaceSelector),
        labels: metadataMap(identifier('@tollgateNamespace'), 'labels'),
      }),
    },
    users && { unmet: `the user is not ${oneOf(users)}`, test: matchesAny(username(), users) },
    groups && { unmet: `the user is not in ${oneOf(groups)}`, test: inGroup(groups) },
  ];
  return conditions.filter((condition) => condition !== undefined);
}

/** A generated name is not there yet when mutations run, so its prefix stands for it. */
function objectName(): Expr {
  return internalCel(`name != '' ? name : @at(@tollgateObject, ['metadata', 'generateName']).orValue('')`, {
    name: requestText('name'),
  });
}

export function selectorConditions({ selector }: Filter, perPod: boolean): Condition[] {
  if (!selector) return [];
  const test = call('selects', constant(selector), metadataMap(subjectOf(perPod), 'labels'));
  return [{ unmet: `the ${perPod ? 'pod' : 'object'}'s labels do not match selector`, test }];
}

export function meets(filter: Filter, perPod: boolean): Expr {
  return allOf([...selectorConditions(filter, perPod), ...requestConditions(filter)].map(({ test }) => test));
}

export function exclusion(filter: Filter, perPod: boolean): Condition {
  return { unmet: `it is excluded by ${Object.keys(filter).join(' and ')}`, test: call('!_', meets(filter, perPod)) };
}
