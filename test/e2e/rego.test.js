// Plain Rego, compiled by the real opa.
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import test from 'ava';
import { RegoInstance } from '#src/engine/rego/instance.js';
import { runnableModule } from '#src/engine/rego/module.js';
import { readBundle } from '#src/formats/rego/bundle.js';
import { loadEngine, MalformedReviewError } from '#src/index.js';
import { folderWith, policy, spawnPolicy } from '../support/cli.js';
import { objectOf, pod, reviewOf, stream } from '../support/gatekeeper.js';
import { useOpa } from './support/opa.js';
import { programPath } from './support/programs.js';

const opa = useOpa();
const settings = (name, data) => objectOf('v1', 'ConfigMap', { name, namespace: 'team' }, { data });

async function load(t, files, context = []) {
  const at = folderWith(t, {
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`p/${name}`, text])),
    'c.json': stream(context),
  });
  const warnings = [];
  const engine = await loadEngine({
    policies: [at('p')],
    context: [at('c.json')],
    onWarning: (one) => warnings.push(one.message),
  });
  const decide = (request, options) => engine.decide('validate', reviewOf(request), options);
  const messages = async (...args) => (await decide(...args)).violations.map(({ message }) => message);
  return { engine, decide, messages, warnings };
}

const CONFTEST = {
  'policy/main.rego': `package main
import data.lib.keys
deny contains sprintf("%s has %v", [input.metadata.name, keys.secret]) if count(keys.secret) > 0
deny_empty contains "it is empty" if not input.data
violation contains {"msg": "it is called bad", "details": {}} if input.metadata.name == "bad"
warn contains "it has no labels" if not input.metadata.labels
exception contains ["empty"] if input.metadata.name == "spared"`,
  'policy/lib/keys.rego':
    '\ufeffpackage lib.keys\r\nsecret contains key if { some key, _ in input.data; startswith(key, "secret") }\r\n',
  'policy/main_test.rego': 'package main\ntest_parses if parse_config("yaml", "a: 1")',
  'in/a.json': settings('bad', { secret2: '', secret1: '', other: '' }),
  'in/b.json': settings('empty'),
  'in/c.json': settings('spared'),
};

async function findings(...args) {
  const { stdout, stderr } = await policy(['test', '-o', 'json', ...args]);
  const of = (violations, wanted) =>
    violations
      .filter(({ action }) => action === wanted)
      .map(({ message }) => message)
      .sort();
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).results.map(({ violations }) => [of(violations, 'Deny'), of(violations, 'Warn')]);
}

test("conftest's policies give conftest's findings, from source and from a bundle", async (t) => {
  const at = folderWith(t, CONFTEST);
  writeFileSync(at('plain.rego'), CONFTEST['policy/lib/keys.rego'].slice(1));
  const args = ['test', '-o', 'json', '-p', 'policy/main.rego', '-p', 'plain.rego', 'in'];
  const expected = JSON.parse(spawnSync(programPath('conftest'), args, { cwd: at() }).stdout)
    .sort((left, right) => left.filename.localeCompare(right.filename))
    .map(({ failures = [], warnings = [] }) => [failures, warnings].map((list) => list.map(({ msg }) => msg).sort()));
  t.deepEqual(
    expected.map(([failures]) => failures.length),
    [2, 1, 0],
  );

  t.deepEqual(await findings('-p', at('policy'), at('in')), expected);
  opa(at(), 'build', '-t', 'wasm', '-e', 'main', 'policy/main.rego', 'plain.rego');
  t.deepEqual(await findings('-p', at('bundle.tar.gz'), at('in')), expected);
  const entrypoints = ['deny', 'deny_empty', 'violation', 'warn', 'exception'].flatMap((rule) => [
    '-e',
    `main/${rule}`,
  ]);
  opa(at(), 'build', '-t', 'wasm', ...entrypoints, 'policy/main.rego', 'plain.rego');
  t.deepEqual(await findings('-p', at('bundle.tar.gz'), at('in')), expected);
});

