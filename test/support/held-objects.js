// Objects and policies for the commands that look at a whole cluster.
import { builtInTypes } from '#src/kubernetes/resources.js';
import { fakeCluster } from './fake-cluster.js';

export const BUILDS = { key: 'example.com/dedicated', value: 'builds', effect: 'NoSchedule' };
export const CONTAINERS = [{ name: 'main', image: 'registry.example.com/app:1' }];

export function policyNamed(name, spec) {
  return { apiVersion: 'tollgate.dev/v1', kind: 'Policy', metadata: { name }, spec };
}

export const TOLERATIONS = policyNamed('tolerations', { use: 'toleration-rbac' });
export const NO_HOST_PID = policyNamed('host', {
  match: { kinds: ['Pod'] },
  rules: [{ name: 'pid', validate: '!pod.spec.?hostPID.orValue(false)', message: 'it shares the PIDs of the host' }],
});

export function listOf(...items) {
  return { apiVersion: 'v1', kind: 'List', items };
}

export function podIn(namespace, name, spec = {}, metadata = {}) {
  const identity = { namespace, name, ...metadata };
  return { apiVersion: 'v1', kind: 'Pod', metadata: identity, spec: { containers: CONTAINERS, ...spec } };
}

export function nodeWith(name, ...taints) {
  return { apiVersion: 'v1', kind: 'Node', metadata: { name }, spec: { taints } };
}

/** A Role and its binding. Without `names`, it gives every name. */
export function tolerationGrant(namespace, name, subject, names) {
  const [apiVersion, metadata] = ['rbac.authorization.k8s.io/v1', { name, namespace }];
  const rule = { apiGroups: ['tollgate.dev'], resources: ['tolerations'], verbs: ['create'], resourceNames: names };
  return [
    { apiVersion, kind: 'Role', metadata, rules: [rule] },
    { apiVersion, kind: 'RoleBinding', metadata, roleRef: { kind: 'Role', name }, subjects: [subject] },
  ];
}

/** A fake cluster whose discovery has just these resources of the core group. */
export function clusterServing(t, resources, routes) {
  const served = builtInTypes()
    .filter(({ group, resource }) => group === '' && resources.includes(resource))
    .map(({ resource, kind, namespaced }) => {
      return {
        resource,
        responseKind: { kind },
        scope: namespaced ? 'Namespaced' : 'Cluster',
        verbs: ['list', 'create'],
      };
    });
  const discovery = (items) => ({ kind: 'APIGroupDiscoveryList', items });
  const core = discovery([{ versions: [{ version: 'v1', resources: served }] }]);
  return fakeCluster(t, { 'GET /api': core, 'GET /apis': discovery([]), ...routes });
}
