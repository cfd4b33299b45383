// Lowers a Policy: its own rules, or those of the built-in that it names.
import { didYouMean, type Diagnostic } from '../../documents/diagnostic.js';
import { stringifyJson, type JsonObject } from '../../documents/json.js';
import { checkSchemaDefinition } from '../../documents/schema.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { RuleGroup } from '../rules.js';
import { audiencesOf } from './audience.js';
import { lowerBody, type Body } from './body.js';
import { builtinNames, findBuiltin } from './builtins.js';
import { Field } from './field.js';
import { Grouping } from './grouping.js';
import { readMatch } from './match.js';
import { POD_NAMES } from './names.js';
import { closed, readParams } from './params.js';
import { checkReach } from './reach.js';
import type { Params } from './scope.js';
import type { PolicySpec } from './specs.js';

interface Source {
  /** Where the rules are: the Policy itself, or a built-in. */
  body: Field<PolicySpec>;
  params: Params;
}

export interface PolicyContext {
  workloads: readonly Workload[];
  /** Those of the built-ins so far, by name, action and parameters. */
  bodies: Map<string, Body>;
}

export interface LoweredPolicy {
  groups: RuleGroup[];
  /** For a built-in, which one it is and its parameters with their defaults. */
  configuration?: { use: string; params: JsonObject };
}

export function lowerPolicy(name: string, spec: Field<PolicySpec>, context: PolicyContext): LoweredPolicy {
  const use = spec.get('use');
  const source = use ? builtinSource(spec, use) : ownSource(spec);
  if (!source) return { groups: [] };
  const groups = groupsOf(name, spec, source, context);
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
  return (
    params && { body: new Field(builtin.document, ['spec'], report), params: { ...params, checked: builtin.checked } }
  );
}

function bodyOf(spec: Field<PolicySpec>, { body, params }: Source, { workloads, bodies }: PolicyContext): Body {
  const action = spec.value.action ?? body.value.action ?? 'Deny';
  if (body === spec) return lowerBody(body, params, action, workloads);
  const key = stringifyJson([spec.value.use ?? '', action, params.value]);
  const lowered = bodies.get(key) ?? lowerBody(body, params, action, workloads);
  bodies.set(key, lowered);
  return lowered;
}

function groupsOf(name: string, spec: Field<PolicySpec>, source: Source, context: PolicyContext): RuleGroup[] {
  const body = bodyOf(spec, source, context);
  const user = source.body === spec ? undefined : readMatch(spec.get('match'), body.context);
  const grouping = new Grouping({
    policy: name,
    position: spec.document.locate(['metadata', 'name']),
    failurePolicy: spec.value.failurePolicy ?? source.body.value.failurePolicy ?? 'Fail',
    conditions: body.when.map(({ condition }) => condition),
  });
  for (const { field, action, matches: own, reads, finish } of body.rules) {
    const { mutate, onIdleUpdate = false } = field.value;
    const phase = mutate ? 'mutate' : 'validate';
    const matches = { own, user };
    const readsPod = POD_NAMES.some((podName) => reads.has(podName));
    const audiences = audiencesOf(matches, { phase, readsPod }, context.workloads);
    if (!user) checkReach(field, { matches: own, audiences, readsPod, reads });
    grouping.add({ phase, action, onIdleUpdate, matches, audiences, reads, finish });
  }
  return grouping.finish(body);
}