test('a bundle brings its data, needs no opa, and says which rules it leaves out', (t) => {
  const at = folderWith(t, {
    'src/p.rego': 'package p\ndeny contains "banned" if input.metadata.name in data.banned\nwarn contains "w" if true',
    'src/data.json': { banned: ['bad'] },
    'in.json': settings('bad'),
  });
  opa(at(), 'build', '-t', 'wasm', '-e', 'p/deny', '-b', 'src', '-o', 'bundle.tgz');
  const { code, stdout, stderr } = spawnPolicy(['test', '-p', at('bundle.tgz'), at('in.json')], {
    env: { PATH: at() },
  });
  t.is(code, 1);
  t.regex(stdout, /p\/deny.*banned/);
  t.regex(stderr, /p\.warn is not an entrypoint/);
});

test("an OPA webhook's Rego, in v0, sees the review and kube-mgmt's data", async (t) => {
  const files = {
    'admission.rego': `package kubernetes.admission
import data.kubernetes.namespaces
deny[msg] {
  input.request.operation == "DELETE"
  namespaces[input.request.namespace].metadata.labels.frozen
  msg := sprintf("%v may not delete at %v", [input.request.userInfo.username, time.now_ns()])
}`,
    'main.rego': 'package system\nmain = {"response": {"allowed": count(data.kubernetes.admission.deny) == 0}}',
  };
  const at = folderWith(t, files);
  opa(at(), 'build', '--v0-compatible', '-t', 'wasm', '-e', 'kubernetes/admission/deny', '.');
  const frozen = objectOf('v1', 'Namespace', { name: 'team', labels: { frozen: 'y' } });
  for (const policies of [files, { 'b.tar.gz': readFileSync(at('bundle.tar.gz')) }]) {
    const { messages, warnings } = await load(t, policies, [frozen]);
    t.deepEqual(await messages({ oldObject: pod() }, { now: new Date(1e12 + 1) }), [
      'dev may not delete at 1000000000001000000',
    ]);
    t.deepEqual(await messages({ oldObject: pod({ namespace: 'other' }) }), []);
    t.deepEqual(warnings, []);
  }
});

test('the input that Rego expects is told from its source, and from a bundle that has only the module', async (t) => {
  for (const body of [
    'input.metadata.name == "web"; count(["request", input.kind]) == 2',
    'whole := [input][0]; request := whole.metadata; request.name == "web"; "request" != whole.kind',
    'input.request.name == "web"',
    'object.get(input, "request", {"object": input}).object.metadata.name == "web"',
    'object.get(input, ["request", "name"], "") == "web"',
    'some whole in [input]; whole.request.kind.kind == "Pod"',
    'input.request.name == input.metadata.name; input.kind == "Pod"',
    'input.kind == "AdmissionReview"; input.request.name == "web"',
    'input.review.object.metadata.name == input.metadata.name',
    'whole := [input][0]; whole.request.object.metadata.name == "web"',
  ]) {
    const at = folderWith(t, { 'p.rego': `package p\ndeny contains "no" if { ${body} }` });
    opa(at(), 'build', '-t', 'wasm', '-e', 'p/deny', 'p.rego');
    for (const name of ['p.rego', 'bundle.tar.gz']) {
      const { messages, warnings } = await load(t, { [name]: readFileSync(at(name)) });
      t.deepEqual([await messages({ object: pod() }), warnings], [['no'], []], `${name}: ${body}`);
    }
  }
});

test("an object's own fields cannot stand in for the request", async (t) => {
  const { messages } = await load(t, { 'p.rego': 'package p\ndeny contains input.request.name if input.spec' });
  t.deepEqual(await messages({ object: { ...pod(), request: { name: 'forged' } } }), ['web']);
});

test('data files in a folder of Rego are placed as OPA places them', async (t) => {
  const files = {
    'p.rego': 'package p\ndeny contains concat(" ", [data.a, data.b.c, data.b.d]) if true',
    'data.json': { a: '1', b: { c: '2' } },
    'b/data.yaml': 'd: "3"',
  };
  const { messages, warnings } = await load(t, files);
  t.deepEqual([await messages({ object: pod() }), warnings], [['1 2 3'], []]);
  await t.throwsAsync(load(t, { ...files, 'b/data.yaml': 'c: 4' }), { message: /another file gives `data\.b\.c`/ });
  await t.throwsAsync(load(t, { ...files, 'data.json': '{"a": ' }), { message: /data\.json:1/ });
});

