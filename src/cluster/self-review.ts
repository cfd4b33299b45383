// What any user may ask of the API server about themselves. Impersonation makes it about another.
import { stringAt, valueAt, type JsonObject } from '../documents/json.js';
import type { AccessRequest, UserInfo } from '../kubernetes/admission.js';
import { objectsAt } from '../kubernetes/fields.js';
import type { AccessAnswer } from '../kubernetes/rbac.js';
import { rulesOf, type PolicyRule } from '../kubernetes/rbac-rules.js';
import { ApiError } from './api-error.js';
import type { ClusterClient } from './client.js';

export class SelfReviews {
  readonly #client: ClusterClient;
  readonly #headers: Record<string, string[]>;

  constructor(client: ClusterClient, as?: { username: string; groups: readonly string[] }) {
    // Node sends each character of a header as one byte, and the API server reads UTF-8.
    const encoded = (text: string): string => Buffer.from(text).toString('latin1');
    this.#client = client;
    this.#headers = as
      ? { 'impersonate-user': [encoded(as.username)], 'impersonate-group': as.groups.map(encoded) }
      : {};
  }

  async user(): Promise<UserInfo> {
    const status = await this.#review('authentication.k8s.io/v1', 'SelfSubjectReview');
    if (!stringAt(status, ['userInfo', 'username'])) throw malformed('names no user');
    return status.userInfo as UserInfo;
  }

  /** `incomplete` when an authorizer other than RBAC has a say, which cannot list what it allows. */
  async rules(namespace: string): Promise<{ rules: PolicyRule[]; incomplete: boolean }> {
    const status = await this.#review('authorization.k8s.io/v1', 'SelfSubjectRulesReview', { namespace });
    return { rules: rulesOf({ rules: objectsAt(status, ['resourceRules']) }), incomplete: status.incomplete === true };
  }

  async access({ resourceAttributes }: Pick<AccessRequest, 'resourceAttributes'>): Promise<AccessAnswer> {
    const status = await this.#review('authorization.k8s.io/v1', 'SelfSubjectAccessReview', { resourceAttributes });
    const { allowed, denied } = status;
    if (typeof allowed !== 'boolean') throw malformed('has no verdict');
    const failure = stringAt(status, ['evaluationError']);
    if (failure && !allowed && denied !== true) throw malformed(`could not be decided: ${failure}`);
    return { allowed, reason: stringAt(status, ['reason']) ?? '' };
  }

  async #review(apiVersion: string, kind: string, spec?: object): Promise<JsonObject> {
    const options = { headers: this.#headers, body: { apiVersion, kind, spec } };
    const { value } = await this.#client.transport.call('POST', `/apis/${apiVersion}/${kind.toLowerCase()}s`, options);
    return (valueAt(value, ['status']) ?? {}) as JsonObject;
  }
}

function malformed(how: string): ApiError {
  return new ApiError(`the API server's review ${how}`, 200, 'Malformed');
}
