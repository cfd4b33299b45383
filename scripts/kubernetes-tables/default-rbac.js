const KINDS = ['ClusterRole', 'Role', 'ClusterRoleBinding', 'RoleBinding'];

/** The roles and bindings that an API server starts with, as a JSON list with one a line. */
export async function defaultRbacTable(plane) {
  const rows = [];
  for (const kind of KINDS) {
    const { body } = await plane.request('GET', `/apis/rbac.authorization.k8s.io/v1/${kind.toLowerCase()}s`);
    for (const { metadata, rules, aggregationRule, roleRef, subjects } of body.items) {
      if (!metadata.labels?.['kubernetes.io/bootstrapping']) continue;
      const { name, namespace, labels } = metadata;
      const row = {
        kind,
        metadata: { name, namespace, labels: kind === 'ClusterRole' ? labels : undefined },
        ...(aggregationRule ? { aggregationRule } : { rules }),
        roleRef,
        subjects,
      };
      rows.push(JSON.stringify(row, (key, value) => (key === 'apiGroup' ? undefined : value)));
    }
  }
  return `[${rows.join(',\n')}]`;
}