test("the request's namespace is among the namespaces, even if the context lacks it", async (t) => {
  const rule =
    'deny contains "unowned" if { own := data.kubernetes.namespaces[input.request.namespace]; not own.owner }';
  const { messages } = await load(t, { 'p.rego': `package p\n${rule}` });
  t.deepEqual(await messages({ object: pod() }), ['unowned']);
});

test("a rule that needs conftest's files is refused by name", async (t) => {
  for (const [reading, message] of [
    ['input[_].contents.kind', /p\.rego:2:20: error: conftest's `--combine` is not supported/],
    ['data.conftest.file.name', /p\.rego:2:20: error: conftest's `data\.conftest` is not supported/],
  ]) {
    await t.throwsAsync(load(t, { 'p.rego': `package p\ndeny contains x if ${reading} = x` }), { message });
  }
});

test('what would quietly never fire is warned of', async (t) => {
  const { warnings } = await load(t, {
    'a.rego': 'package a\ndeny contains "x" if { input.review.name in data.names }\ndeny_flag if true',
    'b.rego': 'package b\ndenied contains "x" if true',
  });
  t.is(warnings.length, 4);
  t.regex(
    warnings.join('\n'),
    /`deny_flag` gives no[^]*package b is not run[^]*written for Gatekeeper[^]*provides `data\.names`/,
  );
});

test('a rule whose value has a condition objects only when that holds', async (t) => {
  const { messages } = await load(t, { 'p.rego': 'package p\nviolation := [{"msg": "no"}] if input.kind == "Pod"' });
  t.deepEqual([await messages({ object: pod() }), await messages({ object: settings('web') })], [['no'], []]);
});

test('a result that is not a set of messages never reads as none', async (t) => {
  const { decide, engine } = await load(t, {
    'p.rego': `package p
deny_undefined := input.absent
deny_number contains 1 if true
deny_conflict := {key} if some key in ["a", "b"]
deny_keys[msg] if msg := "a key"
default deny_boolean := true`,
  });
  const { violations } = await decide({ object: pod() });
  t.deepEqual(
    violations.map(({ cause }) => cause),
    ['error', 'error', 'error', 'failed', 'failed'],
  );
  t.regex(violations[0].message, /data\.p\.deny_undefined is undefined/);
  for (const body of ['', '{"request": {', '{}', '[]']) {
    await t.throwsAsync(engine.validate(Buffer.from(body)), { instanceOf: MalformedReviewError });
  }
});

const GREEDY = `package p
deny contains "filled" if count(concat("", [input.data.fill | some _ in numbers.range(1, to_number(input.data.times))])) > 0
deny contains "bad" if regex.match("^b.d$", input.metadata.name)`;
const MEBIBYTE = 'x'.repeat(1 << 20);

test('a runaway rule is stopped and denies, and other rules and the next request are judged', async (t) => {
  const spin =
    'package a\ndeny contains "spun" if { input.data.spin; some a in input.list; some b in input.list; some c in input.list; a == b; b != c; c == a }';
  const { decide, messages } = await load(t, { 'a.rego': spin, 'b.rego': 'package b\nwarn contains "judged" if true' });
  const object = { ...settings('web', { spin: 'y' }), list: Array(5000).fill(1) };
  const { allowed, violations } = await decide({ object }, { deadline: performance.now() + 60_000 });
  t.false(allowed);
  t.regex(violations[0].message, /Rego was stopped after running for 2000 ms/);
  t.is(violations[1].message, 'judged');
  t.regex(
    (await messages({ object }, { deadline: performance.now() + 400 }))[0],
    /stopped after running for 1?\d?\d ms|deadline/,
  );
  t.deepEqual(await messages({ object: settings('web') }), ['judged']);
});

test('memory is capped, reused, and given up when swollen (open-policy-agent/npm-opa-wasm#143)', async (t) => {
  const { messages } = await load(t, { 'p.rego': GREEDY });
  t.regex((await messages({ object: settings('web', { fill: MEBIBYTE, times: '300' }) }))[0], /more than 128 MiB/);
  t.deepEqual(await messages({ object: settings('bad') }), ['bad']);

  const at = folderWith(t, { 'p.rego': GREEDY });
  opa(at(), 'build', '-t', 'wasm', '-e', 'p/deny', 'p.rego');
  const instance = new RegoInstance(runnableModule(readBundle(readFileSync(at('bundle.tar.gz'))).module));
  let evaluations = 0;
  const evaluate = (object) =>
    instance.evaluate('p/deny', object, { fresh: MEBIBYTE.slice(0, 9999) + evaluations++ }, new Date());
  const results = Array.from({ length: 2000 }, () => evaluate(settings('bad', { other: MEBIBYTE.slice(0, 9999) })));
  t.deepEqual(new Set(results.flat()), new Set(['bad']));
  t.false(instance.swollen);
  evaluate(settings('web', { fill: MEBIBYTE, times: '20' }));
  t.true(instance.swollen);
});

test('a built-in that cannot be had is refused at load, by name (open-policy-agent/npm-opa-wasm#22)', async (t) => {
  const at = folderWith(t, {
    'p.rego': 'package p\n\ndeny contains "x" if uuid.rfc4122("k") == input.a',
    'in.json': pod(),
  });
  opa(at(), 'build', '-t', 'wasm', '-e', 'p/deny', 'p.rego');
  for (const file of ['p.rego', 'bundle.tar.gz']) {
    const { code, stderr } = await policy(['build', '-p', at(file), '-o', at('out.wasm')]);
    t.is(code, 2);
    t.regex(stderr, /(p\.rego:3:22|bundle\.tar\.gz:1:1): error: the Rego built-in `uuid\.rfc4122` is not supported/);
  }
});

test('a mistake is reported for the version that the file is written in', async (t) => {
  for (const rule of ['deny[x] {\n  x := nowhere\n}', 'deny contains x if {\n  x := nowhere\n}']) {
    await t.throwsAsync(load(t, { 'a.rego': 'package a', 'p.rego': `package p\n${rule}` }), {
      message: /p\.rego:3:3: error: rego_unsafe_var_error: var nowhere is unsafe/,
    });
  }
});

test("the cache is keyed by content and opa's version, and is never needed", (t) => {
  const at = folderWith(t, {
    'bin/opa': `#!/bin/sh\necho "$1" >> "$LOG"\n[ "$1" = version ] && echo "$RELEASE"\nexec "${programPath('opa')}" "$@"`,
    'p.rego': 'package p\ndeny contains "first" if true',
    'in.json': settings('web'),
  });
  chmodSync(at('bin/opa'), 0o755);
  const compiles = (message, env) => {
    writeFileSync(at('log'), '');
    const defaults = {
      PATH: `${at('bin')}${delimiter}${process.env.PATH}`,
      LOG: at('log'),
      XDG_CACHE_HOME: at('cache'),
    };
    t.regex(spawnPolicy(['test', '-p', at('p.rego'), at('in.json')], { env: { ...defaults, ...env } }).stdout, message);
    return readFileSync(at('log'), 'utf8').includes('build');
  };

  t.true(compiles(/first/));
  t.false(compiles(/first/));
  const entry = at(`cache/tollgate/rego/${readdirSync(at('cache/tollgate/rego'))[0]}`);
  writeFileSync(entry, readFileSync(entry).subarray(0, 1000));
  t.true(compiles(/first/), 'a damaged entry');
  chmodSync(entry, 0o666);
  t.true(compiles(/first/), 'an entry that anyone could have written');
  t.true(compiles(/first/, { RELEASE: 'next' }));
  writeFileSync(at('p.rego'), 'package p\ndeny contains "second" if true');
  t.true(compiles(/second/));
  t.true(compiles(/second/, { XDG_CACHE_HOME: at('in.json') }), 'a cache that cannot be written');
});
