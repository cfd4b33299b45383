// One rule of a Role or ClusterRole, and the requests that it allows.
import type { JsonObject } from '../documents/json.js';
import type { AccessRequest } from './admission.js';
import { objectsAt } from './fields.js';

export interface PolicyRule {
  verbs: string[];
  apiGroups: string[];
  resources: string[];
  /** Empty for every name. `*` is a name like any other. */
  resourceNames: string[];
  nonResourceURLs: string[];
}

const FIELDS = ['verbs', 'apiGroups', 'resources', 'resourceNames', 'nonResourceURLs'] as const;

/** A rule with a field of the wrong type grants nothing: `resourceNames: gpu` must not read as "every name". */
export function rulesOf(role: JsonObject): PolicyRule[] {
  return objectsAt(role, ['rules']).flatMap((written) => {
    const rule: PolicyRule = { verbs: [], apiGroups: [], resources: [], resourceNames: [], nonResourceURLs: [] };
    for (const field of FIELDS) {
      const list = written[field] ?? [];
      if (!Array.isArray(list)) return [];
      const items = list.map((item) => item ?? '');
      if (!items.every((item) => typeof item === 'string')) return [];
      rule[field] = items;
    }
    return [rule];
  });
}

const covers = (list: string[], value: string): boolean => list.includes(value) || list.includes('*');

/** Whether the rule is about this verb on this resource, under whichever names. */
export function ruleCovers(
  rule: PolicyRule,
  { verb, group, resource, subresource }: { verb: string; group: string; resource: string; subresource?: string },
): boolean {
  if (!covers(rule.verbs, verb) || !covers(rule.apiGroups, group)) return false;
  if (!subresource) return covers(rule.resources, resource);
  return covers(rule.resources, `${resource}/${subresource}`) || rule.resources.includes(`*/${subresource}`);
}

export function ruleAllows(rule: PolicyRule, { resourceAttributes, nonResourceAttributes }: AccessRequest): boolean {
  if (resourceAttributes) {
    const named = rule.resourceNames.length === 0 || rule.resourceNames.includes(resourceAttributes.name ?? '');
    return named && ruleCovers(rule, resourceAttributes);
  }
  if (!nonResourceAttributes || !covers(rule.verbs, nonResourceAttributes.verb)) return false;
  const { path } = nonResourceAttributes;
  return rule.nonResourceURLs.some(
    (url) => url === path || (url.endsWith('*') && path.startsWith(url.replace(/\*+$/, ''))),
  );
}
