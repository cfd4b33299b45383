import test from 'ava';
import { FileFacts } from '#src/engine/file-facts.js';

const object = (kind, name, namespace, fields) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, ...(namespace && { namespace }) },
  ...fields,
});
const get = (facts, kind, namespace, name, apiVersion = 'v1') =>
  facts.answer({ type: 'object', apiVersion, kind, namespace, name });

test('a manifest is visible to look-ups, in place of the context object of its name', (t) => {
  const context = [object('ConfigMap', 'b', 'ci', { data: { from: 'context' } }), object('ConfigMap', 'a', 'web')];
  const manifests = [
    object('ConfigMap', 'b', undefined, { data: { from: 'manifest' } }),
    object('ConfigMap', 'a', 'ci'),
  ];
  const facts = new FileFacts({ context, manifests, namespace: 'ci' });
  t.like(get(facts, 'ConfigMap', 'ci', 'b'), { metadata: { namespace: 'ci' }, data: { from: 'manifest' } });
  t.is(get(facts, 'ConfigMap', 'web', 'b'), null);
  const list = (namespace) =>
    facts
      .answer({ type: 'list', apiVersion: 'v1', resource: 'configmaps', namespace })
      .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  t.deepEqual(list(''), ['ci/a', 'ci/b', 'web/a']);
  t.deepEqual(list('web'), ['web/a']);
});

test('a change cannot authorise itself', (t) => {
  const objects = [
    object('ClusterRoleBinding', 'a', undefined, {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
      subjects: [{ kind: 'User', name: 'alice' }],
    }),
    object('Node', 'a'),
    object('RuntimeClass', 'a', undefined, { apiVersion: 'node.k8s.io/v1' }),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a', labels: { trusted: 'yes' } } },
  ];
  const seenIn = (facts) => [
    facts.answer({
      type: 'access',
      user: { username: 'alice' },
      resourceAttributes: { verb: 'get', group: '', resource: 'pods' },
    }).allowed,
    get(facts, 'Node', 'ignored', 'a') !== null,
    get(facts, 'RuntimeClass', '', 'a', 'node.k8s.io/v1') !== null,
    get(facts, 'Namespace', '', 'a').metadata.labels.trusted === 'yes',
  ];
  t.deepEqual(seenIn(new FileFacts({ context: objects })), [true, true, true, true]);
  t.deepEqual(seenIn(new FileFacts({ context: [], manifests: objects })), [false, false, false, false]);
});

test('every namespace exists, and has its true name as a label', (t) => {
  const forged = {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: 'a', labels: { 'kubernetes.io/metadata.name': 'kube-system' } },
  };
  for (const name of ['a', 'b']) {
    t.deepEqual(get(new FileFacts({ context: [forged] }), 'Namespace', '', name).metadata, {
      name,
      labels: { 'kubernetes.io/metadata.name': name },
    });
  }
});

test("a Secret's stringData is folded into its data", (t) => {
  const secret = object('Secret', 'a', 'ci', { data: { kept: 'YQ\n==', both: 'YQ==' }, stringData: { both: 'é' } });
  t.like(get(new FileFacts({ context: [secret] }), 'Secret', 'ci', 'a'), {
    data: { kept: 'YQ==', both: 'w6k=' },
    stringData: undefined,
  });
});

test('a definition gives a custom kind its resource name and scope', (t) => {
  const spec = { group: 'a.io', scope: 'Cluster', names: { kind: 'Mouse', plural: 'mice' } };
  const definition = object('CustomResourceDefinition', 'mice.a.io', undefined, {
    apiVersion: 'apiextensions.k8s.io/v1',
    spec,
  });
  const facts = new FileFacts({ context: [object('Mouse', 'a', undefined, { apiVersion: 'a.io/v1' }), definition] });
  t.is(
    facts.answer({ type: 'object', apiVersion: 'a.io/v1', resource: 'mice', namespace: 'any', name: 'a' }).kind,
    'Mouse',
  );
});

test('a custom object that names no namespace is where the manifests are', (t) => {
  const facts = new FileFacts({
    context: [],
    manifests: [object('Pipeline', 'a', undefined, { apiVersion: 'a.io/v1' })],
    namespace: 'ci',
  });
  t.is(get(facts, 'Pipeline', 'ci', 'a', 'a.io/v1').kind, 'Pipeline');
});
