// Shorthands for admission policies, and for the requests that scenarios send.

export const rule = (resources, fields = {}) => ({
  apiGroups: ['*'],
  apiVersions: ['*'],
  operations: ['*'],
  resources,
  ...fields,
});

export const object = (apiVersion, kind, metadata = {}, rest = {}) => ({
  apiVersion,
  kind,
  metadata: { name: 'new', ...metadata },
  ...rest,
});

export const configMap = (metadata = {}, data = undefined) =>
  object('v1', 'ConfigMap', { namespace: 'prod', ...metadata }, data && { data });

export const deployment = (metadata = {}, pod = {}) =>
  object(
    'apps/v1',
    'Deployment',
    { namespace: 'prod', ...metadata },
    {
      spec: {
        selector: { matchLabels: { app: 'web' } },
        template: {
          metadata: { labels: { app: 'web' } },
          spec: { containers: [{ name: 'web', image: 'web:1', args: ['serve'] }], ...pod },
        },
      },
    },
  );

export const widget = (version, metadata = {}, spec = {}) =>
  object(`example.com/${version}`, 'Widget', { namespace: 'prod', ...metadata }, { spec });

function definition(kind, scope, versions) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    openAPIV3Schema: {
      type: 'object',
      properties: { spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    },
  };
  const served = versions.map((name, index) => ({ name, served: true, storage: index === 0, schema }));
  const spec = { group: 'example.com', scope, names: { kind, plural }, versions: served };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { name: `${plural}.example.com` }, { spec });
}

export const STORED = {
  prod: object('v1', 'Namespace', { name: 'prod', labels: { tier: 'prod' } }),
  plain: configMap({ name: 'plain' }, { a: '1' }),
  marked: configMap({ name: 'marked', labels: { mark: 'yes' } }),
  web: deployment({ name: 'web' }),
};

/** What the cluster holds before any scenario. */
export const CLUSTER = [
  definition('Widget', 'Namespaced', ['v1', 'v2']),
  definition('Quota', 'Cluster', ['v1']),
  object('v1', 'Namespace', { name: 'dev', labels: { tier: 'dev' } }),
  object('v1', 'Namespace', { name: 'bare' }),
  ...Object.values(STORED),
  configMap({ name: 'limit', labels: { role: 'limit' } }, { max: '1' }),
  configMap({ name: 'looser', labels: { role: 'limit' } }, { max: '2' }),
  configMap({ name: 'limit', namespace: 'dev' }, { max: '3' }),
  object('example.com/v1', 'Quota', { name: 'global' }, { spec: { max: 1 } }),
];

const API = 'admissionregistration.k8s.io';

function withBindings(apiVersion, kind, spec, bindings) {
  return (name) => [
    {
      apiVersion,
      kind,
      metadata: { name },
      spec: { matchConstraints: { resourceRules: [rule(['configmaps'])] }, ...spec },
    },
    ...bindings.map((binding, index) => ({
      apiVersion,
      kind: `${kind}Binding`,
      metadata: { name: `${name}-${index}` },
      spec: { policyName: name, ...binding },
    })),
  ];
}

/** Gives a function from a name to the policy and its bindings. By default it denies every ConfigMap with "no". */
export function validating(spec, ...bindings) {
  const actions = (bindings.length > 0 ? bindings : [{}]).map((binding) => ({
    validationActions: ['Deny'],
    ...binding,
  }));
  return withBindings(
    `${API}/v1`,
    'ValidatingAdmissionPolicy',
    { validations: [{ expression: 'false', message: 'no' }], ...spec },
    actions,
  );
}

export function mutating(spec, binding = {}) {
  return withBindings(`${API}/v1beta1`, 'MutatingAdmissionPolicy', { reinvocationPolicy: 'Never', ...spec }, [binding]);
}

export const apply = (expression) => ({ patchType: 'ApplyConfiguration', applyConfiguration: { expression } });
export const jsonPatch = (expression) => ({ patchType: 'JSONPatch', jsonPatch: { expression } });

export const create = (written) => ({ operation: 'CREATE', object: written });
export const update = (oldObject, written = oldObject, resource = undefined) => ({
  operation: 'UPDATE',
  object: written,
  oldObject,
  resource,
});
export const remove = (oldObject) => ({ operation: 'DELETE', oldObject });

/** Stands for the message of an evaluation that failed, which Tollgate words in its own way. */
export const ERROR = '<error>';
export const ALLOWED = {};
export const DENIED = { denial: 'no' };
export const FAILED = { denial: ERROR };
