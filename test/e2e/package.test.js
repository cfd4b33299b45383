// The package as a user gets it. It is made from a copy of the working tree, since making it rebuilds dist/.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import test from 'ava';

const root = join(import.meta.dirname, '..', '..');
const scratch = mkdtempSync(join(tmpdir(), 'tollgate-package-'));
const source = join(scratch, 'source');
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, maxBuffer: 2 ** 26 });

const FILES = {
  'package.json': '{ "private": true, "type": "module" }',
  'policy.yaml': `
apiVersion: tollgate.dev/v1
kind: Policy
metadata: { name: pinned }
spec:
  rules:
    - { name: tag, forEach: containers, validate: "item.image.matches(':v?[0-9]')", message: "{{ item.image }} is not pinned" }
---
{ apiVersion: tollgate.dev/v1, kind: Policy, metadata: { name: tolerations }, spec: { use: toleration-rbac } }`,
  'pod.yaml':
    'apiVersion: v1\nkind: Pod\nmetadata: { name: web }\nspec:\n  containers:\n    - { name: web, image: nginx }\n',
  'library.js': `
import { readFileSync } from 'node:fs';
import { admissionRouter, loadEngine, Requirements } from 'tollgate';
const engine = await loadEngine({ policies: ['policy.wasm'] });
const review = readFileSync(process.argv[2], 'utf8').replace('web:1.0.3', 'web');
const { response } = await engine.validate(Buffer.from(review));
console.log(response.status.message, typeof admissionRouter(engine), Requirements.fromSelector('a').keys());`,
};

test.before(async () => {
  const { stdout } = await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter((name) => name && existsSync(join(root, name)))) {
    cpSync(join(root, file), join(source, file));
  }
  await run(source, 'git', 'init', '--quiet');
  await run(source, 'git', 'add', '.');
  await run(
    source,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--quiet',
    '-m',
    'Copy',
  );
});

test.after.always(() => rmSync(scratch, { recursive: true, force: true }));

async function assertUsable(t, name, specifier) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const [file, content] of Object.entries(FILES)) writeFileSync(join(folder, file), content);
  await run(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', specifier);
  const policy = join(folder, 'node_modules', '.bin', 'policy');

  const denial = await t.throwsAsync(run(folder, policy, 'test', '-p', 'policy.yaml', 'pod.yaml'), { code: 1 });
  t.regex(denial.stdout, /pod\.yaml:6: .*nginx is not pinned/);
  await run(folder, policy, 'build', '-p', 'policy.yaml', '-o', 'policy.wasm');
  const { stdout } = await run(
    folder,
    process.execPath,
    'library.js',
    join(root, 'bench', 'workload', 'review-allowed.json'),
  );
  t.is(stdout, "pinned/tag: registry.example.com/web is not pinned function [ 'a' ]\n");
  t.true(existsSync(join(folder, 'node_modules', 'tollgate', 'dist', 'index.d.ts')));
  t.false(existsSync(join(folder, 'node_modules', 'assemblyscript')));
}

test("installed from a git URL, it compiles and runs a user's policy", async (t) => {
  await assertUsable(t, 'from-git', `git+file://${source}`);
});

test("installed from npm pack, it compiles and runs a user's policy", async (t) => {
  symlinkSync(join(root, 'node_modules'), join(source, 'node_modules'));
  const { stdout } = await run(source, 'npm', 'pack', '--silent', '--pack-destination', scratch);
  await assertUsable(t, 'from-pack', join(scratch, stdout.trim().split('\n').at(-1)));
});
