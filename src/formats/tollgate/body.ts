// A policy's expressions, lowered. Policies that use one built-in alike share them, and so share their compiled code.
import type { Workload } from '../../kubernetes/workloads.js';
import type { Action, Definition, Rule } from '../rules.js';
import { kindsOf } from './audience.js';
import type { Field } from './field.js';
import { readMatch, type Match, type MatchContext } from './match.js';
import { subjectDefinitions } from './names.js';
import { lowerRule, lowerWhen, type Guard } from './rule.js';
import { Scope, type Params } from './scope.js';
import type { PolicySpec, RuleSpec } from './specs.js';
import { constantTexts } from './template.js';

export interface BodyRule {
  field: Field<RuleSpec>;
  action: Action;
  /** The policy's and the rule's. */
  matches: Match[];
  reads: ReadonlySet<string>;
  finish(perPod: boolean): Rule;
}

export interface Body {
  context: MatchContext;
  when: Guard[];
  rules: BodyRule[];
  /** What a group needs whose rules read these names. */
  definitions(reads: ReadonlySet<string>, perPod: boolean): Definition[];
}

const SOFTEST_FIRST: readonly Action[] = ['Audit', 'Warn', 'Deny'];

export function lowerBody(
  spec: Field<PolicySpec>,
  params: Params,
  policyAction: Action,
  workloads: readonly Workload[],
): Body {
  const scope = new Scope(params, spec.get('functions'));
  scope.declareVariables(spec.get('variables'));
  const when = lowerWhen(spec.get('when'), scope);
  const context = { workloads, kindNames: (entry: Field<string>) => constantTexts(entry, scope) };
  const match = readMatch(spec.get('match'), context);

  const fields = spec.get('rules')?.items() ?? [];
  checkNames(fields);
  const rules = fields.map((field): BodyRule => {
    const action = SOFTEST_FIRST.find((soft) => soft === policyAction || soft === field.value.action) ?? policyAction;
    const matches = [match, readMatch(field.get('match'), context)];
    const rule = lowerRule(field, scope, action, kindsOf(matches)?.every(({ perPod }) => perPod) ?? false);
    const reads = new Set([rule, ...when].flatMap((part) => [...part.reads]));
    const finished: Rule[] = [];
    return { field, action, matches, reads, finish: (perPod) => (finished[Number(perPod)] ??= rule.finish(perPod)) };
  });

  const known = new Map<string, Definition[]>();
  const definitions = (reads: ReadonlySet<string>, perPod: boolean): Definition[] => {
    const key = [perPod, ...reads].join();
    const found = known.get(key) ?? [...subjectDefinitions(reads, perPod), ...scope.definitions(reads)];
    known.set(key, found);
    return found;
  };
  return { context, when, rules, definitions };
}

function checkNames(rules: readonly Field<RuleSpec>[]): void {
  const seen = new Set<string>();
  for (const rule of rules) {
    const { name } = rule.value;
    if (seen.has(name)) rule.child('name').error(`there is already a rule \`${name}\``);
    seen.add(name);
  }
}
