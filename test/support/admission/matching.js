// Each scenario is a title, its policies, and requests with what Kubernetes 1.34 answers to each.
import {
  ALLOWED,
  configMap,
  create,
  DENIED,
  deployment,
  object,
  remove,
  rule,
  STORED,
  update,
  validating,
  widget,
} from './builders.js';

const matching = (matchConstraints, binding = {}) => validating({ matchConstraints }, binding);
const rules = (...resourceRules) => matching({ resourceRules });

const namespace = (labels) => object('v1', 'Namespace', { labels });
const clusterRole = object('rbac.authorization.k8s.io/v1', 'ClusterRole');
const scale = object('autoscaling/v1', 'Scale', { name: 'web', namespace: 'prod' }, { spec: { replicas: 2 } });
const scaling = update({ ...scale, spec: { replicas: 1 } }, scale, 'deployments.apps/scale');
const autoscaler = object(
  'autoscaling/v1',
  'HorizontalPodAutoscaler',
  { namespace: 'prod' },
  {
    spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' } },
  },
);
const accessReview = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SelfSubjectAccessReview',
  spec: { resourceAttributes: { verb: 'get' } },
};
const binding = object(
  'admissionregistration.k8s.io/v1',
  'ValidatingAdmissionPolicyBinding',
  {},
  { spec: { policyName: 'x', validationActions: ['Deny'] } },
);

export default [
  [
    'operations',
    [rules(rule(['configmaps'], { operations: ['UPDATE', 'DELETE'] }))],
    [create(configMap()), ALLOWED],
    [update(STORED.plain), DENIED],
    [remove(STORED.plain), DENIED],
  ],
  [
    'API groups',
    [rules(rule(['*'], { apiGroups: ['apps'] }))],
    [create(deployment()), DENIED],
    [create(configMap()), ALLOWED],
    [scaling, ALLOWED],
  ],
  ['a subresource', [rules(rule(['*/scale']))], [scaling, DENIED], [update(STORED.web), ALLOWED]],
  [
    'every subresource, which includes none',
    [rules(rule(['deployments/*']))],
    [scaling, DENIED],
    [update(STORED.web), DENIED],
    [update(STORED.plain), ALLOWED],
  ],
  [
    'resourceNames',
    [rules(rule(['configmaps'], { resourceNames: ['plain', 'other'] }))],
    [update(STORED.plain), DENIED],
    [update(STORED.marked), ALLOWED],
  ],
  [
    'cluster scope',
    [rules(rule(['*'], { scope: 'Cluster' }))],
    [create(clusterRole), DENIED],
    [create(namespace()), DENIED],
    [update(STORED.prod), DENIED],
    [create(configMap()), ALLOWED],
  ],
  [
    'namespaced scope',
    [rules(rule(['*'], { scope: 'Namespaced' }))],
    [create(clusterRole), ALLOWED],
    [update(STORED.prod), ALLOWED],
    [create(configMap()), DENIED],
  ],
  [
    'exempt resources',
    [rules(rule(['*']))],
    [create(accessReview), ALLOWED],
    [create(binding), ALLOWED],
    [create(clusterRole), DENIED],
  ],
  [
    'excludeResourceRules',
    [
      matching({
        resourceRules: [rule(['*'])],
        excludeResourceRules: [rule(['configmaps'], { resourceNames: ['plain'] })],
      }),
    ],
    [update(STORED.plain), ALLOWED],
    [update(STORED.marked), DENIED],
  ],
  [
    'equivalent versions',
    [
      rules(
        rule(['horizontalpodautoscalers'], { apiGroups: ['autoscaling'], apiVersions: ['v2'] }),
        rule(['widgets'], { apiGroups: ['example.com'], apiVersions: ['v1'] }),
      ),
    ],
    [create(autoscaler), DENIED],
    [create(widget('v2')), DENIED],
  ],
  [
    'a version that is not served',
    [rules(rule(['*'], { apiGroups: ['apps'], apiVersions: ['v1beta1'] }))],
    [create(deployment()), ALLOWED],
  ],
  [
    'exact versions',
    [matching({ matchPolicy: 'Exact', resourceRules: [rule(['widgets'], { apiVersions: ['v1'] })] })],
    [create(widget('v1')), DENIED],
    [create(widget('v2')), ALLOWED],
  ],
  [
    'namespaceSelector',
    [matching({ resourceRules: [rule(['*'])], namespaceSelector: { matchLabels: { tier: 'prod' } } })],
    [create(configMap()), DENIED],
    [create(configMap({ namespace: 'dev' })), ALLOWED],
    [create(clusterRole), DENIED],
    [create(namespace({ tier: 'prod' })), DENIED],
    [create(namespace()), ALLOWED],
    [remove(STORED.prod), DENIED],
    [update(STORED.prod, object('v1', 'Namespace', { name: 'prod' })), ALLOWED],
  ],
  [
    "a namespace's name label",
    [
      validating(
        {},
        {
          matchResources: {
            namespaceSelector: {
              matchExpressions: [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['bare'] }],
            },
          },
        },
      ),
    ],
    [create(configMap()), DENIED],
    [create(configMap({ namespace: 'bare' })), ALLOWED],
  ],
  [
    'objectSelector',
    [matching({ resourceRules: [rule(['configmaps'])], objectSelector: { matchLabels: { mark: 'yes' } } })],
    [create(configMap()), ALLOWED],
    [create(configMap({ labels: { mark: 'yes' } })), DENIED],
    [remove(STORED.marked), DENIED],
    [update(STORED.marked, configMap({ name: 'marked' })), DENIED],
    [remove(STORED.plain), ALLOWED],
  ],
  [
    'an objectSelector that a null object would meet',
    [
      validating(
        {},
        { matchResources: { objectSelector: { matchExpressions: [{ key: 'mark', operator: 'DoesNotExist' }] } } },
      ),
    ],
    [create(configMap()), DENIED],
    [create(configMap({ labels: { mark: 'yes' } })), ALLOWED],
    [remove(STORED.marked), ALLOWED],
  ],
  [
    'a binding narrows its policy, and cannot widen it',
    [validating({}, { matchResources: { resourceRules: [rule(['*'], { operations: ['CREATE'] })] } })],
    [create(configMap()), DENIED],
    [update(STORED.plain), ALLOWED],
    [create(deployment()), ALLOWED],
  ],
];
