// Every manifest under examples/ goes through `policy test`, and through a real API server that calls `policy serve`.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import test from 'ava';
import { parseJson, stringifyJson } from '#src/documents/json.js';
import { readDocuments } from '#src/documents/read.js';
import { madeBy } from '#src/kubernetes/controllers.js';
import { applyPatch } from '#src/kubernetes/patch.js';
import { userNamed } from '#src/testing/admission.js';
import { folderWith, policy, startPolicy } from '../support/cli.js';
import { eventually, freePort, startControlPlane } from './support/control-plane.js';
import { ExampleCluster } from './support/example-cluster.js';
import { programPath } from './support/programs.js';

const examples = readdirSync('examples').filter((name) => existsSync(`examples/${name}/policies`));
const objectsIn = (paths) => readDocuments(paths).documents.map(({ value }) => value);

/** Whatever is not a policy, context, the user's name or a suite is a manifest. A chart is rendered. */
function partsOf(t, name) {
  const at = (part) => `examples/${name}/${part}`;
  const rendered = () => execFileSync(programPath('helm'), ['template', name, at('chart')]);
  return {
    policies: at('policies'),
    context: ['context', 'grants'].map(at).filter(existsSync),
    user: userNamed(existsSync(at('user')) ? readFileSync(at('user'), 'utf8').trim() : undefined),
    manifests: readdirSync(at(''))
      .filter((part) => !/^(policies|context|grants|user|test\.yaml|.*\.md)$/.test(part))
      .map((part) => (part === 'chart' ? folderWith(t, { 'chart.yaml': rendered() })() : at(part))),
  };
}

let plane, cluster, port;
const seen = { allowed: 0, denied: 0, mutated: 0 };

test.before(async () => {
  plane = await startControlPlane();
  port = await freePort();
  cluster = new ExampleCluster(plane);
  await cluster.registerWebhooks(`https://127.0.0.1:${port}`);
});
test.after.always(() => plane?.stop());

async function serve(t, policies) {
  const at = folderWith(t, plane.tls);
  const listening = ['--host', '127.0.0.1', '--port', String(port), '--tls-cert', at('cert'), '--tls-key', at('key')];
  const server = startPolicy(['serve', '-p', policies, '--kubeconfig', plane.kubeconfig, ...listening]);
  t.teardown(async () => {
    server.stop();
    await server.finished;
  });
  await eventually(() => cluster.webhooksAnswer(), { what: 'policy serve' });
}

/** The answers to the object and, while they admit it, to what the controllers would make from it. */
async function answersTo(object, user) {
  const answer = await cluster.dryRun(object, user, { webhooks: true });
  const made = answer.status === 201 && madeBy(answer.body);
  return [answer, ...(made ? await answersTo(made.object, made.user) : [])];
}

/** Without what the server makes up anew for each request. */
function comparable({ metadata, spec, ...rest }) {
  const isGenerated = ([key]) => /^(uid|creationTimestamp|managedFields|clusterIPs?)$/.test(key);
  const lasting = (map) => Object.fromEntries(Object.entries(map ?? {}).filter((entry) => !isGenerated(entry)));
  const text = stringifyJson({ ...rest, metadata: lasting(metadata), spec: lasting(spec) })
    .replaceAll(metadata.uid, 'UID')
    .replace(/kube-api-access-\w{5}/g, 'kube-api-access');
  return serversLast(parseJson(metadata.generateName ? text.replaceAll(metadata.name, 'NAME') : text));
}

/** The token and the default tolerations come before what a webhook appends, but after what a manifest has. */
function serversLast(value) {
  const isServers = (item) => Number(item?.name === 'kube-api-access' || item?.tolerationSeconds === 300);
  if (Array.isArray(value)) return value.map(serversLast).sort((left, right) => isServers(left) - isServers(right));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, serversLast(item)]));
}

for (const name of examples) {
  test(`${name}: the cluster's verdicts and mutations are those of policy test`, async (t) => {
    const { policies, context, user, manifests } = partsOf(t, name);
    const options = [...context.flatMap((path) => ['--context', path]), '--as', user.username, '-o', 'json'];
    const offline = await policy(['test', '-p', policies, ...options, ...manifests]);
    t.not(offline.code, 2, offline.stderr);
    const { results } = parseJson(offline.stdout);
    const objects = objectsIn(manifests);
    t.is(results.length, objects.length);

    t.teardown(() => cluster.clear());
    await cluster.fill(objectsIn(context), objects);
    await serve(t, policies);

    for (const [index, { file, line, allowed, violations, patch }] of results.entries()) {
      await cluster.without(objects[index], async () => {
        const answers = await answersTo(objects[index], user);
        const [first, last] = [answers[0], answers.at(-1)];
        const about = `${file}:${line}: ${last.body.message ?? 'admitted'}`;
        t.is(last.status === 201, allowed, about);
        seen[allowed ? 'allowed' : 'denied']++;

        const said = answers.flatMap(({ body, warnings }) => [body.message, ...warnings]).join('\n');
        for (const { action, policy: policyName, message } of violations) {
          // The cluster never gets to the pods of a workload that it has refused.
          if (action === 'Audit' || (first.status !== 201 && message.startsWith('in its '))) continue;
          t.true(said.includes(policyName) && said.includes(message.replace(/^in its \w+: /, '').slice(0, 60)), about);
        }
        if (first.status !== 201) return;
        const patched = await cluster.dryRun(applyPatch(objects[index], patch), user, { webhooks: false });
        t.deepEqual(comparable(first.body), comparable(patched.body), about);
        if (patch.length > 0) seen.mutated++;
      });
    }
  });
}

test('the examples hold objects that are allowed, denied and mutated', (t) => {
  t.log(`${examples.length} examples: ${stringifyJson(seen)}`);
  t.true(Object.values(seen).every((count) => count > 0));
});
