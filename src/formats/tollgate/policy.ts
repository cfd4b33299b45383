// Lowers a Policy: its own rules, or those of the built-in that it names.
import { didYouMean, type Diagnostic } from '../../documents/diagnostic.js';
import type { JsonObject } from '../../documents/json.js';
import { checkSchemaDefinition } from '../../documents/schema.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Action, Phase, RuleGroup } from '../rules.js';
import { builtinNames, findBuiltin } from './builtins.js';
import { Field } from './field.js';
import { audiencesOf, kindsOf, matchingOf } from './groups.js';
import { readMatch } from './match.js';
import { POD_NAMES, subjectDefinitions } from './names.js';
import { closed, readParams } from './params.js';
import { frozenPaths } from './pods.js';
import { lowerRule, lowerWhen } from './rule.js';
import { Scope, type Params } from './scope.js';
import type { PolicySpec } from './specs.js';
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
  const action = spec.value.action ?? body.value.action ?? 'Deny';
  const failurePolicy = spec.value.failurePolicy ?? body.value.failurePolicy ?? 'Fail';
  const position = spec.document.locate(['metadata', 'name']);

  const groups = new Map<RuleGroup, { reads: Set<string>; perPod: boolean }>();
  /** For each phase and sort of subject, the last group, which the next rule joins if it matches alike. */
  const open = new Map<string, { key: string; group: RuleGroup }>();
  const names = new Set<string>();

  for (const field of body.get('rules')?.items() ?? []) {
    if (names.has(field.value.name)) field.child('name').error(`there is already a rule \`${field.value.name}\``);
    names.add(field.value.name);
    const { mutate, onIdleUpdate = false } = field.value;
    const phase: Phase = mutate ? 'mutate' : 'validate';
    const matches = { own: [match, readMatch(field.get('match'), context)], user };
    const ownAction = SOFTEST_FIRST.find((soft) => soft === action || soft === field.value.action) ?? action;
    const rule = lowerRule(field, scope, ownAction, kindsOf(matches.own)?.every(({ perPod }) => perPod) ?? false);
    const reads = [...rule.reads, ...when.flatMap((entry) => [...entry.reads])];
    const readsPod = POD_NAMES.some((podName) => reads.includes(podName));
    const audiences = audiencesOf(matches, { phase, readsPod }, workloads);
    if (audiences.length === 0 && !user) {
      const help = readsPod
        ? 'it reads the pod, so it needs a kind that holds pods: Pod, a workload, or one that a Workload describes'
        : `no ${mutate ? 'CREATE or UPDATE' : 'request'} meets both the policy's match and the rule's`;
      field.child('name').error(`rule \`${field.value.name}\` can never run`, help);
    }

    for (const audience of audiences) {
      const { perPod } = audience;
      const key = JSON.stringify([audience, { ...field.value.match, kinds: undefined }, onIdleUpdate, ownAction]);
      const last = open.get(`${phase} ${perPod}`);
      let group = last?.key === key ? last.group : undefined;
      if (!group) {
        const matching = matchingOf(matches, audience);
        group = {
          ...{ policy: name, phase, position, actions: [ownAction], failurePolicy, ...matching },
          conditions: [...matching.conditions, ...when.map(({ condition }) => condition)],
          frozen: mutate && frozenPaths(onIdleUpdate),
          definitions: [],
          rules: [],
        };
        groups.set(group, { reads: new Set(), perPod });
        // Mutations keep their order, also where a pod rule and an object rule take turns.
        if (mutate && audiences.length === 1) open.delete(`${phase} ${!perPod}`);
        open.set(`${phase} ${perPod}`, { key, group });
      }
      group.rules.push(rule.finish(perPod));
      for (const read of reads) groups.get(group)?.reads.add(read);
    }
  }
  return [...groups].map(([group, { reads, perPod }]) => ({
    ...group,
    definitions: [...subjectDefinitions(reads, perPod), ...scope.definitions(reads)],
  }));
}
