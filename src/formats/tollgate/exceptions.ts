// An Exception becomes a condition on the rules that it lifts, whatever format they came from.
import type { Expr } from '../../cel/ast.js';
import { allOf, call, constant } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { conversionProblem } from '../../cel/literal-arguments.js';
import { didYouMean } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { LoweringContext } from '../format.js';
import type { RuleGroup, RuleSet } from '../rules.js';
import { specsOf, type Field } from './field.js';
import { exclusion, meets, readMatch } from './match.js';
import { runsForEachPod } from './pods.js';
import type { ExceptionSpec } from './specs.js';

/** `documents` are all that the formats took, so that a policy which failed to load is not also called unknown. */
export function applyExceptions(
  ruleSet: RuleSet,
  documents: readonly SourceDocument[],
  context: LoweringContext,
): void {
  const isOurs = ({ value }: SourceDocument): boolean =>
    stringAt(value, ['apiVersion'])?.startsWith('tollgate.dev/') ?? false;
  const nameOf = ({ value }: SourceDocument): string => stringAt(value, ['metadata', 'name']) ?? '';
  const written = new Set(documents.filter(({ value }) => /Policy$/.test(String(value.kind))).map(nameOf));
  const workloads = ruleSet.notes.workloads as Workload[];

  for (const spec of specsOf<ExceptionSpec>('Exception', documents.filter(isOurs), context.report)) {
    const { policy, rules = [] } = spec.value;
    const groups = ruleSet.groups.filter((group) => group.policy === policy);
    if (groups.length > 0) checkRuleNames(spec, groups);
    else if (!written.has(policy)) {
      // In a cluster the policy may simply not have arrived yet.
      const help = didYouMean(
        policy,
        ruleSet.groups.map((group) => group.policy),
      );
      spec.child('policy')[context.mode === 'serve' ? 'warn' : 'error'](`there is no policy \`${policy}\``, help);
    }
    const match = readMatch(spec.get('match'), { workloads });
    const inTime = lowerExpiry(spec.get('expires'));
    if (!match.namespaces && !match.users) {
      const help = 'anyone can put a label on an object, or choose its name';
      spec.child('match').error('an Exception must name `namespaces` or `users`', help, { key: true });
      continue;
    }
    for (const group of groups) {
      const perPod = runsForEachPod(group);
      const applies = [
        meets(match, perPod),
        ...match.exclude.map((filter) => exclusion(filter, perPod).test),
        ...inTime,
      ];
      const condition = { unmet: `the Exception ${nameOf(spec.document)} applies`, test: call('!_', allOf(applies)) };
      group.rules = group.rules.map((rule) =>
        rules.length === 0 || rules.includes(rule.name)
          ? { ...rule, conditions: [condition, ...rule.conditions] }
          : rule,
      );
    }
  }
}

function checkRuleNames(spec: Field<ExceptionSpec>, groups: readonly RuleGroup[]): void {
  const names = new Set(groups.flatMap(({ rules }) => rules.map(({ name }) => name)));
  for (const rule of spec.get('rules')?.items() ?? []) {
    if (names.has(rule.value)) continue;
    const help = didYouMean(rule.value, names) ?? `it has: ${[...names].join(', ')}`;
    rule.error(`policy \`${spec.value.policy}\` has no rule \`${rule.value}\``, help);
  }
}

/** The clock is read for each request, so a running server and a built module both stop honouring it in time. */
function lowerExpiry(field: Field<string> | undefined): Expr[] {
  if (!field) return [];
  const last = /^\d{4}-\d\d-\d\d$/.test(field.value) ? `${field.value}T23:59:59.999999999Z` : field.value;
  if (!conversionProblem('timestamp', last)) return [internalCel('now() <= timestamp(last)', { last: constant(last) })];
  field.error(`\`${field.value}\` is not a date`, 'write `2027-01-31`, or `2027-01-31T18:00:00Z`');
  return [constant(false)];
}
