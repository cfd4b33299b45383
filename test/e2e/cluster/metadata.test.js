// The built-ins that read other objects, or undo what controllers do.
import test from 'ava';
import { eventually } from '../support/control-plane.js';
import { NO_DEFAULT_POLICIES, withInstallation } from './support/installation.js';
import { CONTAINERS, deployment, outcomeOf, pod } from './support/objects.js';

const CORE = '/api/v1/namespaces/team';
const PIPELINES = '/apis/data.example.com/v1/namespaces/team/pipelines';
const pipeline = (metadata, spec) => ({ apiVersion: 'data.example.com/v1', kind: 'Pipeline', metadata, spec });

const VALUES = {
  policies: {
    ...NO_DEFAULT_POLICIES,
    pipelines: {
      use: 'pod-metadata',
      params: {
        group: 'data.example.com',
        version: 'v1',
        kind: 'Pipeline',
        path: '$.spec.metadata',
        podLabel: 'pipeline',
      },
    },
    checksums: { use: 'config-checksum' },
    ownership: { use: 'ownership-annotations', match: { kinds: ['Pipeline.data.example.com'] } },
  },
  rbac: { extraRules: [{ apiGroups: ['data.example.com'], resources: ['pipelines'], verbs: ['get'] }] },
};

const cluster = withInstallation(test, {
  controllers: true,
  values: VALUES,
  async prepare({ createNamespace, define }) {
    await createNamespace('team');
    await define('data.example.com', 'Pipeline', 'pipelines');
  },
});

test("a pipeline's metadata is on its pod", async (t) => {
  const metadata = { labels: { team: 'vision' }, annotations: { 'example.com/cost-centre': '42' } };
  await cluster.request('POST', PIPELINES, pipeline({ name: 'edges' }, { metadata }));
  const { body } = await cluster.request('POST', `${CORE}/pods`, pod('edges', {}, { labels: { pipeline: 'edges' } }));
  t.like(body.metadata, metadata);
  const overreaching = pipeline({ name: 'other' }, { metadata: { namespace: 'kube-system' } });
  t.is(outcomeOf(await cluster.request('POST', PIPELINES, overreaching)), 'denied');
});

test('applying a Deployment gives a new ReplicaSet when its ConfigMap has changed, and only then', async (t) => {
  const APPS = '/apis/apps/v1/namespaces/team';
  const manifest = deployment('shop', {
    containers: [{ ...CONTAINERS[0], envFrom: [{ configMapRef: { name: 'shop' } }] }],
  });
  async function replicaSetsAfterApply(settings) {
    const configMap = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      ...settings,
      metadata: { name: 'shop', ...settings.metadata },
    };
    await cluster.apply([configMap, manifest], '--server-side', '-n=team');
    await eventually(async () => {
      const { metadata, status } = await cluster.get(`${APPS}/deployments/shop`);
      return status.observedGeneration === metadata.generation;
    });
    return (await cluster.get(`${APPS}/replicasets?labelSelector=app=shop`)).items.length;
  }
  t.is(await replicaSetsAfterApply({ data: { mode: 'a' } }), 1);
  t.is(await replicaSetsAfterApply({ data: { mode: 'a' } }), 1);
  t.is(await replicaSetsAfterApply({ data: { mode: 'a' }, metadata: { labels: { release: '2' } } }), 1);
  t.is(await replicaSetsAfterApply({ data: { mode: 'b' } }), 2);
  t.is(await replicaSetsAfterApply({ data: { mode: 'b' } }), 2);
});

test('Secrets are read only when the chart is told so, and are then digested with its key', async (t) => {
  await cluster.request('POST', `${CORE}/secrets`, {
    metadata: { name: 'login' },
    stringData: { password: 'hunter2' },
  });
  const manifest = deployment('vault', {
    containers: [{ ...CONTAINERS[0], envFrom: [{ secretRef: { name: 'login' } }] }],
  });
  const create = () => cluster.request('POST', '/apis/apps/v1/namespaces/team/deployments?dryRun=All', manifest);
  t.regex((await create()).body.message, /denied.*403 Forbidden.*cannot get resource "secrets"/s);

  await cluster.upgrade({ ...VALUES, rbac: { ...VALUES.rbac, readSecrets: true } });
  await eventually(async () => outcomeOf(await create()) === 'admitted');
  const { body, warnings } = await create();
  t.regex(body.spec.template.metadata.annotations['checksum.helm.kubernetes.io/secret'], /^[\da-f]{64}$/);
  t.deepEqual(warnings, []);
});

test('a clobbered kapp identity is restored', async (t) => {
  const IDENTITY = 'kapp.k14s.io/identity';
  const identityOf = (name) => `v1;team/data.example.com/Pipeline/${name};data.example.com/v1`;
  const own = { labels: { 'kapp.k14s.io/app': '2' }, annotations: { [IDENTITY]: identityOf('child') } };
  await cluster.request('POST', PIPELINES, pipeline({ name: 'child', ...own }, {}));
  const copied = {
    labels: { 'kapp.k14s.io/app': '1' },
    annotations: { [IDENTITY]: identityOf('parent'), note: 'copied' },
  };
  await cluster.request('PATCH', `${PIPELINES}/child`, { metadata: copied });
  t.like((await cluster.get(`${PIPELINES}/child`)).metadata, {
    ...own,
    annotations: { ...own.annotations, note: 'copied' },
  });
});
