// Lowers a Policy: its own rules, or those of the built-in that it names.
import { didYouMean, type Diagnostic } from '../../documents/diagnostic.js';
import type { JsonObject } from '../../documents/json.js';
import { checkSchemaDefinition } from '../../documents/schema.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Action, RuleGroup } from '../rules.js';
import { audiencesOf, kindsOf } from './audience.js';
import { builtinNames, findBuiltin } from './builtins.js';
import { Field } from './field.js';
import { Grouping } from './grouping.js';
import { readMatch } from './match.js';
import { POD_NAMES } from './names.js';
import { closed, readParams } from './params.js';
import { checkReach } from './reach.js';
import { lowerRule, lowerWhen } from './rule.js';
import { Scope, type Params } from './scope.js';
import type { PolicySpec, RuleSpec } from './specs.js';
import { constantTexts } from './template.js';

interface Source {
  /** Where the rules are: the Policy itself, or a built-in. */
  body: Field<PolicySpec>;
  params: Params;
}

const SOFTEST_FIRST: readonly Action[] = ['Audit', 'Warn', 'Deny'];

export interface LoweredPolicy {
  groups: RuleGroup[];
  /** For a built-in, which one it is and its parameters with their defaults. */
  configuration?: { use: string; params: JsonObject };
}

export function lowerPolicy(name: string, spec: Field<PolicySpec>, workloads: readonly Workload[]): LoweredPolicy {
  const use = spec.get('use');
  const source = use ? builtinSource(spec, use) : ownSource(spec);
  if (!source) return { groups: [] };
  const groups = lowerRules(name, spec, source, workloads);
  if (use && groups.length === 0) {
    spec.child('match').error(`this leaves nothing of what \`${use.value}\` matches`, undefined, { key: true });
  }
  return { groups, configuration: use && { use: use.value, params: source.params.value } };
}

function ownSource(spec: Field<PolicySpec>): Source | undefined {
  if (!spec.value.rules) {
    spec.error('a Policy needs `rules`, or `use` with the name of a built-in', undefined, { key: true });
    return undefined;
  }
  const schema = spec.value.paramsSchema;
  const mistakes = checkSchemaDefinition(spec.document, [...spec.path, 'paramsSchema']);
  mistakes.forEach(spec.report);
  const params = mistakes.length === 0 && readParams(spec.child('params'), schema && closed(schema));
  return params ? { body: spec, params } : undefined;
}

function builtinSource(spec: Field<PolicySpec>, use: Field<string>): Source | undefined {
  for (const key of ['rules', 'paramsSchema', 'variables', 'functions', 'when'] as const) {
    spec
      .get(key)
      ?.error(`a Policy with \`use\` cannot have \`${key}\``, 'put your own rules in another Policy', { key: true });
  }
  const builtin = findBuiltin(use.value);
  if (!builtin) {
    const help = didYouMean(use.value, builtinNames()) ?? `there are: ${builtinNames().join(', ')}`;
    use.error(`there is no built-in policy \`${use.value}\``, help);
    return undefined;
  }
  const given = spec.child<JsonObject | undefined>('params');
  const params = readParams(given, builtin.paramsSchema);
  // The built-in's own text is sound, so a mistake that shows there comes from the parameters.
  const report = ({ position, ...diagnostic }: Diagnostic): void => {
    const help = diagnostic.help ?? `${position?.file}:${position?.line} uses it`;
    spec.report({ ...diagnostic, help, position: given.position({ key: true }) });
  };
  return params && { body: new Field(builtin.document, ['spec'], report), params };
}

function lowerRules(name: string, spec: Field<PolicySpec>, { body, params }: Source, workloads: readonly Workload[]) {
  const scope = new Scope(params, body.get('functions'));
  scope.declareVariables(body.get('variables'));
  const when = lowerWhen(body.get('when'), scope);
  const context = { workloads, kindNames: (entry: Field<string>) => constantTexts(entry, scope) };
  const match = readMatch(body.get('match'), context);
  const user = body === spec ? undefined : readMatch(spec.get('match'), context);
  const policyAction = spec.value.action ?? body.value.action ?? 'Deny';
  const grouping = new Grouping({
    policy: name,
    position: spec.document.locate(['metadata', 'name']),
    failurePolicy: spec.value.failurePolicy ?? body.value.failurePolicy ?? 'Fail',
    conditions: when.map(({ condition }) => condition),
  });

  const fields = body.get('rules')?.items() ?? [];
  checkNames(fields);
  for (const field of fields) {
    const { mutate, onIdleUpdate = false } = field.value;
    const phase = mutate ? 'mutate' : 'validate';
    const action = SOFTEST_FIRST.find((soft) => soft === policyAction || soft === field.value.action) ?? policyAction;
    const matches = { own: [match, readMatch(field.get('match'), context)], user };
    const rule = lowerRule(field, scope, action, kindsOf(matches.own)?.every(({ perPod }) => perPod) ?? false);
    const reads = new Set([rule, ...when].flatMap((part) => [...part.reads]));
    const readsPod = POD_NAMES.some((podName) => reads.has(podName));
    const audiences = audiencesOf(matches, { phase, readsPod }, workloads);
    if (!user) checkReach(field, { matches: matches.own, audiences, readsPod, reads });
    grouping.add({ phase, action, onIdleUpdate, matches, audiences, reads, finish: rule.finish });
  }
  return grouping.finish(scope);
}

function checkNames(rules: readonly Field<RuleSpec>[]): void {
  const seen = new Set<string>();
  for (const rule of rules) {
    const { name } = rule.value;
    if (seen.has(name)) rule.child('name').error(`there is already a rule \`${name}\``);
    seen.add(name);
  }
}
