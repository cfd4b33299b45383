export const CONTAINERS = [{ name: 'main', image: 'busybox:1.36' }];

export function pod(name, spec = {}, metadata = {}) {
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, ...metadata }, spec: { containers: CONTAINERS, ...spec } };
}

export function deployment(name, spec = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: CONTAINERS, ...spec } };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template },
  };
}

/** A Role with one rule, and its binding to some users. */
export function grant(namespace, name, rule, users) {
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name, namespace }];
  const subjects = users.map((user) => ({ kind: 'User', name: user }));
  return [
    { apiVersion, kind: 'Role', metadata, rules: [rule] },
    { apiVersion, kind: 'RoleBinding', metadata, roleRef: { kind: 'Role', name }, subjects },
  ];
}

/** `admitted`, `denied` by Tollgate, or else what went wrong. */
export function outcomeOf({ status, body }) {
  if (status < 300) return 'admitted';
  return /^admission webhook "\w+\.tollgate\.dev" denied/.test(body.message) ? 'denied' : `${status} ${body.message}`;
}
