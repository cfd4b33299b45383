// Roles, bindings and questions over so few words that they meet often.
import { userOf } from '#src/kubernetes/users.js';

export const NAMESPACES = ['ci', 'web'];

const VERBS = ['get', 'create', 'use'];
const GROUPS = ['', 'tollgate.dev', 'apps'];
const RESOURCES = ['pods', 'tolerations', 'deployments'];
const SUBRESOURCES = ['log', 'scale'];
const NAMES = ['', '*', 'gpu', 'GPU', 'example.com/*', 'example.com/a=b'];
const PATHS = ['/logs', '/logs/a', '/logsearch', '/healthz', '/'];
const USERS = Array.from({ length: 14 }, (_, index) => `user-${index}`);
const TEAMS = Array.from({ length: 8 }, (_, index) => `team-${index}`);
const ACCOUNTS = ['default', 'builder', 'deployer'];

export function generatedRbac({ pick, some, times, chance }) {
  const object = (kind, name, namespace, fields, labels) => ({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind,
    metadata: { name, namespace, labels },
    ...fields,
  });
  const resourceRule = () => ({
    verbs: some([...VERBS, '*'], 1, 3),
    apiGroups: some([...GROUPS, '*'], 1, 3),
    resources: some(
      [...RESOURCES, ...RESOURCES, '*', '*/scale', 'pods/log', 'pods/*', '*/*', 'deployments/scale'],
      1,
      3,
    ),
    resourceNames: chance(0.5) ? some(NAMES, 0, 3) : undefined,
  });
  const urlRule = () => ({
    verbs: some([...VERBS, '*'], 1, 2),
    nonResourceURLs: some([...PATHS, '*', '/logs*', '/logs/*'], 1, 2),
  });
  const rules = (clusterWide) => times(0, 3, () => (clusterWide && chance(0.3) ? urlRule() : resourceRule()));

  const aggregateTo = (role) => ({ [`rbac.authorization.k8s.io/aggregate-to-${role}`]: 'true' });
  const labelSets = [
    {},
    { tier: 'a' },
    { tier: 'b' },
    { tier: 'b', off: '' },
    aggregateTo('view'),
    aggregateTo('edit'),
  ];
  const aggregating = (name, labels, ...clusterRoleSelectors) =>
    object(
      'ClusterRole',
      name,
      undefined,
      { rules: [resourceRule()], aggregationRule: { clusterRoleSelectors } },
      labels,
    );
  // The aggregating roles come last: one that is made before its sources would keep its own rules for a moment.
  const clusterRoles = [
    ...times(18, 18, (index) =>
      object('ClusterRole', `role-${index}`, undefined, { rules: rules(true) }, labelSets[index % 6]),
    ),
    aggregating('tier-a', { level: 'middle' }, { matchLabels: { tier: 'a' } }),
    aggregating(
      'tier-b',
      {},
      {
        matchExpressions: [
          { key: 'tier', operator: 'In', values: ['b'] },
          { key: 'off', operator: 'DoesNotExist' },
        ],
      },
    ),
    aggregating('top', {}, { matchLabels: { level: 'middle' } }, { matchLabels: { off: '' } }),
    aggregating('selects-nothing', {}, { matchLabels: { tier: 'none' } }),
    aggregating('selects-itself', { own: 'yes' }, { matchLabels: { own: 'yes' } }),
  ];
  const roles = NAMESPACES.flatMap((namespace) =>
    times(5, 5, (index) => object('Role', `role-${index}`, namespace, { rules: rules(false) })),
  );

  const subject = (namespaced) =>
    pick([
      { kind: 'User', name: pick(USERS) },
      { kind: 'User', name: pick([...USERS, ...TEAMS, 'system:serviceaccount:ci:builder']) },
      { kind: 'Group', name: pick(TEAMS) },
      { kind: 'Group', name: pick([...TEAMS, ...USERS, 'system:serviceaccounts:web']) },
      {
        kind: 'ServiceAccount',
        name: pick(ACCOUNTS),
        namespace: namespaced && chance(0.5) ? undefined : pick(NAMESPACES),
      },
    ]);
  const binding = (kind, name, namespace, roleRef) =>
    object(kind, name, namespace, { roleRef, subjects: times(1, 2, () => subject(namespace)) });
  const names = [
    ...clusterRoles.map(({ metadata }) => metadata.name),
    'cluster-admin',
    'admin',
    'edit',
    'view',
    'missing',
  ];
  return [
    ...clusterRoles,
    ...roles,
    ...names.flatMap((name) => [
      ...(chance(0.5) ? [binding('ClusterRoleBinding', `all-${name}`, undefined, { kind: 'ClusterRole', name })] : []),
      binding('RoleBinding', `some-${name}`, pick(NAMESPACES), { kind: 'ClusterRole', name }),
    ]),
    ...times(12, 12, (index) =>
      binding('RoleBinding', `own-${index}`, pick(NAMESPACES), { kind: 'Role', name: `role-${index % 6}` }),
    ),
  ];
}

export function generatedQuestion({ pick, some, chance }) {
  const others = [
    'system:anonymous',
    'system:kube-scheduler',
    'system:serviceaccount:kube-system:generic-garbage-collector',
  ];
  const username = chance(0.3)
    ? `system:serviceaccount:${pick(NAMESPACES)}:${pick(ACCOUNTS)}`
    : pick([...USERS, ...others]);
  const groups = chance(0.01) ? ['system:masters'] : some(TEAMS, 0, 2);
  const user = chance(0.8) ? userOf(username, groups) : { username, groups };
  const verb = pick([...VERBS, ...VERBS, '*', 'delete']);
  if (chance(0.15)) return { user, nonResourceAttributes: { verb, path: pick(PATHS) } };
  const resourceAttributes = {
    verb,
    group: pick([...GROUPS, ...GROUPS, '*']),
    resource: pick([...RESOURCES, ...RESOURCES, '*', 'pods/log']),
    subresource: chance(0.3) ? pick([...SUBRESOURCES, '*']) : undefined,
    namespace: pick([...NAMESPACES, ...NAMESPACES, '', 'other']),
    name: pick([...NAMES, 'example.com/a']),
  };
  return { user, resourceAttributes };
}
