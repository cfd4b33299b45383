import test from 'ava';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { customTypesOf, resourceOf } from '#src/kubernetes/resources.js';

const object = (apiVersion, kind, metadata = { name: 'a' }) => ({ apiVersion, kind, metadata });
const request = (input) => admissionRequest({ user: { username: 'alice' }, ...input });

function route(input) {
  const { operation, resource, subResource, namespace } = request(input);
  return `${operation} ${resource.group}/${resource.version} ${resource.resource}/${subResource ?? ''} in ${namespace}`;
}

test('the kind implies the resource, the scope and the operation', (t) => {
  t.is(route({ object: object('v1', 'Endpoints') }), 'CREATE /v1 endpoints/ in default');
  t.is(route({ object: object('v1', 'Node', { name: 'a', namespace: 'ci' }) }), 'CREATE /v1 nodes/ in undefined');
  t.is(route({ object: object('v1', 'Namespace') }), 'CREATE /v1 namespaces/ in a');
  t.is(route({ object: object('v1', 'Binding'), namespace: 'ci' }), 'CREATE /v1 bindings/ in ci');
  t.is(route({ object: object('v1', 'PodExecOptions') }), 'CONNECT /v1 pods/exec in default');
  t.is(route({ object: object('policy/v1', 'Eviction') }), 'CREATE /v1 pods/eviction in default');
});

test('a request can name its subresource, old object and operation (kyverno/kyverno#14412)', (t) => {
  const pod = object('v1', 'Pod');
  t.is(route({ object: object('v1', 'Binding'), resource: 'pods/binding' }), 'CREATE /v1 pods/binding in default');
  t.is(
    route({ object: object('autoscaling/v1', 'Scale'), resource: 'statefulsets/scale' }),
    'UPDATE apps/v1 statefulsets/scale in default',
  );
  t.is(route({ object: pod, resource: 'pods/ephemeralcontainers' }), 'UPDATE /v1 pods/ephemeralcontainers in default');
  t.like(request({ object: pod, oldObject: pod }), {
    operation: 'UPDATE',
    oldObject: { metadata: { namespace: 'default' } },
  });
  t.like(request({ object: pod, operation: 'DELETE' }), { name: 'a', object: null, oldObject: { kind: 'Pod' } });
});

test('a custom kind follows its definition, or else convention', (t) => {
  const definition = {
    kind: 'CustomResourceDefinition',
    spec: { group: 'a.io', scope: 'Cluster', names: { kind: 'Mouse', plural: 'mice' } },
  };
  t.is(
    route({ object: object('a.io/v2', 'Mouse'), customTypes: customTypesOf([definition]) }),
    'CREATE a.io/v2 mice/ in undefined',
  );
  t.deepEqual(
    ['Policy', 'Gateway', 'Patch', 'Run'].map((kind) => resourceOf('a.io/v1', kind).resource),
    ['policies', 'gateways', 'patches', 'runs'],
  );
  t.is(route({ object: object('a.io/v1', 'ClusterIssuer') }), 'CREATE a.io/v1 clusterissuers/ in undefined');
  t.is(
    route({ object: object('a.io/v1', 'ClusterClass', { namespace: 'ci' }) }),
    'CREATE a.io/v1 clusterclasses/ in ci',
  );
});

test('a review keeps int64 exact', (t) => {
  const bytes = reviewBytes(request({ object: { ...object('v1', 'Pod'), n: 9007199254740993n } }));
  t.regex(Buffer.from(bytes).toString(), /^\{"kind":"AdmissionReview".*"n":9007199254740993/);
});
