// Which resources a list of rules names.
import { builtInTypes, type ResourceType } from '../../kubernetes/resources.js';
import type { ResourceRule } from './spec.js';

/** Kubernetes runs no admission policy on these, so that none can lock out its own repair or break authentication. */
export const EXEMPT_RESOURCES: Readonly<Record<string, readonly string[]>> = {
  'admissionregistration.k8s.io': [
    'validatingadmissionpolicies',
    'validatingadmissionpolicybindings',
    'mutatingadmissionpolicies',
    'mutatingadmissionpolicybindings',
  ],
  'authentication.k8s.io': ['selfsubjectreviews', 'tokenreviews'],
  'authorization.k8s.io': [
    'localsubjectaccessreviews',
    'selfsubjectaccessreviews',
    'selfsubjectrulesreviews',
    'subjectaccessreviews',
  ],
};

export function admits(patterns: readonly string[], value: string): boolean {
  return patterns.includes('*') || patterns.includes(value);
}

/** `pods/status` as its resource and subresource. */
export function splitResource(pattern: string): [string, string] {
  const slash = pattern.indexOf('/');
  return slash < 0 ? [pattern, ''] : [pattern.slice(0, slash), pattern.slice(slash + 1)];
}

/** Further rules, for the other versions and groups under which a rule's resources are served. */
export function equivalentRules(rule: ResourceRule, customTypes: readonly ResourceType[]): ResourceRule[] {
  const types = [...builtInTypes(), ...customTypes];
  const rules: ResourceRule[] = [];
  for (const pattern of rule.resources) {
    const [resource, subresource] = splitResource(pattern);
    const isNamed = (type: ResourceType): boolean =>
      admits(rule.apiGroups, type.group) && admits(rule.apiVersions, type.version);
    const candidates = types.filter((type) => admits([resource], type.resource));
    const named = new Set(candidates.filter(isNamed).map(storageOf));
    for (const type of candidates.filter((candidate) => named.has(storageOf(candidate)) && !isNamed(candidate))) {
      const resources = [subresource ? `${type.resource}/${subresource}` : type.resource];
      rules.push({ ...rule, apiGroups: [type.group], apiVersions: [type.version], resources });
    }
    // Of a custom resource whose definition is not at hand, the rule's own word is taken that its version exists.
    const isUnknown = (group: string): boolean =>
      group.includes('.') && ![...builtInTypes(), ...candidates].some((type) => type.group === group);
    const apiGroups = resource === '*' || rule.apiVersions.includes('*') ? [] : rule.apiGroups.filter(isUnknown);
    if (apiGroups.length > 0) rules.push({ ...rule, apiGroups, apiVersions: ['*'], resources: [pattern] });
  }
  return rules;
}

function storageOf({ group, resource }: ResourceType): string {
  return `${group === 'events.k8s.io' ? '' : group}/${resource}`;
}
