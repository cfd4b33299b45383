// A user in a namespace, and what can be learnt of their rights: from files, or from a cluster with no special access.
import type { ClusterClient } from '../cluster/client.js';
import { SelfReviews } from '../cluster/self-review.js';
import type { Json, JsonObject } from '../documents/json.js';
import type { FactSource } from '../engine/facts.js';
import { FileFacts } from '../engine/file-facts.js';
import type { AccessRequest, UserInfo } from '../kubernetes/admission.js';
import { ruleCovers, type PolicyRule } from '../kubernetes/rbac-rules.js';
import { TOLERATE } from './gate.js';

export interface Standpoint {
  user: UserInfo;
  namespace: string;
  /** All that they hold there. */
  rules: readonly PolicyRule[];
  access(request: AccessRequest, deadline: number): Json | Promise<Json>;
  notes: string[];
}

export function fileStandpoint(context: readonly JsonObject[], user: UserInfo, namespace: string): Standpoint {
  const { rbac } = new FileFacts({ context });
  const elsewhere = rbac
    .grants(user)
    .filter(({ rules }) => rules.some((rule) => ruleCovers(rule, TOLERATE)))
    .flatMap(({ binding }) => (binding.namespace && binding.namespace !== namespace ? [binding.namespace] : []));
  const others = [...new Set(elsewhere)].sort().join(', ');
  return {
    user,
    namespace,
    rules: rbac.grants(user, namespace).flatMap(({ rules }) => rules),
    access: (request) => ({ ...rbac.authorize(request) }),
    notes: others ? [`there are grants in other namespaces, which -n shows: ${others}`] : [],
  };
}

/** `facts` are asked only about another user: the pod's service account, when this user is a deputy. */
export async function clusterStandpoint(
  client: ClusterClient,
  facts: FactSource,
  namespace: string,
  as?: { username: string; groups: readonly string[] },
): Promise<Standpoint> {
  const reviews = new SelfReviews(client, as);
  const user = await reviews.user();
  const { rules, incomplete } = await reviews.rules(namespace);
  return {
    user,
    namespace,
    rules,
    access: async (request, deadline) =>
      request.user.username === user.username
        ? { ...(await reviews.access(request)) }
        : facts.answer({ type: 'access', ...request }, deadline),
    notes: incomplete ? ['the list of grants may be incomplete: the API server could not list every rule'] : [],
  };
}
