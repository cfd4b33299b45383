import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Writable } from 'node:stream';
import { runCommand } from '#src/cli/program.js';

export const POLICY_BIN = join(import.meta.dirname, '../../dist/bin/policy.cjs');

/** Starts `policy ARGS…` in this process. `output` grows as it runs, and `stop()` stands for SIGTERM. */
export function startPolicy(args, { env = {}, isTTY = false } = {}) {
  const output = { stdout: '', stderr: '' };
  const collect = (name) => {
    const write = (chunk, _, done) => {
      output[name] += chunk;
      done();
    };
    return Object.assign(new Writable({ write }), { isTTY });
  };
  const stop = new AbortController();
  const io = { stdout: collect('stdout'), stderr: collect('stderr'), env, stopSignal: () => stop.signal };
  const finished = runCommand(args, io).then((code) => ({ code, ...output }));
  return { output, finished, stop: () => stop.abort() };
}

/** Runs `policy ARGS…` in this process, and gives `{code, stdout, stderr}`. */
export function policy(args, options) {
  return startPolicy(args, options).finished;
}

/** Runs the real command, for what needs a process: standard input, a working folder. */
export function spawnPolicy(args, options = {}) {
  const settings = { encoding: 'utf8', maxBuffer: 1 << 28, env: { PATH: process.env.PATH }, ...options };
  const { status, stdout, stderr } = spawnSync(process.execPath, [POLICY_BIN, ...args], settings);
  return { code: status, stdout, stderr };
}

/** Writes files (an object is written as JSON) to a folder that lasts as long as the test. Gives `(name) => path`. */
export function folderWith(t, files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'tollgate-'));
  t.teardown(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isText = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(root, name), isText ? content : JSON.stringify(content, null, 2));
  }
  return (name = '') => join(root, name);
}
