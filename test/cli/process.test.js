// What only a real process shows.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Script } from 'node:vm';
import test from 'ava';
import { folderWith, POLICY_BIN, spawnPolicy } from '../support/cli.js';
import { pod, podSpec, stream, trustedImages } from '../support/manifests.js';

/** Far more output than a pipe holds. */
const many = stream(Array.from({ length: 200 }, () => pod(podSpec('x'.repeat(5000)))));

test('standard input is read, and all output arrives before the exit', (t) => {
  const at = folderWith(t, { 'policy.json': trustedImages() });
  const { code, stdout } = spawnPolicy(['test', '-p', at('policy.json'), '-o', 'json', '-'], { input: many });
  const { results } = JSON.parse(stdout);
  t.deepEqual([code, results.length, results[0].file], [1, 200, '<stdin>']);
});

test('a reader that leaves early changes neither the exit code nor stderr', async (t) => {
  const at = folderWith(t, { 'policy.json': trustedImages(), 'pods.json': many });
  const child = spawn(process.execPath, [POLICY_BIN, 'test', '-p', at('policy.json'), at('pods.json')], { env: {} });
  child.stdout.once('data', () => child.stdout.destroy());
  const [stderr, [code]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
  t.deepEqual([code, stderr.join('')], [1, '']);
});

(existsSync('/dev/full') ? test : test.skip)('output that cannot be written is exit 2', (t) => {
  const full = openSync('/dev/full', 'w');
  t.teardown(() => closeSync(full));
  const { code, stderr } = spawnPolicy(['--version'], { stdio: ['ignore', full, 'pipe'] });
  t.is(code, 2);
  t.regex(stderr, /^error: .*no space left[^\n]*\n$/);
});

test('a folder that cannot be made is an error, not a hang', (t) => {
  const script = 'mkdir gone && cd gone && rmdir ../gone && exec "$0" "$1" init';
  const options = { cwd: folderWith(t)(), encoding: 'utf8', timeout: 60_000, killSignal: 'SIGKILL' };
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, POLICY_BIN], options);
  t.is(status, 2);
  t.regex(stderr, /^error: .*no such file/);
});

test('reports for CI name files from the working folder', (t) => {
  const at = folderWith(t, { 'policy.json': trustedImages(), 'my app/pod.json': pod(podSpec('redis')) });
  const { stdout } = spawnPolicy(['test', '-p', 'policy.json', '-o', 'sarif', at('my app')], { cwd: at() });
  t.is(JSON.parse(stdout).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri, 'my%20app/pod.json');
});

test('a pipe that is shared with a parent, which has made it non-blocking, gets all the output', async (t) => {
  const at = folderWith(t, { 'policy.json': trustedImages(), 'pods.json': many });
  const args = [POLICY_BIN, 'test', '-p', at('policy.json'), '-o', 'json', at('pods.json')];
  // Opening its own stream is what changes the pipe, and a spawn would change it back.
  const parent = `require('node:child_process').spawn(process.execPath, process.argv.slice(1), { stdio: 'inherit' }); process.stdout;`;
  const child = spawn(process.execPath, ['-e', parent, '--', ...args]);
  const chunks = [];
  for await (const chunk of child.stdout) chunks.push(await sleep(5, chunk));
  t.is(JSON.parse(Buffer.concat(chunks)).results.length, 200);
});

test('V8 accepts the code cache that the build made', (t) => {
  const read = (name) => readFileSync(join(dirname(POLICY_BIN), name));
  const script = new Script(read('command.js').toString(), { cachedData: read('command.cache') });
  t.false(script.cachedDataRejected);
});

test('the bundled re2js folds case where a pattern asks for it, and nowhere else', (t) => {
  const holds = [`'K'.matches('(?i)k')`, `'É'.matches('(?i)é')`, `!'K'.matches('k')`, `!'É'.matches('é')`];
  const rules = holds.map((validate, n) => ({ name: `r${n}`, validate, message: 'no' }));
  const at = folderWith(t, {
    'policy.json': { ...trustedImages(), spec: { match: { kinds: ['Pod'] }, rules } },
    'pod.json': pod(podSpec('redis')),
  });
  const { code, stdout } = spawnPolicy(['test', '-p', at('policy.json'), at('pod.json')]);
  t.deepEqual([code, stdout.trim()], [0, '1 object: 1 allowed, 0 denied']);
});
