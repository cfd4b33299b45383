// Small objects and policies for the tests of the offline commands.
import { folderWith, policy } from './cli.js';

export const podSpec = (image = 'registry.example.com/web:1', more = {}) => ({
  containers: [{ name: 'web', image }],
  ...more,
});

export const pod = (spec = podSpec(), metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', ...metadata },
  spec,
});

export const deployment = (spec = podSpec()) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: { selector: { matchLabels: { app: 'web' } }, template: { metadata: { labels: { app: 'web' } }, spec } },
});

export const configMap = (data = {}, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'settings', ...metadata },
  data,
});

export const tollgate = (kind, name, spec) => ({ apiVersion: 'tollgate.dev/v1', kind, metadata: { name }, spec });

/** A Policy with one rule, which is called `rule`. */
export const policyOn = (kind, name, rule, more = {}) =>
  tollgate('Policy', name, { match: { kinds: [kind] }, rules: [{ name: 'rule', ...rule }], ...more });

export const trustedImages = (more) =>
  policyOn(
    'Pod',
    'trusted-images',
    {
      name: 'registry',
      forEach: 'containers',
      validate: 'item.image.startsWith("registry.example.com/")',
      message: '{{ item.image }} is not trusted',
    },
    more,
  );

/** Sees Pods only, never a template. */
export const podsOnly = (expression) => [
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingAdmissionPolicy',
    metadata: { name: 'pods-only' },
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      },
      validations: [{ expression, message: 'no' }],
    },
  },
  {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingAdmissionPolicyBinding',
    metadata: { name: 'pods-only' },
    spec: { policyName: 'pods-only', validationActions: ['Deny'] },
  },
];

/** Text stays as it is, and objects become one stream of documents. */
export const stream = (content) =>
  typeof content === 'string' || content instanceof Uint8Array
    ? content
    : [content]
        .flat()
        .map((object) => `${JSON.stringify(object, null, 2)}\n`)
        .join('---\n');

/** Runs `policy COMMAND -p POLICIES [--context CONTEXT] ARGS… MANIFESTS`. */
export function runOn(t, command, { policies, manifests, context }, args = [], options = {}) {
  const at = folderWith(t, {
    'policies.yaml': stream(policies),
    'manifests.yaml': stream(manifests),
    'context.yaml': stream(context ?? []),
  });
  const facts = context ? ['--context', at('context.yaml')] : [];
  return policy([command, '-p', at('policies.yaml'), ...facts, ...args, at('manifests.yaml')], options);
}

/** Runs one PolicyTest. Cases get a name and an object unless they have their own. */
export function runSuite(t, { cases, ...spec }, args = []) {
  const named = cases.map((testCase, index) => ({ name: `case ${index}`, object: pod(), ...testCase }));
  const at = folderWith(t, { 'test.yaml': tollgate('PolicyTest', 'suite', { ...spec, cases: named }) });
  return policy(['test', ...args, at('test.yaml')]);
}

export const lastLine = (text) => text.trimEnd().split('\n').at(-1);
