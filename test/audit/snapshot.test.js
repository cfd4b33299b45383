import { lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import test from 'ava';
import { readDocuments } from '#src/documents/read.js';
import { folderWith, policy } from '../support/cli.js';
import { failing, fakeCluster } from '../support/fake-cluster.js';
import { BUILDS } from '../support/held-objects.js';

const RBAC = 'GET /apis/rbac.authorization.k8s.io/v1';

/** Two moments of one cluster differ only in their noise and their order. */
function clusterAt(t, moment) {
  const order = (items) => (moment % 2 ? items.toReversed() : items);
  const metadata = (name, annotations) => ({
    name,
    uid: `uid-${moment}`,
    resourceVersion: String(moment),
    managedFields: [{ manager: 'kubectl' }],
    labels: Object.fromEntries(
      order([
        ['a', 'no'],
        ['b', '0644'],
      ]),
    ),
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': '{}', ...annotations },
  });
  const status = { capacity: { pods: '110' }, conditions: [{ lastHeartbeatTime: moment }], images: [] };
  const namespaces = [{ metadata: metadata('ci', { owner: 'dana' }) }, { metadata: metadata('shop') }];
  return fakeCluster(t, {
    'GET /api/v1/namespaces': { items: order(namespaces) },
    'GET /api/v1/nodes': { items: [{ metadata: metadata('n'), spec: { taints: [BUILDS] }, status }] },
    'GET /apis/node.k8s.io/v1/runtimeclasses': { items: [] },
    ...Object.fromEntries(
      ['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'].map((name) => [
        `${RBAC}/${name}`,
        { items: [] },
      ]),
    ),
  });
}

const snapshot = ({ kubeconfig }, ...args) => policy(['snapshot', '--kubeconfig', kubeconfig, ...args]);

test('it keeps what policies look up and none of the noise, as YAML or as JSON', async (t) => {
  const [cluster, at] = [await clusterAt(t, 0), folderWith(t)];
  const labels = { a: 'no', b: '0644' };
  for (const file of [at('new/cluster.yaml'), at('cluster.json')]) {
    t.is((await snapshot(cluster, '-o', file)).code, 0);
    t.deepEqual(
      readDocuments([file]).documents.map(({ value }) => value),
      [
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'ci', labels, annotations: { owner: 'dana' } } },
        { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop', labels } },
        {
          apiVersion: 'v1',
          kind: 'Node',
          metadata: { name: 'n', labels },
          spec: { taints: [BUILDS] },
          status: { capacity: { pods: '110' } },
        },
      ],
    );
  }
  t.deepEqual(cluster.callsTo('secrets'), []);
});

test('an unchanged cluster gives the same bytes', async (t) => {
  const [first, second] = [await snapshot(await clusterAt(t, 0)), await snapshot(await clusterAt(t, 1))];
  t.regex(first.stdout, /kind: Node/);
  t.is(second.stdout, first.stdout);
});

test('when a type cannot be listed, the old file stays as it was', async (t) => {
  const [cluster, at] = [await clusterAt(t, 0), folderWith(t, { 'cluster.yaml': 'old' })];
  cluster.routes[`${RBAC}/rolebindings`] = failing(403, 'Forbidden');
  const { code, stderr } = await snapshot(cluster, '-o', at('cluster.yaml'));
  t.is(code, 2);
  t.regex(stderr, /cannot list rolebindings, so nothing was saved/);
  t.deepEqual([readdirSync(at()), readFileSync(at('cluster.yaml'), 'utf8')], [['cluster.yaml'], 'old']);
});

test('it writes through a link, and refuses a folder or the name of a format', async (t) => {
  const [cluster, at] = [await clusterAt(t, 0), folderWith(t, { 'real.yaml': 'old' })];
  symlinkSync(at('real.yaml'), at('link.yaml'));
  await snapshot(cluster, '-o', at('link.yaml'));
  t.true(lstatSync(at('link.yaml')).isSymbolicLink());
  t.regex(readFileSync(at('real.yaml'), 'utf8'), /kind: Node/);
  t.regex((await snapshot(cluster, '-o', at())).stderr, /cannot write/);
  t.regex((await snapshot(cluster, '-o', 'yaml')).stderr, /takes a file/);
});
