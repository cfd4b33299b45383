import test from 'ava';
import { Rbac } from '#src/kubernetes/rbac.js';
import { userOf } from '#src/kubernetes/users.js';

const apiVersion = 'rbac.authorization.k8s.io/v1';
const rule = (fields) => ({ verbs: ['create'], apiGroups: ['tollgate.dev'], resources: ['tolerations'], ...fields });
const role = (name, rules, fields) => ({ apiVersion, kind: 'ClusterRole', metadata: { name }, rules, ...fields });
const binding = (name, namespace, subject = { kind: 'User', name: 'alice' }) => ({
  apiVersion,
  kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
  metadata: { name: `use-${name}`, namespace },
  roleRef: { kind: 'ClusterRole', name },
  subjects: [subject],
});
const ask = (objects, attributes, user = userOf('alice')) =>
  new Rbac(objects).authorize({
    user,
    resourceAttributes: {
      verb: 'create',
      group: 'tollgate.dev',
      resource: 'tolerations',
      namespace: 'ci',
      name: 'gpu',
      ...attributes,
    },
  });

test('an answer names the binding and the role', (t) => {
  t.deepEqual(ask([role('gpu', [rule()]), binding('gpu', 'ci')]), {
    allowed: true,
    reason: 'RBAC: allowed by RoleBinding "use-gpu/ci" of ClusterRole "gpu" to User "alice"',
  });
});

test('a RoleBinding holds in its namespace alone', (t) => {
  const objects = [binding('cluster-admin', 'ci')];
  t.deepEqual(
    ['ci', 'web', ''].map((namespace) => ask(objects, { namespace }).allowed),
    [true, false, false],
  );
});

test('`*` among the names is a literal, and no names means all', (t) => {
  const allows = (resourceNames) => ask([role('a', [rule({ resourceNames })]), binding('a')]).allowed;
  t.deepEqual([['gpu'], [], undefined, ['*'], ['GPU']].map(allows), [true, true, true, false, false]);
});

test('a malformed rule grants nothing', (t) => {
  for (const fields of [{ resourceNames: 'other' }, { verbs: 'create' }, { resourceNames: [1] }]) {
    t.false(ask([role('a', [rule(fields)]), binding('a')]).allowed);
  }
});

test('the default roles are there, and take in the roles that aggregate to them', (t) => {
  t.true(ask([binding('admin', 'ci')], { verb: 'get', group: '', resource: 'pods' }).allowed);
  t.false(ask([binding('admin', 'ci')]).allowed);
  const metadata = { name: 'a', labels: { 'rbac.authorization.k8s.io/aggregate-to-view': 'true' } };
  t.true(ask([role('a', [rule()], { metadata }), binding('admin', 'ci')]).allowed);
});

test('roles that aggregate each other share their rules', (t) => {
  const member = (name, rules) =>
    role(name, rules, {
      metadata: { name, labels: { ring: '' } },
      aggregationRule: { clusterRoleSelectors: [{ matchLabels: { ring: '' } }] },
    });
  t.true(ask([member('a', []), member('b', [rule()]), binding('a')]).allowed);
});

test('groups count as they are given, and system:masters may do anything', (t) => {
  const objects = [binding('cluster-admin', 'ci', { kind: 'Group', name: 'system:serviceaccounts:ci' })];
  const username = 'system:serviceaccount:ci:builder';
  t.deepEqual(
    [userOf(username), { username }].map((user) => ask(objects, {}, user).allowed),
    [true, false],
  );
  t.true(ask([], {}, userOf('bob', ['system:masters'])).allowed);
});

test('grants are listed for one namespace, or for all', (t) => {
  const rbac = new Rbac([binding('view', 'web'), binding('edit', 'ci'), binding('cluster-admin')]);
  const roles = (namespace) => rbac.grants({ username: 'alice' }, namespace).map((grant) => grant.role.name);
  t.deepEqual(roles('ci'), ['cluster-admin', 'edit']);
  t.deepEqual(roles(), ['cluster-admin', 'view', 'edit']);
});
