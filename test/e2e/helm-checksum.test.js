// `helm template … | policy mutate -p … -` on the example chart.
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { spawnPolicy } from '../support/cli.js';
import { programPath } from './support/programs.js';

const EXAMPLE = 'examples/helm-checksum';
const KEY = 'a key for this test';

function render(values = [], env = { TOLLGATE_DIGEST_KEY: KEY }) {
  const args = ['template', 'shop', `${EXAMPLE}/chart`, ...values.flatMap((value) => ['--set', value])];
  const input = execFileSync(programPath('helm'), args, { encoding: 'utf8' });
  const { code, stdout, stderr } = spawnPolicy(['mutate', '-p', `${EXAMPLE}/policies`, '-'], { input, env });
  if (code !== 0) throw new Error(stderr);
  const objects = parseDocuments(stdout, 'output').documents.map(({ value }) => value);
  const { template } = objects.find(({ kind }) => kind === 'Deployment').spec;
  const checksum = (name) => template.metadata.annotations[`checksum.helm.kubernetes.io/${name}`];
  return { stdout, stderr, template, configMap: checksum('configmap'), secret: checksum('secret') };
}

test.before((t) => {
  t.context.base = render();
});

test("a ConfigMap's content changes its checksum alone", (t) => {
  const { configMap, secret } = render(['currency=CHF']);
  t.regex(configMap, /^[\da-f]{64}$/);
  t.not(configMap, t.context.base.configMap);
  t.is(secret, t.context.base.secret);
});

test("a Secret's content changes its checksum alone", (t) => {
  const { configMap, secret } = render(['paymentToken=abc']);
  t.is(secret, createHmac('sha256', KEY).update('{"shop":{"token":"YWJj"}}').digest('hex'));
  t.not(secret, t.context.base.secret);
  t.is(configMap, t.context.base.configMap);
});

test('a label changes nothing in the pod template (open-telemetry/opentelemetry-helm-charts#2402)', (t) => {
  const { stdout, template } = render(['release=autumn']);
  t.is(stdout.match(/autumn/g).length, 3);
  t.deepEqual(template, t.context.base.template);
});

test('without a key, the digest of the Secrets is another and comes with a warning', (t) => {
  const { secret, stderr } = render([], {});
  t.not(secret, t.context.base.secret);
  t.regex(stderr, /plain digest/);
  t.is(t.context.base.stderr.includes('plain digest'), false);
});
