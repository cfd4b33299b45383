import { spawn } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import test from 'ava';
import { folderWith, policy, POLICY_BIN } from '../support/cli.js';
import { configMap, forbidding, policyOn, startServer, until } from '../support/server.js';

const NAMES = ['a', 'b', 'c', 'd'];
const broken = (name) => policyOn(name, { validate: 'object.metadata.name !=' });

async function serving(t, files, paths = ['']) {
  const at = folderWith(t, files);
  const server = await startServer(
    t,
    paths.flatMap((path) => ['-p', at(path)]),
  );
  return {
    ...server,
    at,
    /** Null deletes a file. */
    write: (changes) =>
      server.reloadAfter(() => {
        for (const [name, content] of Object.entries(changes)) {
          if (content === null) rmSync(at(name));
          else writeFileSync(at(name), typeof content === 'string' ? content : JSON.stringify(content));
        }
      }),
    denied: () => deniedBy(server),
    errors: () =>
      server
        .logs()
        .findLast(({ level }) => level === 'error')
        .errors.join('\n'),
  };
}

async function deniedBy(server) {
  const responses = await Promise.all(NAMES.map((name) => server.validate(configMap(name))));
  return NAMES.filter((_, index) => !responses[index].allowed).join('');
}

test('a file that is added, edited or removed takes effect', async (t) => {
  const { write, denied } = await serving(t, { 'a.json': forbidding('a') });
  await write({ 'b.json': forbidding('b') });
  t.is(await denied(), 'ab');
  await write({ 'a.json': null, 'b.json': forbidding('b', 'c') });
  t.is(await denied(), 'c');
});

test('a bad edit keeps the last good version, and holds back no other file', async (t) => {
  const { write, denied, errors, metrics } = await serving(t, { 'a.json': forbidding('a'), 'b.json': forbidding('b') });
  await write({ 'a.json': broken('a'), 'b.json': forbidding('b', 'c'), 'new.yaml': 'apiVersion: v1\nkind: [' });
  t.is(await denied(), 'ac');
  t.regex(errors(), /(a\.json|new\.yaml):\d+:\d+: error/);
  t.regex(await metrics(), /^tollgate_policy_sources_rejected 2$/m);
  t.regex(await metrics(), /^tollgate_policy_reloads_total{result="failure"} 1$/m);

  await write({ 'a.json': forbidding('a', 'd'), 'new.yaml': null });
  t.is(await denied(), 'cd');
  t.regex(await metrics(), /^tollgate_policy_sources_rejected 0$/m);
});

test('a file that is emptied or garbled withdraws nothing', async (t) => {
  const { write, denied } = await serving(t, { 'a.json': forbidding('a'), 'b.json': forbidding('b') });
  await write({ 'a.json': '', 'b.json': '{"spec": 1}' });
  t.is(await denied(), 'ab');
});

test('with every file gone, the policies stay', async (t) => {
  const { write, denied, errors } = await serving(t, { 'a.json': forbidding('a') });
  await write({ 'a.json': null });
  t.is(await denied(), 'a');
  t.regex(errors(), /no policy/);
});

test('a policy that is moved into a broken file stays in force', async (t) => {
  const { write, denied } = await serving(t, { 'a.json': forbidding('a'), 'b.json': forbidding('b') });
  await write({ 'moved.json': broken('a'), 'a.json': null });
  t.is(await denied(), 'ab');
  await write({ 'moved.json': forbidding('a', 'c') });
  t.is(await denied(), 'bc');
});

test("a new file cannot take another's policy by its name", async (t) => {
  const { write, denied, errors } = await serving(t, { 'z.json': forbidding('a') });
  await write({ 'first.json': forbidding('a', 'b') });
  t.is(await denied(), 'a');
  t.regex(errors(), /first\.json.*defined twice/);
});

test("a ConfigMap's symlink swap is seen", async (t) => {
  const at = folderWith(t, { '..1/p.json': forbidding('a') });
  symlinkSync('..1', at('..data'));
  symlinkSync('..data/p.json', at('p.json'));
  const server = await startServer(t, ['-p', at()]);
  await server.reloadAfter(() => {
    mkdirSync(at('..2'));
    writeFileSync(at('..2/p.json'), JSON.stringify(forbidding('b')));
    symlinkSync('..2', at('..next'));
    renameSync(at('..next'), at('..data'));
  });
  t.is(await deniedBy(server), 'b');
});

test('a built module is reloaded, and a damaged one is not', async (t) => {
  const at = folderWith(t, { 'a.json': forbidding('a'), 'b.json': forbidding('b') });
  const build = (file) => policy(['build', '-p', at(file), '-o', at('p.wasm')]);
  await build('a.json');
  const server = await startServer(t, ['-p', at('p.wasm')]);
  await server.reloadAfter(() => writeFileSync(at('p.wasm'), '\0asm'));
  t.is(await deniedBy(server), 'a');
  await server.reloadAfter(() => build('b.json'));
  t.is(await deniedBy(server), 'b');
});

test('a damaged module, or a given path that is gone, keeps its policies and holds back no other file', async (t) => {
  const at = folderWith(t, { 'a.json': forbidding('a'), 'gone/b.json': forbidding('b'), 'c.json': forbidding('c') });
  await policy(['build', '-p', at('a.json'), '-o', at('p.wasm')]);
  const server = await startServer(t, ['-p', at('p.wasm'), '-p', at('gone'), '-p', at('c.json')]);
  await server.reloadAfter(() => {
    writeFileSync(at('p.wasm'), 'damaged');
    rmSync(at('gone'), { recursive: true });
    writeFileSync(at('c.json'), JSON.stringify(forbidding('c', 'd')));
  });
  t.is(await deniedBy(server), 'abd');
  t.regex(await server.metrics(), /^tollgate_policy_sources_rejected 2$/m);
});

test('policies from standard input outlast a reload of the files', async (t) => {
  const at = folderWith(t, { 'b.json': forbidding('b') });
  const args = [POLICY_BIN, 'serve', '-p', '-', '-p', at(), '--plain-http', '--host=127.0.0.1', '--port=0'];
  const child = spawn(process.execPath, args, { env: {} });
  t.teardown(() => child.kill('SIGKILL'));
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  child.stdin.end(JSON.stringify(forbidding('a')));
  await until(() => output.includes('listening'));
  writeFileSync(at('c.json'), JSON.stringify(forbidding('c')));
  const counts = () => output.match(/(?<="policies":)\d+/g);
  await until(() => counts().length > 1);
  t.deepEqual(counts(), ['2', '3']);
});

test('a policy that was built without a binding denies offline, is inert in the server, and both say so', async (t) => {
  const resourceRules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] }];
  const unbound = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingAdmissionPolicy',
    metadata: { name: 'p' },
    spec: { matchConstraints: { resourceRules }, validations: [{ expression: 'false' }] },
  };
  const at = folderWith(t, { 'p.json': unbound, 'object.json': configMap('a') });
  await policy(['build', '-p', at('p.json'), '-o', at('p.wasm')]);
  const offline = await policy(['test', '-p', at('p.wasm'), at('object.json')]);
  t.is(offline.code, 1);
  t.regex(offline.stderr, /`p` has no binding, so it is judged as if bound/);
  const server = await startServer(t, ['-p', at('p.wasm')]);
  t.true((await server.validate(configMap('a'))).allowed);
  t.regex(server.output.stdout, /`p` has no binding, so it is inert/);
});
