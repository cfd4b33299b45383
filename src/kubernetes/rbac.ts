// Kubernetes' RBAC authorizer, over manifests.
import { stringAt, type JsonObject } from '../documents/json.js';
import type { AccessRequest, UserInfo } from './admission.js';
import { objectAt, objectsAt } from './fields.js';
import { DEFAULT_RBAC } from './generated/default-rbac.js';
import { ruleAllows, rulesOf, type PolicyRule } from './rbac-rules.js';
import { matchesSelector } from './selectors.js';
import { serviceAccountName } from './users.js';

/** Rules that a user holds, and how they came by them. */
export interface Grant {
  /** Without a namespace it is a ClusterRoleBinding, which holds everywhere. */
  binding: { kind: 'RoleBinding' | 'ClusterRoleBinding'; name: string; namespace?: string };
  role: { kind: 'Role' | 'ClusterRole'; name: string };
  subject: { kind: 'User' | 'Group' | 'ServiceAccount'; name: string; namespace?: string };
  rules: readonly PolicyRule[];
}

export interface AccessAnswer {
  allowed: boolean;
  /** Names the binding and the role, in the API server's words. Empty for a denial, and for `system:masters`. */
  reason: string;
}

type Link = Omit<Grant, 'rules'>;

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export class Rbac {
  /** By namespace and name. A ClusterRole's namespace is empty. */
  readonly #roles = new Map<string, JsonObject>();
  readonly #rules = new Map<string, readonly PolicyRule[]>();
  readonly #reached = new Map<string, ReadonlySet<string>>();
  /** By subject, then by the binding's namespace. */
  readonly #links = new Map<string, Map<string, Link[]>>();

  /**
   * `objects` join the roles and bindings that every cluster starts with, and replace those of the same name. Objects of
   * other kinds are passed over, and a Role or RoleBinding that names no namespace is in `default`.
   */
  constructor(objects: readonly JsonObject[]) {
    const bindings = new Map<string, [JsonObject, Link['binding']]>();
    const written = objects.filter((object) => stringAt(object, ['apiVersion'])?.startsWith(`${RBAC_GROUP}/`));
    for (const object of [...(JSON.parse(DEFAULT_RBAC) as JsonObject[]), ...written]) {
      const { kind } = object;
      const name = stringAt(object, ['metadata', 'name']) ?? '';
      const namespace = stringAt(object, ['metadata', 'namespace']) || 'default';
      if (kind === 'ClusterRole') this.#roles.set(`/${name}`, object);
      else if (kind === 'Role') this.#roles.set(`${namespace}/${name}`, object);
      else if (kind === 'ClusterRoleBinding') bindings.set(`/${name}`, [object, { kind, name }]);
      else if (kind === 'RoleBinding') bindings.set(`${namespace}/${name}`, [object, { kind, name, namespace }]);
    }
    for (const [object, binding] of bindings.values()) this.#addBinding(object, binding);
  }

  /** Answers as a SubjectAccessReview does. It too infers no groups: `userOf` adds those. */
  authorize(request: AccessRequest): AccessAnswer {
    if (request.user.groups?.includes('system:masters')) return { allowed: true, reason: '' };
    const grant = this.grants(request.user, request.resourceAttributes?.namespace ?? '').find(({ rules }) =>
      rules.some((rule) => ruleAllows(rule, request)),
    );
    return { allowed: grant !== undefined, reason: grant ? `RBAC: allowed by ${describeGrant(grant)}` : '' };
  }

  /** What a user holds in `namespace`, cluster-wide grants first. Without a namespace: what they hold anywhere. */
  grants({ username = '', groups = [] }: UserInfo, namespace?: string): Grant[] {
    const held = [`User ${username}`, ...new Set(groups.map((group) => `Group ${group}`))].flatMap(
      (subject) => this.#links.get(subject) ?? [],
    );
    const namespaces = new Set([
      '',
      ...(namespace === undefined ? held.flatMap((links) => [...links.keys()]) : [namespace]),
    ]);
    return [...namespaces]
      .flatMap((scope) => held.flatMap((links) => links.get(scope) ?? []))
      .map((link) => ({
        ...link,
        rules: this.#rulesOf(`${link.role.kind === 'Role' ? link.binding.namespace : ''}/${link.role.name}`),
      }));
  }

  #addBinding(object: JsonObject, binding: Link['binding']): void {
    const roleKind = stringAt(object, ['roleRef', 'kind']);
    if (roleKind !== 'ClusterRole' && (roleKind !== 'Role' || !binding.namespace)) return;
    const role = { kind: roleKind, name: stringAt(object, ['roleRef', 'name']) ?? '' } as const;
    for (const written of objectsAt(object, ['subjects'])) {
      const { kind } = written;
      const name = stringAt(written, ['name']);
      const namespace = stringAt(written, ['namespace']) || binding.namespace;
      if (!name) continue;
      if (kind === 'User' || kind === 'Group')
        this.#addLink(`${kind} ${name}`, { binding, role, subject: { kind, name } });
      else if (kind === 'ServiceAccount' && namespace) {
        this.#addLink(`User ${serviceAccountName(namespace, name)}`, {
          binding,
          role,
          subject: { kind, name, namespace },
        });
      }
    }
  }

  #addLink(subject: string, link: Link): void {
    const byNamespace = this.#links.get(subject) ?? new Map<string, Link[]>();
    const namespace = link.binding.namespace ?? '';
    const links = byNamespace.get(namespace) ?? [];
    links.push(link);
    this.#links.set(subject, byNamespace.set(namespace, links));
  }

  /** The controller replaces an aggregating ClusterRole's own rules with those that it selects, if there are any. */
  #rulesOf(key: string): readonly PolicyRule[] {
    const known = this.#rules.get(key);
    if (known) return known;
    const reached = this.#reachedFrom(key);
    const hasRules = (source: string): boolean => objectsAt(this.#roles.get(source), ['rules']).length > 0;
    const keepsOwnRules = (source: string): boolean =>
      [...this.#reachedFrom(source)].every((other) => !hasRules(other) || this.#reachedFrom(other).has(source));
    const rules = [...reached].filter(keepsOwnRules).flatMap((source) => rulesOf(this.#roles.get(source) ?? {}));
    this.#rules.set(key, rules);
    return rules;
  }

  /** A role, and all that aggregate into it through any number of steps. */
  #reachedFrom(key: string): ReadonlySet<string> {
    const known = this.#reached.get(key);
    if (known) return known;
    const reached = new Set([key]);
    for (const current of key.startsWith('/') ? reached : []) {
      for (const selector of objectsAt(this.#roles.get(current), ['aggregationRule', 'clusterRoleSelectors'])) {
        for (const [other, role] of this.#roles) {
          if (other.startsWith('/') && matchesSelector(selector, objectAt(role, ['metadata', 'labels'])))
            reached.add(other);
        }
      }
    }
    this.#reached.set(key, reached);
    return reached;
  }
}

/** `RoleBinding "builders/ci" of ClusterRole "tolerate-builds" to Group "ci-team"` */
function describeGrant({ binding, role, subject }: Grant): string {
  const describe = ({ kind, name, namespace }: { kind: string; name: string; namespace?: string }): string =>
    `${kind} ${JSON.stringify(namespace ? `${name}/${namespace}` : name)}`;
  return `${describe(binding)} of ${describe(role)} to ${describe(subject)}`;
}
