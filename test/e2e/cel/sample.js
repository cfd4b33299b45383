/** The object that the expressions read: a custom resource, because it can hold any JSON. */
export const sample = {
  apiVersion: 'example.com/v1',
  kind: 'Sample',
  metadata: { name: 'sample', namespace: 'default', labels: { app: 'web', 'example.com/team': 'blue', empty: '' } },
  spec: {
    replicas: 3,
    large: 9007199254740993n,
    smallest: -9223372036854775808n,
    ratio: 0.75,
    enabled: true,
    paused: false,
    nothing: null,
    text: 'Grüße, 世界 🌍 <"\\>\n',
    ports: [443, 80, 8080, 80],
    weights: [0.5, 2.25, -1.5],
    args: ['--verbose', '', 'b', 'a', 'b'],
    none: [],
    mixed: [1, 2.5, 'three', true, null, [1], { a: 1 }],
    limits: { cpu: '500m', memory: '1.5Gi' },
    counts: { a: 1, b: 2, c: -3 },
    containers: [
      { name: 'app', image: 'registry.example.com/app:1.2.3', port: 8080 },
      { name: 'proxy', image: 'proxy:latest', securityContext: { privileged: true } },
    ],
  },
};

export const sampleDefinition = {
  metadata: { name: 'samples.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Sample', plural: 'samples' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

export const user = 'alice';

const grant = (name, rules, subject) => [
  { apiVersion: 'rbac.authorization.k8s.io/v1', kind: 'ClusterRole', metadata: { name }, rules },
  {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'ClusterRoleBinding',
    metadata: { name },
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ apiGroup: 'rbac.authorization.k8s.io', ...subject }],
  },
];

export const grants = [
  ...grant(
    'author',
    [
      { apiGroups: ['example.com'], resources: ['samples'], verbs: ['create'] },
      { apiGroups: [''], resources: ['pods', 'pods/log'], verbs: ['get', 'list'] },
      { apiGroups: ['apps'], resources: ['deployments'], verbs: ['update'], resourceNames: ['web'] },
      { nonResourceURLs: ['/metrics/*'], verbs: ['get'] },
    ],
    { kind: 'User', name: user },
  ),
  ...grant('builders', [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }], {
    kind: 'Group',
    name: 'system:serviceaccounts:ci',
  }),
];
