// Refuses, at admission, a Policy, Workload or Exception that could not be loaded.
import { POLICY_TYPES, type PolicyObjects } from '../../cluster/policy-objects.js';
import { jsonEquals, stringAt, valueAt, type JsonObject } from '../../documents/json.js';
import type { Decision, Violation } from '../../engine/decision.js';
import { parseReview } from '../../engine/parse-review.js';
import type { Action, Reach } from '../../formats/rules.js';
import { objectAt } from '../../kubernetes/fields.js';
import { describe } from './objects.js';
import type { PolicyStore } from './store.js';

/** Deleting is not among them, so a policy can be withdrawn while the server is down. */
export const CHECKED_WRITES: Reach = {
  operations: ['CREATE', 'UPDATE'],
  resources: [{ apiGroups: ['tollgate.dev'], apiVersions: ['v1'], resources: POLICY_TYPES.map((t) => t.resource) }],
  // They are in no namespace.
  namespaces: [],
};

const GROUP = Buffer.from('"tollgate.dev"');
/** Twice what an API server takes, for the object and the old one. */
const MAX_REVIEW_BYTES = 8 * 2 ** 20;

/** A test that costs a microsecond, and spares all other requests a parse. */
export function mayWritePolicy(body: Buffer): boolean {
  return body.length <= MAX_REVIEW_BYTES && body.includes(GROUP);
}

/** `decision` is what the policies in force made of the request, which shows that it is well formed. */
export async function checkPolicyWrite(
  body: Buffer,
  decision: Decision,
  context: { store: PolicyStore; cluster: Pick<PolicyObjects, 'read'>; deadline: number },
): Promise<Decision> {
  const request = parseReview(body, 'checked as a policy').request;
  const object = objectAt(request, ['object']);
  if (!object || !isPolicyWrite(request) || jsonEquals(object.spec, valueAt(request, ['oldObject', 'spec']) ?? null)) {
    return decision;
  }

  const { store, cluster, deadline } = context;
  let result = await store.tryObject(object);
  if (result.errors.length > 0 || result.warnings.length > 0) {
    // It may rely on an object that the same `kubectl apply` made a moment ago.
    const others = await cluster.read(deadline).catch(() => undefined);
    if (others) result = await store.tryObject(object, others);
  }
  const violation = (action: Action, message: string): Violation => {
    return { policy: 'tollgate.dev', rule: 'compiles', action, message, path: ['spec'], cause: 'failed' };
  };
  const violations = [
    ...decision.violations,
    ...result.errors.map((error) => violation('Deny', describe(error))),
    ...result.warnings.map((warning) => violation('Warn', warning)),
  ];
  const text = (...path: string[]): string => stringAt(request, path) ?? '';
  const summary = {
    operation: text('operation'),
    group: 'tollgate.dev',
    kind: text('kind', 'kind'),
    namespace: '',
    name: text('name'),
    user: text('userInfo', 'username'),
  };
  return { ...decision, allowed: decision.allowed && result.errors.length === 0, violations, request: summary };
}

function isPolicyWrite(request: JsonObject): boolean {
  const isOurs = POLICY_TYPES.some(({ kind }) => kind === stringAt(request, ['kind', 'kind']));
  return isOurs && stringAt(request, ['kind', 'group']) === 'tollgate.dev' && !request.subResource;
}
