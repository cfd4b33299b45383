// Compiles Rego with the `opa` program on PATH.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, type Diagnostic, type Position } from '../../documents/diagnostic.js';
import { readBundle } from './bundle.js';
import { cachedModule, cacheModule } from './cache.js';
import type { RegoSource } from './outline.js';

export type RegoVersion = 'v0' | 'v1';

export interface Compilation {
  sources: readonly RegoSource[];
  entrypoints: readonly string[];
  /** Without it, v1 is tried and then v0. */
  version?: RegoVersion;
  /** Where to report a problem that has no place of its own. */
  position: Position;
}

const MOST_SECONDS = 120;
/** What opa says of v0 code when it reads it as v1. */
const LOOKS_LIKE_V0 = /keyword is required|deprecated built-in|must not shadow|must not be used as a rule name/;

/** What it printed. Throws InputError if it cannot be run to its end. */
function runOpa(args: string[], position: Position, cwd?: string): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve, reject) => {
    execFile('opa', args, { cwd, timeout: MOST_SECONDS * 1000 }, (error, stdout, stderr) => {
      if (!error || typeof error.code === 'number') return resolve({ ok: !error, output: stdout + stderr });
      const reason = error.killed ? `it took more than ${MOST_SECONDS} seconds` : error.message;
      const missing = error.code === 'ENOENT';
      const message = missing ? 'Rego is compiled by the `opa` program, which is not on PATH' : `opa failed: ${reason}`;
      const help = missing ? 'install OPA, or load a module that `policy build` made where it is installed' : undefined;
      reject(new InputError([{ severity: 'error', message, position, help }]));
    });
  });
}

/** opa has the sources as 0.rego, 1.rego and so on. Its reports are moved back to where the user wrote them. */
function diagnosticsOf(output: string, { sources, position }: Compilation): Diagnostic[] {
  const locate = (index: string, line: string): Position => {
    const source = sources[Number(index)];
    if (!source) return position;
    const lines = source.text.split('\n');
    const start = lines.slice(0, Number(line) - 1).reduce((offset, text) => offset + text.length + 1, 0);
    return source.locate(start + Math.max(0, lines[Number(line) - 1]?.search(/\S/) ?? 0));
  };
  const located = [...output.matchAll(/(\d+)\.rego:(\d+): (.+)/g)].map(
    ([, index = '', line = '', message = '']): Diagnostic => ({
      severity: 'error',
      message: message.replace(/(\d+)\.rego:(\d+)/g, (_, other: string, otherLine: string) => {
        const { file, line } = locate(other, otherLine);
        return `${file}:${line}`;
      }),
      position: locate(index, line),
      help: message.endsWith('function external_data') ? "Gatekeeper's external data is not supported" : undefined,
    }),
  );
  return located.length > 0 ? located : [{ severity: 'error', message: `opa failed: ${output.trim()}`, position }];
}

async function build(compilation: Compilation, opaVersion: string): Promise<Uint8Array> {
  const { sources, entrypoints, version, position } = compilation;
  const folder = await mkdtemp(join(tmpdir(), 'tollgate-rego-')).catch((error: Error) => {
    const help = 'set TMPDIR to a folder that can be written';
    throw new InputError([{ severity: 'error', message: `cannot compile Rego: ${error.message}`, position, help }]);
  });
  try {
    await Promise.all(sources.map(({ text }, index) => writeFile(join(folder, `${index}.rego`), text)));
    const native: RegoVersion = /^Version: 0\./.test(opaVersion) ? 'v0' : 'v1';
    const args = ['build', '-t', 'wasm', '-o', 'bundle.tar.gz', ...entrypoints.flatMap((name) => ['-e', name]), '.'];
    const attempt = (as: RegoVersion) =>
      runOpa(as === native ? args : [...args, `--${as}-compatible`], position, folder);

    let result = await attempt(version ?? 'v1');
    if (!result.ok && !version) {
      const second = await attempt('v0');
      if (second.ok || LOOKS_LIKE_V0.test(result.output)) result = second;
    }
    if (!result.ok) throw new InputError(diagnosticsOf(result.output, compilation));
    return readBundle(await readFile(join(folder, 'bundle.tar.gz'))).module;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** One for each load of policies, which then asks opa for its version once. */
export class RegoCompiler {
  #opaVersion: Promise<string> | undefined;

  /** Throws InputError with opa's complaints. */
  async compile(compilation: Compilation): Promise<Uint8Array> {
    const { sources, entrypoints, version, position } = compilation;
    this.#opaVersion ??= runOpa(['version'], position).then(({ output }) => output);
    const opaVersion = await this.#opaVersion;
    const content = JSON.stringify([opaVersion, version, entrypoints, sources.map(({ text }) => text)]);
    const key = createHash('sha256').update(content).digest('hex');
    const cached = await cachedModule(key);
    if (cached) return cached;
    const module = await build(compilation, opaVersion);
    await cacheModule(key, module);
    return module;
  }
}
