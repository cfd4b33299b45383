// Gatekeeper's documents, and an engine that runs them.
import { stringifyJson } from '#src/documents/json.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { engineOf } from './engine.js';

export function template(target, { schema, kind = 'Check', annotations } = {}) {
  return {
    apiVersion: 'templates.gatekeeper.sh/v1',
    kind: 'ConstraintTemplate',
    metadata: { name: kind.toLowerCase(), annotations },
    spec: {
      crd: { spec: { names: { kind }, validation: schema && { openAPIV3Schema: schema } } },
      targets: [{ target: 'admission.k8s.gatekeeper.sh', ...target }],
    },
  };
}

export const celCode = (source) => ({ engine: 'K8sNativeValidation', source });
export const celTemplate = (validations, options) => template({ code: [celCode({ validations })] }, options);

export function constraint(spec, { kind = 'Check', name = 'check' } = {}) {
  return { apiVersion: 'constraints.gatekeeper.sh/v1beta1', kind, metadata: { name }, spec };
}

export const objectOf = (apiVersion, kind, metadata, rest) => ({
  apiVersion,
  kind,
  metadata: { name: 'web', ...metadata },
  ...rest,
});
export const pod = (metadata, spec = {}) => objectOf('v1', 'Pod', { namespace: 'team', ...metadata }, { spec });
export const stream = (documents) => documents.map(stringifyJson).join('\n');
export const reviewOf = (request) => reviewBytes(admissionRequest({ user: userOf('dev'), ...request }));

/** Gives `decide(request, options)` and `messages(request, options)`, for a request as `admissionRequest` takes it. */
export async function judgeOf(policies, context = []) {
  const engine = await engineOf(stream(policies), stream(context));
  const decide = (request, options) => engine.decide('validate', reviewOf(request), options);
  const messages = async (...args) => (await decide(...args)).violations.map(({ message }) => message);
  return { engine, decide, messages };
}
