// Every suite of the Gatekeeper library by Rego, and those whose template has CEL by CEL too.
import { dirname, join } from 'node:path';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { readDocuments } from '#src/documents/read.js';
import { readTemplate } from '#src/formats/gatekeeper/template.js';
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

export default async function checkGatekeeper(checkout) {
  const suites = readDocuments([join(checkout, 'library')]).documents.filter(({ value }) => value.kind === 'Suite');
  const byRego = await check('Rego', suites, { TOLLGATE_GATEKEEPER_ENGINE: 'rego' });
  // With nothing on PATH, no case can fall back on opa.
  const byCel = await check('CEL', suites.filter(hasCel), { TOLLGATE_GATEKEEPER_ENGINE: 'cel', PATH: '/nonexistent' });
  return byRego && byCel;
}
