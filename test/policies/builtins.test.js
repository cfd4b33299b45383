// What the built-ins' own suites cannot show: keys, sizes, failing look-ups, paths, and several instances at once.
import { createHash, createHmac } from 'node:crypto';
import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { policy } from '../support/cli.js';
import { engineOf } from '../support/engine.js';
import { judgeOf, objectOf, pod, podSpec, policyOf, workload } from '../support/language.js';

const SECRET_CHECKSUM = 'checksum.helm.kubernetes.io/secret';
const reading = (reference) =>
  workload('Deployment', { spec: podSpec({ volumes: [{ name: 'v', projected: { sources: [reference] } }] }) });
const annotationsOf = (deployment) => deployment.spec.template.metadata.annotations;

test('config-checksum: with a key, the digest of Secrets is an HMAC, and nothing warns', async (t) => {
  const context = JSON.stringify(objectOf('v1', 'Secret', { stringData: { k: '1' } }));
  const engine = await engineOf(policyOf({ use: 'config-checksum' }), context, { digestKey: 'key' });
  const review = reviewBytes(admissionRequest({ object: reading({ secret: { name: 'x' } }), user: userOf('guest') }));
  t.deepEqual(annotationsOf((await engine.decide('mutate', review)).object), {
    [SECRET_CHECKSUM]: createHmac('sha256', 'key').update('{"x":{"k":"MQ=="}}').digest('hex'),
  });
  t.like(await engine.decide('validate', review), { matched: ['p'], violations: { length: 0 } });
});

test('config-checksum: ConfigMaps as large as Kubernetes stores are within the cost limit', async (t) => {
  const keys = Array.from({ length: 5000 }, (_, index) => `key-${10000 + index}`);
  const contents = [{ text: 'a'.repeat(2 ** 20) }, Object.fromEntries(keys.map((key) => [key, 'b'.repeat(200)]))];
  const names = ['a', 'b', 'c', 'd'];
  const configMaps = names.map((name, index) => objectOf('v1', 'ConfigMap', { data: contents[index % 2] }, { name }));
  const judge = await judgeOf(
    policyOf({ use: 'config-checksum' }),
    configMaps.map((map) => JSON.stringify(map)).join('\n'),
  );
  const volumes = names.map((name) => ({ name, configMap: { name } }));
  const encoded = (data) => Object.fromEntries(Object.entries(data).map(([key, text]) => [key, btoa(text)]));
  const content = Object.fromEntries(configMaps.map(({ metadata, data }) => [metadata.name, encoded(data)]));
  t.deepEqual(
    Object.values(annotationsOf(await judge.mutated(workload('Deployment', { spec: podSpec({ volumes }) })))),
    [createHash('sha256').update(JSON.stringify(content)).digest('hex')],
  );
});

test('config-checksum: a Secret that cannot be read denies, unless Secrets are left out', async (t) => {
  const facts = { answer: () => Promise.reject(new Error('forbidden')) };
  const object = reading({ secret: { name: 'x' } });
  const verdict = async (params) =>
    (await (await judgeOf(policyOf({ use: 'config-checksum', params }))).mutate(object, { facts })).allowed;
  t.deepEqual([await verdict({}), await verdict({ secrets: false })], [false, true]);
});

const resource = (kind, path) => ({
  group: 'data.example.com',
  version: 'v1',
  kind,
  path,
  podLabel: kind.toLowerCase(),
});

test('pod-metadata: annotations may total 256 KiB, counted in bytes', async (t) => {
  const judge = await judgeOf(policyOf({ use: 'pod-metadata', params: resource('Pipeline') }));
  const messages = (ab) =>
    judge.messages(objectOf('data.example.com/v1', 'Pipeline', { spec: { metadata: { annotations: { ab } } } }));
  t.deepEqual(await messages('é'.repeat(2 ** 17 - 1)), []);
  t.deepEqual(await messages('é'.repeat(2 ** 17)), ['no pod could carry more than 256 KiB of annotations']);
});

test('pod-metadata: two instances keep their own kinds and paths, and the first name wins a key', async (t) => {
  const first = objectOf('data.example.com/v1', 'Pipeline', { spec: { metadata: { labels: { a: '1', both: '1' } } } });
  const second = objectOf('data.example.com/v1', 'Repo', { pods: [{ labels: { b: '2' } }, { labels: { both: '2' } }] });
  const judge = await judgeOf(
    policyOf({ use: 'pod-metadata', params: resource('Pipeline') }, 'a') +
      policyOf({ use: 'pod-metadata', params: resource('Repo', '$.pods[*]') }, 'b'),
    JSON.stringify(first) + JSON.stringify(second),
  );
  const labels = { pipeline: 'x', repo: 'x' };
  t.deepEqual((await judge.mutated(pod(podSpec(), { labels }))).metadata.labels, {
    ...labels,
    a: '1',
    b: '2',
    both: '1',
  });
  t.like((await judge.validate({ ...second, pods: [{}, { name: 'n' }] })).violations, [
    { policy: 'b', path: ['pods', 1, 'name'] },
  ]);
});

test('pod-metadata: its fragment for a CRD has only labels and annotations', async (t) => {
  const { stdout } = await policy(['schema', 'pod-metadata', '--crd']);
  const [{ value }] = parseDocuments(stdout, 'fragment', { anyMap: true }).documents;
  t.deepEqual(Object.keys(value.properties), ['labels', 'annotations']);
});

test('node-requirements: two instances are intersected, and deny when they are disjoint', async (t) => {
  const inZones = (name, ...values) =>
    policyOf({ use: 'node-requirements', params: { requirements: [{ key: 'zone', operator: 'In', values }] } }, name);
  const overlapping = await judgeOf(inZones('p', 'a', 'b') + inZones('q', 'b', 'c'));
  const placed = await overlapping.mutated(pod());
  const [term, ...others] =
    placed.spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
  t.deepEqual([term.matchExpressions.map(({ values }) => values.join()), others], [['a,b', 'b,c'], []]);
  t.deepEqual(await overlapping.messages(placed), []);

  const disjoint = await judgeOf(inZones('p', 'a') + inZones('q', 'c'));
  t.deepEqual(await disjoint.messages(await disjoint.mutated(pod())), [
    'no node could run this pod: zone In [a] conflicts with zone In [c]',
  ]);
});

test('pod-security: each offence is reported once, at its own field', async (t) => {
  const judge = await judgeOf(policyOf({ use: 'pod-security' }));
  const privileged = (name) => ({ name, image: 'busybox', securityContext: { privileged: true } });
  const annotations = { 'container.apparmor.security.beta.kubernetes.io/a': 'unconfined' };
  const spec = {
    hostPID: true,
    securityContext: { seccompProfile: { type: 'Unconfined' } },
    containers: [privileged('a'), privileged('b')],
  };
  const { violations } = await judge.validate(workload('Deployment', { metadata: { annotations }, spec }));
  t.deepEqual(
    violations.map(({ path }) => path.slice(2).join(' ')),
    [
      'spec containers 0 securityContext privileged',
      'spec containers 1 securityContext privileged',
      'spec hostPID',
      'metadata annotations container.apparmor.security.beta.kubernetes.io/a',
      'spec securityContext seccompProfile type',
    ],
  );
});
