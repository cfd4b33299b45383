import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Validator } from '@cfworker/json-schema';
import test from 'ava';
import { readDocuments } from '#src/documents/read.js';
import { folderWith, policy, startPolicy } from '../support/cli.js';
import { configMap, lastLine, pod, podSpec, policyOn, stream, tollgate, trustedImages } from '../support/manifests.js';

test('every command has help with examples, whose options exist', async (t) => {
  const { code, stdout } = await policy(['--help']);
  const names = [
    ...stdout
      .split('Commands:')[1]
      .split('Examples:')[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map((m) => m[1]);
  t.is(code, 0);
  t.true(['init', 'test', 'mutate', 'diff', 'build', 'list', 'schema'].every((name) => names.includes(name)));
  for (const name of names) {
    const [usage, examples] = (await policy(['help', name])).stdout.split('\nExamples:\n');
    t.regex(examples, new RegExp(`policy ${name}`));
    const own = examples.match(new RegExp(`policy ${name}[^|&\n]*`, 'g')).join(' ');
    for (const flag of own.match(/ --?[a-z][\w-]*/g) ?? []) t.regex(usage, new RegExp(`${flag}[ ,]`));
  }
});

for (const [args, message] of [
  [[], /Usage: policy/],
  [['tset'], /Did you mean test/],
  [['test'], /missing required argument/],
  [['test', '--covrage', '.'], /Did you mean --coverage/],
  [['test', '-o', 'xml', '.'], /text, json, junit, sarif, github/],
  [['test', '--min-coverage', '120', '.'], /0 to 100/],
  [['test', '--as', 'alice', '.'], /--as is for judging manifests/],
  [['test', '-p', 'a', '--coverage', '.'], /--coverage is for suites/],
  [['test', '-p', '', '.'], /It is empty/],
  [['test', '-p', '-', '-'], /only once/],
  [['test', '--watch', '-'], /needs files/],
  [['test', 'no/such/file'], /cannot read no\/such\/file/],
  [['mutate', 'a'], /required option '-p/],
  [['build', '-p', 'a', '-o', 'a.yaml'], /\.wasm/],
  [['schema', 'build-isolaton'], /did you mean `build-isolation`/],
  [['schema', 'Policy', '--crd'], /--crd needs/],
]) {
  test(`\`policy ${args.join(' ')}\` exits 2 and says why`, async (t) => {
    const { code, stderr } = await policy(args);
    t.is(code, 2);
    t.regex(stderr, message);
    t.notRegex(stderr, /\n +at /);
  });
}

test('a forgotten or misplaced -p does not pass in silence', async (t) => {
  const cases = [{ name: 'allowed', object: pod(), expect: { allowed: true } }];
  const at = folderWith(t, {
    'a.json': trustedImages(),
    'b.json': policyOn('Pod', 'never', { validate: 'false' }),
    'suite.json': tollgate('PolicyTest', 'suite', { policies: ['a.json'], cases }),
    'pod.json': pod(),
  });
  const run = (...args) => policy(['test', ...args.map((arg) => (arg === '-p' ? arg : at(arg)))]);
  t.regex((await run('suite.json', 'pod.json')).stderr, /no suite in .*pod.json\n.*-p/);
  t.regex((await run('-p', 'a.json', 'b.json', 'pod.json')).stderr, /b.json:\d+:\d+: warning: .*is not enforced/);
  const { code, stderr } = await run('-p', 'a.json', 'suite.json');
  t.is(code, 2);
  t.regex(stderr, /only suites[^]*without -p/);
});

test('a built module judges as its sources do, and a failed build leaves it alone', async (t) => {
  const at = folderWith(t, {
    'good.json': trustedImages(),
    'bad.json': policyOn('Pod', 'wrong', { validate: 'objct.x' }),
    'pod.json': pod(podSpec('redis')),
  });
  const module = at('out/policies.wasm');
  t.is((await policy(['build', '-p', at('good.json'), '-o', module])).code, 0);
  t.is((await policy(['build', '-p', at('bad.json'), '-o', module])).code, 2);
  t.true(WebAssembly.validate(readFileSync(module)));
  const fromSource = await policy(['test', '-p', at('good.json'), at('pod.json')]);
  t.is(fromSource.code, 1);
  t.deepEqual(await policy(['test', '-p', module, at('pod.json')]), fromSource);
});

test('diff shows what is newly denied, admitted and mutated', async (t) => {
  const banned = (image) =>
    policyOn('Pod', 'ban', { validate: `containers[0].image != "${image}"`, message: 'banned' });
  const owner = policyOn('ConfigMap', 'owner', { mutate: { set: { data: { owner: 'shop' } } } });
  const at = folderWith(t, {
    'old.json': banned('a'),
    'new.json': stream([banned('b'), owner]),
    'in.json': stream([...['a', 'b', 'c'].map((name) => pod(podSpec(name), { name })), configMap({ a: 'b' })]),
  });
  const diff = (old, current, ...args) => policy(['diff', at(old), at(current), at('in.json'), ...args]);

  const { code, stdout } = await diff('old.json', 'new.json');
  t.is(code, 1);
  t.regex(stdout, /NEWLY ADMITTED Pod default\/a .*\n {2}- .*deny ban\/rule: banned\n/);
  t.regex(stdout, /NEWLY DENIED Pod default\/b .*\n {2}\+ .*deny ban\/rule: banned\n/);
  t.regex(stdout, /NEWLY MUTATED ConfigMap .*\n {2}\+ add \/data\/owner: "shop"\n/);
  t.is(lastLine(stdout), '4 objects: 1 newly denied, 1 newly admitted, 1 mutated differently, 1 unchanged');

  const { results } = JSON.parse((await diff('old.json', 'new.json', '-o', 'json')).stdout);
  t.like(results[1], { name: 'b', effect: 'denied', old: { allowed: true }, new: { allowed: false } });
  const same = await diff('new.json', 'new.json');
  t.deepEqual([same.code, same.stdout.endsWith('4 unchanged\n')], [0, true]);
});

test('init writes a policy that its suite covers, and overwrites nothing', async (t) => {
  const folder = folderWith(t)('No');
  t.is((await policy(['init', folder])).code, 0);
  const { code, stdout } = await policy(['test', folder, '--min-coverage', '100']);
  t.deepEqual([code, lastLine(stdout)], [0, '2 passed, 0 failed']);
  writeFileSync(`${folder}/policy.yaml`, 'mine');
  t.is((await policy(['init', folder])).code, 2);
  t.is(readFileSync(`${folder}/policy.yaml`, 'utf8'), 'mine');
});

test('every built-in that is listed has a description and a schema', async (t) => {
  const builtins = JSON.parse((await policy(['list', '-o', 'json'])).stdout);
  const { stdout } = await policy(['list']);
  t.true(builtins.some(({ name }) => name === 'toleration-rbac'));
  for (const { name } of builtins) {
    t.regex(stdout, new RegExp(`^${name} +\\w.*\\.$`, 'm'));
    t.is(JSON.parse((await policy(['schema', name])).stdout).type, 'object');
  }
});

test('the schema of pod-metadata comes with the fragment for a CRD', async (t) => {
  const { properties, $defs } = JSON.parse((await policy(['schema', 'pod-metadata'])).stdout);
  t.truthy(properties.podLabel);
  t.deepEqual(Object.keys($defs.crdFragment.properties).sort(), ['annotations', 'labels']);
  t.regex((await policy(['schema', 'pod-metadata', '--crd'])).stdout, /^properties:\n/m);
});

test("the editors' schema accepts the project's own files, and catches mistakes", async (t) => {
  const validator = new Validator(JSON.parse((await policy(['schema'])).stdout), '7');
  const isValid = (value) => validator.validate(value).valid;
  const { documents } = readDocuments(['policies', 'examples']);
  t.true(documents.some(({ value }) => value.kind === 'PolicyTest'));
  for (const { file, value } of documents) t.true(isValid(value), file);
  t.false(isValid(trustedImages({ acton: 'Warn' })));
  t.false(isValid(tollgate('Polcy', 'p', {})));
  t.false(isValid(tollgate('Policy', 'p', { use: 'pod-security', params: { level: 'strict' } })));
  t.false(isValid(tollgate('PolicyTest', 's', { policies: ['a'], cases: [{ name: 'c', expect: { alowed: true } }] })));
});

test('--watch runs again when a file that a suite names changes, and outlives a mistake', async (t) => {
  const cases = [{ name: 'allowed', object: pod(), expect: { allowed: true } }];
  const at = folderWith(t, {
    'policy.json': trustedImages(),
    'tests/test.json': tollgate('PolicyTest', 'suite', { policies: ['../policy.json'], cases }),
  });
  const { output, finished, stop } = startPolicy(['test', '--watch', at('tests')]);
  t.teardown(stop);
  const until = async (pattern) => {
    while (!pattern.test(output.stdout) || !output.stderr.endsWith('to stop.\n')) await sleep(10);
    Object.assign(output, { stdout: '', stderr: '' });
    // The watcher takes changes to one file within 50 ms for one.
    await sleep(100);
  };
  await until(/1 passed, 0 failed/);
  writeFileSync(at('policy.json'), '{');
  await until(/cannot be run/);
  writeFileSync(at('policy.json'), stream(policyOn('Pod', 'never', { validate: 'false' })));
  await until(/actual: +denied/);
  stop();
  t.is((await finished).code, 1);
});
