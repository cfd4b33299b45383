// Builds dist/: the Wasm runtime, the library (one module a source file) and the bundled command.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCommand } from './bundle.js';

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

mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (`dist/${name}` !== RUNTIME) rmSync(`dist/${name}`, { recursive: true });
buildRuntime();
await Promise.all([buildLibrary(), buildCommand()]);
if (process.argv.includes('--types'))
  runTool('node_modules/typescript/bin/tsc', '--tsBuildInfoFile', 'null', '--incremental', 'false');
