// The `policy` command as one file with V8's code cache beside it, which is what lets it start quickly.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const LAUNCHER = 'dist/bin/policy.cjs';

/** What `policy test` may need on its way. All other packages are loaded from node_modules, when a command asks. */
const BUNDLED = ['@open-policy-agent/opa-wasm', 'commander', 'fastest-levenshtein', 'js-yaml', 're2js'];

const common = { bundle: true, platform: 'node', target: 'node20', define: { 'import.meta.dirname': '__dirname' } };

const lazyDependencies = {
  name: 'lazy-dependencies',
  setup(bundler) {
    // opa-wasm loads a YAML parser for built-ins that only Rego calls. This loads it when one is called.
    bundler.onResolve({ filter: /^yaml$/, namespace: 'file' }, ({ importer }) =>
      importer.includes('opa-wasm') ? { path: 'yaml', namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /^yaml$/, namespace: 'lazy' }, () => ({
      contents: `const load = () => {
          const { createRequire } = require('node:module');
          return createRequire(createRequire(__dirname + '/').resolve('@open-policy-agent/opa-wasm'))('yaml');
        };
        module.exports = new Proxy({}, { get: (_, name) => load()[name] });`,
    }));
    // commander loads this for subcommands that are programs of their own, of which we have none.
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ importer }) =>
      importer.includes('commander') ? { path: 'child_process', namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /^child_process$/, namespace: 'lazy' }, () => ({
      contents: `module.exports = new Proxy({}, { get: (_, name) => require('node:child_process')[name] });`,
    }));
    // re2js decodes Unicode's case table for any literal, even where the answer cannot matter.
    bundler.onLoad({ filter: /re2js.build.index\.cjs$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const test = 'runes.length !== 1 || Unicode.simpleFold(runes[0]) === runes[0]';
      return { contents: source.replace(test, `flags === 0 || ${test}`) };
    });
    // A bundler follows a plain `require`, and still runs the package only when it is reached.
    bundler.onLoad({ filter: /lazy-require\.ts$/ }, () => ({
      contents: `export const lazyRequire = (name) => () => (name === 're2js' ? require('re2js') : require(name));`,
    }));
  },
};

/** The bundled packages' licences ask that their notices go with their code. */
function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
  });
  return notices.join(`\n${'-'.repeat(80)}\n`);
}

/** Runs that reach the code which most runs need. Each adds what it compiled to the cache. */
function fillCodeCache() {
  const runs = [
    ['test', 'policies'],
    ['test', '-p', 'bench/workload/checks.yaml', 'examples/builds/manifests'],
    ['test', '-p', 'examples/builds/policies', 'examples/builds/manifests'],
  ];
  // A cache remembers which functions V8's baseline compiler took up, and every start would compile those again. So
  // that compiler is off while a run works, and on when the cache is read and written, since the flags must match.
  const script = `const { setFlagsFromString } = require('node:v8');
    process.on('exit', () => setFlagsFromString('--sparkplug'));
    require('./${LAUNCHER}').start({ saveCache: true });
    setFlagsFromString('--no-sparkplug');`;
  for (const args of runs) {
    try {
      execFileSync(process.execPath, ['-e', script, 'policy', ...args], { stdio: 'ignore' });
    } catch (error) {
      // The verdicts do not matter here.
      if (error.status === null) throw error;
    }
  }
}

export async function buildCommand() {
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
  const { metafile } = await build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/bin/command.js',
    external: Object.keys(dependencies).filter((name) => !BUNDLED.includes(name)),
    // Its ES build parses four times as slowly.
    alias: { 'js-yaml': createRequire(import.meta.url).resolve('js-yaml') },
    supported: { 'dynamic-import': false },
    minify: true,
    // The global `performance` loads a dozen of Node's modules, and all that the command wants of it is a steady clock.
    define: { ...common.define, 'performance.now': 'steadyClock' },
    banner: { js: '(function (require, __dirname) { const steadyClock = () => process.uptime() * 1000;' },
    footer: { js: '})' },
    lineLimit: 200,
    metafile: true,
    plugins: [lazyDependencies],
  });
  writeFileSync('dist/bin/NOTICES.txt', noticesFor(Object.keys(metafile.inputs)));
  await build({
    ...common,
    entryPoints: ['src/cli/launcher.cts'],
    outfile: LAUNCHER,
    banner: { js: '#!/usr/bin/env node' },
  });
  chmodSync(LAUNCHER, 0o755);
  fillCodeCache();
}
