// Every suite of the Gatekeeper library by Rego, and those whose template has CEL by CEL too.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { readDocuments } from '#src/documents/read.js';
import { RegoInstance } from '#src/engine/rego/instance.js';
import { runnableModule } from '#src/engine/rego/module.js';
import { withinDeadline } from '#src/engine/rego/time-limit.js';
import { readTemplate } from '#src/formats/gatekeeper/template.js';
import { regoDocument } from '#src/formats/rego/files.js';
import { RegoCompiler } from '#src/formats/rego/opa.js';
import { outlineAt } from '#src/formats/rego/outline.js';
import { runSuites } from '#src/testing/suites/run.js';

function hasCel({ file, value }) {
  const templates = readDocuments(value.tests.map(({ template }) => join(dirname(file), template))).documents;
  return templates.every((template) => readTemplate(template).code.cel);
}

async function check(label, suites, environment) {
  const before = { ...process.env };
  Object.assign(process.env, environment);
  const run = await runSuites(suites.map(({ file }) => file));
  for (const name of Object.keys(environment)) process.env[name] = before[name] ?? '';

  for (const { position, errors, cases } of run.suites) {
    for (const error of errors) console.log(renderDiagnostic(error));
    for (const { name, mismatches } of cases) {
      for (const { expected, actual } of mismatches) {
        console.log(`  ${position.file}: ${name}: expected ${expected}, got ${actual.join('; ')}`);
      }
    }
  }
  const total = suites.flatMap(({ value }) => value.tests.flatMap(({ cases }) => cases ?? [])).length;
  console.log(`  by ${label}: ${run.summary.passed} of ${total} cases pass, in ${suites.length} suites`);
  return total > 0 && run.summary.passed === total;
}

/** The library's `opa test` rules reach far more of each template than its suites do. */
async function checkUnitTests(folder) {
  const compiler = new RegoCompiler();
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.rego'));
  let [passed, total] = [0, 0];
  for (const file of files.filter((name) => basename(name) === 'src_test.rego')) {
    const outlines = files
      .filter((name) => dirname(name) === dirname(file))
      .map((name) => outlineAt(regoDocument(readFileSync(join(folder, name), 'utf8'), name), ['content']));
    const rules = outlines.flatMap((outline) => outline.rules.map(({ name }) => [...outline.package, name].join('/')));
    const entrypoints = [...new Set(rules.filter((rule) => rule.includes('/test_')))];
    const sources = outlines.map(({ source }) => source);
    const module = runnableModule(await compiler.compile({ sources, entrypoints, position: sources[0].locate(0) }));
    const instance = new RegoInstance(module);
    for (const entrypoint of entrypoints) {
      total++;
      if (withinDeadline(Infinity, () => instance.evaluate(entrypoint, {}, {}, new Date())) === true) passed++;
      else console.log(`  ${file}: ${entrypoint} fails`);
    }
  }
  console.log(`  Rego's own unit tests, as Wasm: ${passed} of ${total} pass`);
  return total > 0 && passed === total;
}

export default async function checkGatekeeper(checkout) {
  const suites = readDocuments([join(checkout, 'library')]).documents.filter(({ value }) => value.kind === 'Suite');
  const byRego = await check('Rego', suites, { TOLLGATE_GATEKEEPER_ENGINE: 'rego' });
  // With nothing on PATH, no case can fall back on opa.
  const byCel = await check('CEL', suites.filter(hasCel), { TOLLGATE_GATEKEEPER_ENGINE: 'cel', PATH: '/nonexistent' });
  return (await checkUnitTests(join(checkout, 'src'))) && byRego && byCel;
}
