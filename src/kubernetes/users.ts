import type { UserInfo } from './admission.js';

export function serviceAccountName(namespace: string, name: string): string {
  return `system:serviceaccount:${namespace}:${name}`;
}

function parseServiceAccount(username: string): { namespace: string; name: string } | undefined {
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

/** The groups that Kubernetes gives a user by name alone. */
function impliedGroups(username: string): string[] {
  if (username === 'system:anonymous') return ['system:unauthenticated'];
  const account = parseServiceAccount(username);
  const accountGroups = account ? ['system:serviceaccounts', `system:serviceaccounts:${account.namespace}`] : [];
  return [...accountGroups, 'system:authenticated'];
}

/** A user as admission sees one: in `groups`, and in those that the name implies. */
export function userOf(username: string, groups: readonly string[] = []): UserInfo {
  const unauthenticated = groups.includes('system:unauthenticated');
  const implied = impliedGroups(username).filter((group) => !unauthenticated || group !== 'system:authenticated');
  return { username, groups: [...new Set([...groups, ...implied])] };
}
