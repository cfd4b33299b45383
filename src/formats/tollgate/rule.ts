// Lowers one rule, apart from its `match`.
import type { Expr } from '../../cel/ast.js';
import { allOf, call, constant } from '../../cel/build.js';
import { BOOL, DYN, listType, mapType, optionalType, parameterOf, type CelType } from '../../cel/types.js';
import { nearest } from '../../documents/diagnostic.js';
import type { Action, Condition, Rule, Validation } from '../rules.js';
import type { Field } from './field.js';
import { readJsonPath } from './json-path.js';
import { lowerMutation } from './mutation.js';
import { podType } from './names.js';
import { currentPod, subjectOf } from './pods.js';
import type { Scope } from './scope.js';
import { typeAt } from './shapes.js';
import type { OneOrMore, RuleSpec } from './specs.js';
import { lowerMessage } from './template.js';

export interface PendingRule {
  /** The names that its expressions read, which decide whether it is about pods. */
  reads: ReadonlySet<string>;
  finish(perPod: boolean): Rule;
}

export interface Guard {
  condition: Condition;
  reads: ReadonlySet<string>;
}

interface Items {
  type: CelType;
  list(perPod: boolean): Expr;
}

function oneLine(source: string): string {
  return source.trim().replace(/\s+/g, ' ');
}

export function lowerWhen(when: Field<OneOrMore<string>> | undefined, scope: Scope): Guard[] {
  return (when?.items() ?? []).map((field) => {
    const { expr, reads } = scope.lower(field, { expected: BOOL });
    const condition: Condition = { unmet: `\`${oneLine(field.value)}\` is false`, test: expr };
    return { condition, reads };
  });
}

/** `onlyPods` says that the match already makes the subject a pod, which gives a JSONPath's items a type. */
export function lowerRule(field: Field<RuleSpec>, policyScope: Scope, action: Action, onlyPods: boolean): PendingRule {
  checkForm(field);
  const scope = policyScope.forRule();
  const forEach = field.get('forEach');
  const items = forEach && lowerItems(forEach, scope, onlyPods);
  if (items) scope.declareItem(items.type);
  scope.declareVariables(field.get('variables'));

  // A condition that needs no item is tested first, so that it can guard `forEach`.
  const when = lowerWhen(field.get('when'), scope);
  const needsItem = ({ reads }: Guard): boolean => reads.has('item') || scope.definitions(reads).length > 0;
  const where = when.filter(needsItem).map(({ condition }) => condition.test);

  const mutate = field.get('mutate');
  const changes = mutate && lowerMutation(mutate, scope);
  const validation = lowerValidation(field, scope);

  return {
    reads: scope.reads,
    finish: (perPod) => ({
      name: field.value.name,
      position: field.child('name').position(),
      actions: [action],
      conditions: when.filter((entry) => !needsItem(entry)).map(({ condition }) => condition),
      forEach: items?.list(perPod),
      definitions: scope.definitions(scope.reads),
      where: where.length > 0 ? allOf(where) : undefined,
      body: changes ? { type: 'mutate', changes: changes(perPod, items?.type ?? DYN) } : validation,
    }),
  };
}

function checkForm(field: Field<RuleSpec>): void {
  const { name, validate, mutate, forEach } = field.value;
  if (!/^[A-Za-z0-9][\w.-]*$/.test(name)) {
    field.child('name').error(`\`${name}\` cannot name a rule`, 'use letters, digits, `-`, `_` and `.`');
  }
  if ((validate === undefined) === (mutate === undefined)) {
    // A misspelling of either has already been reported as an unknown field.
    const isMisspelt = !mutate && Object.keys(field.value).some((key) => nearest(key, ['validate', 'mutate']));
    const message = `rule \`${name}\` needs either \`validate\` or \`mutate\``;
    if (!isMisspelt) field.child('name').error(message, mutate && 'make it two rules');
    return;
  }
  for (const key of mutate ? (['message', 'at'] as const) : (['onIdleUpdate'] as const)) {
    field
      .get(key)
      ?.error(`\`${key}\` belongs to a rule with \`${mutate ? 'validate' : 'mutate'}\``, undefined, { key: true });
  }
  if (mutate?.target === 'item' && !forEach)
    field.child('mutate').child('target').error('there is no item without `forEach`');
}

function lowerItems(field: Field<string>, scope: Scope, onlyPods: boolean): Items {
  if (field.value.startsWith('$')) {
    const steps = readJsonPath(field) ?? [];
    const list = (perPod: boolean): Expr => {
      if (perPod && typeAt(podType(), steps, field).kind === 'list' && !steps.includes(null)) {
        field.warn('this has one item, which is the whole list', 'end it with `[*]` for each element');
      }
      return call('@select', subjectOf(perPod), constant(steps));
    };
    return { type: onlyPods ? typeAt(podType(), steps) : DYN, list };
  }
  const collections = [listType(DYN), mapType(DYN, DYN)];
  const { expr, type } = scope.lower(field, { expected: [...collections, ...collections.map(optionalType)] });
  const isOptional = type.kind === 'optional';
  // The type has vouched for the spelling, so a field that a pod lacks is simply no items.
  const podFields = /^pod((?:\.\w+)+)\s*$/.exec(field.value)?.[1]?.split('.').slice(1);
  const present = podFields ? call('@at', currentPod(), constant(podFields)) : expr;
  const list = isOptional || podFields ? call('orValue', present, constant([])) : expr;
  return { type: parameterOf(isOptional ? parameterOf(type) : type), list: () => list };
}

function lowerValidation(field: Field<RuleSpec>, scope: Scope): Validation {
  const [test, message, at] = [field.get('validate'), field.get('message'), field.get('at')];
  // YAML reads a bare `false` as a boolean, which is CEL all the same.
  const source = String(test?.value ?? false);
  return {
    type: 'validate',
    test: test
      ? scope.lower(test as Field<string>, { expected: BOOL, span: { source, offset: 0 } }).expr
      : constant(false),
    message: message?.value.trimEnd() ?? `failed: ${oneLine(source)}`,
    messageExpression: message && lowerMessage(message, scope),
    at: at && scope.lower(at).expr,
  };
}
