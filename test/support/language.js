import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { parseDocuments } from '#src/documents/read.js';
import { lowerPolicies } from '#src/formats/load.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { engineOf } from './engine.js';

/** A document of Tollgate's, as YAML. A `spec` that is text starts on line 5, and keeps its own indentation. */
export function ours(kind, name, spec) {
  const body = typeof spec === 'string' ? spec.replace(/^\n/, '') : `  ${JSON.stringify(spec)}`;
  return `apiVersion: tollgate.dev/v1\nkind: ${kind}\nmetadata: { name: ${name} }\nspec:\n${body}\n---\n`;
}

export const policyOf = (spec, name = 'p') => ours('Policy', name, spec);

export function lower(yaml, mode = 'offline') {
  return lowerPolicies(parseDocuments(yaml, 'p.yaml').documents, { mode });
}

/** Each diagnostic as a user reads it, without the excerpt of the source unless `excerpt` is set. */
export async function mistakesIn(yaml, { mode, excerpt = false } = {}) {
  const rendered = (await lower(yaml, mode)).diagnostics.map(renderDiagnostic);
  return excerpt ? rendered : rendered.map((text) => text.replace(/\n +\d* \|.*/g, ''));
}

/** `judge(object, {oldObject, operation, resource, user, groups, ...options})` gives what one phase decided. */
export async function judgeOf(yaml, context = '') {
  const engine = await engineOf(yaml, context);
  const phase =
    (name) =>
    (object, { oldObject, operation, resource, user = 'guest', groups, ...options } = {}) => {
      const request = admissionRequest({ object, oldObject, operation, resource, user: userOf(user, groups) });
      return engine.decide(name, reviewBytes(request), options);
    };
  const [validate, mutate] = [phase('validate'), phase('mutate')];
  return {
    validate,
    mutate,
    messages: async (...args) => (await validate(...args)).violations.map(({ message }) => message),
    mutated: async (object, ...rest) => {
      const decision = await mutate(object, ...rest);
      if (!decision.allowed) throw new Error(decision.violations.map(({ message }) => message).join('\n'));
      return decision.object ?? object;
    },
  };
}

export const objectOf = (apiVersion, kind, rest = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'x', namespace: 'web', ...metadata },
  ...rest,
});

export const podSpec = (rest = {}) => ({ containers: [{ name: 'app', image: 'busybox' }], ...rest });
export const pod = (spec = podSpec(), metadata = {}) => objectOf('v1', 'Pod', { spec }, metadata);
export const service = (metadata = {}) => objectOf('v1', 'Service', { spec: { ports: [{ port: 80 }] } }, metadata);

export function workload(kind, template = { spec: podSpec() }, metadata = {}) {
  const apiVersion = { Job: 'batch/v1', CronJob: 'batch/v1', PodTemplate: 'v1', ReplicationController: 'v1' }[kind];
  const inSpec = kind === 'CronJob' ? { jobTemplate: { spec: { template } } } : { template };
  return objectOf(apiVersion ?? 'apps/v1', kind, kind === 'PodTemplate' ? inSpec : { spec: inSpec }, metadata);
}
