// Builds dist/: the Wasm runtime, the library (one module a source file) and the bundled command.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { build } from 'esbuild';

const RUNTIME = 'dist/runtime.wasm';

const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => `${folder}/${name}`);
const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const runTool = (script, ...args) => execFileSync(process.execPath, [script, ...args], { stdio: 'inherit' });

function buildRuntime() {
  const sources = filesUnder('wasm');
  if (sources.every((file) => modified(file) < modified(RUNTIME))) return;
  runTool('node_modules/assemblyscript/bin/asc.js', '--config', 'wasm/asconfig.json', '--outFile', RUNTIME);
}

const buildLibrary = () =>
  build({ entryPoints: filesUnder('src'), outdir: 'dist', outbase: 'src', format: 'esm', target: 'node20' });

async function buildCommand() {
  const outfile = 'dist/bin/policy.cjs';
  await build({
    entryPoints: ['src/cli/main.ts'],
    outfile,
    bundle: true,
    packages: 'external',
    platform: 'node',
    target: 'node20',
    define: { 'import.meta.dirname': '__dirname' },
    banner: { js: '#!/usr/bin/env node' },
  });
  chmodSync(outfile, 0o755);
}

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (`dist/${name}` !== RUNTIME) rmSync(`dist/${name}`, { recursive: true });
buildRuntime();
await Promise.all([buildLibrary(), buildCommand()]);
if (process.argv.includes('--types'))
  runTool('node_modules/typescript/bin/tsc', '--tsBuildInfoFile', 'null', '--incremental', 'false');
