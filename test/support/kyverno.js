// Kyverno's policies, written briefly, and what an engine makes of them.
import { parseDocuments } from '#src/documents/read.js';
import { lowerPolicies } from '#src/formats/load.js';
import { engineOf } from './engine.js';
import { objectOf, reviewOf, stream } from './gatekeeper.js';

export const matching = (resource, group = '', rule = {}) => ({
  resourceRules: [
    { apiGroups: [group], apiVersions: ['v1'], resources: [resource], operations: ['CREATE', 'UPDATE'], ...rule },
  ],
});

export const kyverno = (kind, spec, metadata) =>
  objectOf('policies.kyverno.io/v1', kind, { name: 'p', ...metadata }, { spec });

/** A validation may be only its expression. */
export function validating(validations, spec, metadata = {}) {
  const items = validations.map((one) => (typeof one === 'string' ? { expression: one } : one));
  const kind = metadata.namespace ? 'NamespacedValidatingPolicy' : 'ValidatingPolicy';
  return kyverno(kind, { matchConstraints: matching('pods'), validations: items, ...spec }, metadata);
}

export function mutating(expressions, spec, metadata) {
  const mutations = expressions.map((expression) =>
    expression.startsWith('Object')
      ? { patchType: 'ApplyConfiguration', applyConfiguration: { expression } }
      : { patchType: 'JSONPatch', jsonPatch: { expression } },
  );
  return kyverno('MutatingPolicy', { matchConstraints: matching('pods'), mutations, ...spec }, metadata);
}

export const named = (fields) => Object.entries(fields).map(([name, expression]) => ({ name, expression }));

export function exception(condition, spec, name = 'e') {
  const policyRefs = [{ name: 'p', kind: 'ValidatingPolicy' }];
  return kyverno('PolicyException', { policyRefs, matchConditions: named({ only: condition }), ...spec }, { name });
}

export function controller(kind, template, metadata) {
  const spec = kind === 'CronJob' ? { jobTemplate: { spec: { template } } } : { template };
  const apiVersion = kind === 'ReplicationController' ? 'v1' : kind.endsWith('Job') ? 'batch/v1' : 'apps/v1';
  return objectOf(apiVersion, kind, { name: 'web', namespace: 'team', ...metadata }, { spec });
}

/** `faults` gives each violation as `ACTION CAUSE: MESSAGE`. */
export async function judgeOf(policies, context = []) {
  const engine = await engineOf(stream(policies), stream(context));
  const decide = (phase, object, { request, ...options } = {}) =>
    engine.decide(phase, reviewOf({ object, ...request }), options);
  return {
    engine,
    decide,
    faults: async (object, options) =>
      (await decide('validate', object, options)).violations.map((one) => `${one.action} ${one.cause}: ${one.message}`),
    mutated: async (object, options) => (await decide('mutate', object, options)).object,
  };
}

/** Each as `SEVERITY: MESSAGE (HELP)`. */
export async function mistakesIn(...documents) {
  const parsed = parseDocuments(stream(documents), 'policy.json').documents;
  const { diagnostics } = await lowerPolicies(parsed, { mode: 'offline' });
  return diagnostics.map(({ severity, message, help }) => `${severity}: ${message}${help ? ` (${help})` : ''}`);
}
