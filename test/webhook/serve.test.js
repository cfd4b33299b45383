import { spawn } from 'node:child_process';
import { once } from 'node:events';
import test from 'ava';
import { folderWith, policy, POLICY_BIN } from '../support/cli.js';
import { fakeCluster } from '../support/fake-cluster.js';
import { configMap, forbidding, policyOn, reviewFor, send, startServer, until } from '../support/server.js';

const unique = policyOn('unique', { validate: "!lookup('v1', 'Service', 'team', object.metadata.name).hasValue()" });
const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'taken', namespace: 'team' } };

test('with --context, facts come from the files and no cluster is contacted', async (t) => {
  const cluster = await fakeCluster(t);
  const at = folderWith(t, { 'p.json': unique, 'context.json': service });
  const env = { KUBECONFIG: cluster.kubeconfig };
  const server = await startServer(t, ['-p', at('p.json'), '--context', at('context.json')], { env });
  t.false((await server.validate(configMap('taken'))).allowed);
  t.true((await server.validate(configMap('free'))).allowed);
  t.deepEqual(cluster.calls, []);
});

test('with neither a cluster nor --context, a fact is an error and not absent', async (t) => {
  const server = await startServer(t, ['-p', folderWith(t, { 'p.json': unique })()]);
  t.regex((await server.validate(configMap('free'))).status.message, /no cluster to ask.*--context/);
});

test('what cannot be served is exit 2, with the cause', async (t) => {
  const at = folderWith(t, {
    'good.json': forbidding('a'),
    'bad.yaml': 'apiVersion: tollgate.dev/v1\nkind: Policy\nmetadata: {name: a}\nspec: {use: toleration-rbca}\n',
    'none.json': service,
  });
  const good = ['-p', at('good.json')];
  const taken = await startServer(t, good);
  for (const [args, cause] of [
    [good, /--tls-cert and --tls-key, or --tls-secret, or --plain-http/],
    [[...good, '--tls-cert', 'a'], /--tls-cert needs --tls-key/],
    [[...good, '--tls-cert', at('good.json'), '--tls-key', at('good.json')], /cannot use .*good\.json/],
    [[...good, '--plain-http', '--tls-cert', 'a', '--tls-key', 'b'], /cannot be used with/],
    [[...good, '--tls-secret', 'a', '--manage-webhooks', 'a'], /needs a cluster/],
    [[...good, '--plain-http', '--port', '65536'], /whole number from 0 to 65535/],
    [[...good, '--plain-http', '--port', String(taken.port)], /cannot listen.*EADDRINUSE/],
    [[...good, '--plain-http', '--kubeconfig', at('missing')], /missing does not exist/],
    [[...good, '--plain-http', '--context', at('missing')], /cannot read .*missing/],
    [['--plain-http'], /no policies/],
    [['--plain-http', '-p', at('none.json')], /no policy/],
    [['--plain-http', '-p', at('bad.yaml')], /bad\.yaml:4:\d+: error/],
  ]) {
    const { code, stderr } = await policy(['serve', '--host=127.0.0.1', '--port=0', ...args]);
    t.is(code, 2);
    t.regex(stderr, cause);
  }
});

test('on SIGTERM it turns unready, answers on for the delay, sends clients elsewhere and exits 0', async (t) => {
  const at = folderWith(t, { 'p.json': forbidding('a') });
  const args = ['serve', '-p', at(), '--plain-http', '--host=127.0.0.1', '--port=0', '--shutdown-delay=3'];
  // Node then names each module that it loads.
  const child = spawn(process.execPath, [POLICY_BIN, ...args], { env: { NODE_DEBUG: 'module' } });
  t.teardown(() => child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  const output = { stdout: '', stderr: '' };
  for (const name of Object.keys(output)) child[name].on('data', (chunk) => (output[name] += chunk));
  const url = `http://127.0.0.1:${(await until(() => /"port":(\d+)/.exec(output.stdout)))[1]}`;

  child.kill('SIGTERM');
  await until(() => output.stdout.includes('draining'));
  const [ready, verdict] = await Promise.all([
    send(`${url}/readyz`),
    send(`${url}/validate`, reviewFor(configMap('a')), { headers: { connection: 'keep-alive' } }),
  ]);
  t.is(ready.status, 503);
  t.like(verdict, { headers: { connection: 'close' }, response: { allowed: false } });
  t.deepEqual(await exited, [0, null]);
  t.regex(output.stderr, /prom-client/);
  t.notRegex(output.stderr, /client-node/);
});

test('a log that nobody reads holds up no request', async (t) => {
  const long = policyOn('long', {
    forEach: '[1, 2, 3, 4, 5, 6, 7, 8]',
    validate: 'false',
    message: `{{ item }} ${'x'.repeat(500)}`,
  });
  const args = ['serve', '-p', folderWith(t, { 'p.json': long })(), '--plain-http', '--host=127.0.0.1', '--port=0'];
  const child = spawn(process.execPath, [POLICY_BIN, ...args], { env: {} });
  t.teardown(() => child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const [, port] = await until(() => /"port":(\d+)/.exec(output));
  child.stdout.pause();
  for (let i = 0; i < 150; i++) {
    t.false((await send(`http://127.0.0.1:${port}/validate`, reviewFor(configMap('a')))).response.allowed);
  }
});
