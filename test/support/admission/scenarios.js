// Admission policies with what Kubernetes answers. The unit tests hold Tollgate to that, and `make e2e` an API server.
import { documentOf } from '#src/documents/read.js';
import { Engine } from '#src/engine/engine.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { compilePolicies } from '#src/engine/load.js';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { CLUSTER, ERROR } from './builders.js';
import matching from './matching.js';
import mutating from './mutating.js';
import validating from './validating.js';

export const scenarios = [...matching, ...validating, ...mutating].map(([title, policies, ...cases]) => ({
  title,
  documentsNamed: (name) => policies.flatMap((policy, index) => policy(`${name}-${index}`)),
  cases: cases.map(([request, { values, ...verdict }]) => ({ request, verdict, values })),
}));

export const USER = userOf('alice', ['system:masters']);

export const asDocuments = (objects) =>
  objects.map((object) => documentOf(JSON.parse(JSON.stringify(object)), 'policy.yaml'));

/** Mutates and then validates a request. `objects` are the files among the policies, and `context` the cluster's. */
export async function tollgateWith(objects, context = CLUSTER) {
  const { modules } = await compilePolicies(asDocuments(objects), { mode: 'offline' });
  const facts = new FileFacts({ context: JSON.parse(JSON.stringify(context)) });
  const engine = new Engine(modules, { facts });
  return async (input) => {
    const request = admissionRequest({
      ...JSON.parse(JSON.stringify(input)),
      user: USER,
      customTypes: facts.customTypes,
    });
    const defaulted = (object) => object && withServerDefaults(object);
    const decide = (phase, object) =>
      engine.decide(phase, reviewBytes({ ...request, object, oldObject: defaulted(request.oldObject) }));
    const mutation = await decide('mutate', defaulted(request.object));
    const object = defaulted(mutation.object ?? request.object);
    return { verdict: verdictOf(mutation.allowed ? await decide('validate', object) : mutation), object };
  };
}

/** As much as an API server tells: the first denial, and every warning. */
function verdictOf({ violations }) {
  const textOf = ({ cause, message }) => (cause === 'error' ? ERROR : message);
  const denial = violations.find(({ action }) => action === 'Deny');
  const warnings = violations
    .filter(({ action }) => action === 'Warn')
    .map(textOf)
    .sort();
  return {
    ...(denial && { denial: textOf(denial) }),
    ...(denial?.cause === 'failed' && denial.reason !== 'Invalid' && { reason: denial.reason }),
    ...(warnings.length > 0 && { warnings }),
  };
}

/** The fields of `object` that `values` names by dotted paths. */
export function valuesOf(object, values = {}) {
  const valueAt = (path) => path.split('.').reduce((value, step) => value?.[step], object);
  return Object.fromEntries(Object.keys(values).map((path) => [path, valueAt(path)]));
}
