// Every result of the suites in kyverno/policies that test a ValidatingPolicy or a MutatingPolicy.
import { readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { readDocuments } from '#src/documents/read.js';
import { hasFailed, runSuites } from '#src/testing/suites/run.js';

/** The least share that has to pass. docs/migration.md gives the cause of each miss. */
const FOLDERS = { '-vpol': 1320 / 1370, '-mpol': 72 / 79 };

function suiteFiles(checkout, suffix) {
  return readdirSync(checkout)
    .filter((folder) => folder.endsWith(suffix))
    .flatMap((folder) => readdirSync(join(checkout, folder), { recursive: true }).map((file) => join(folder, file)))
    .filter((file) => file.endsWith('/kyverno-test.yaml'))
    .map((file) => join(checkout, file))
    .sort();
}

async function check(checkout, suffix, least) {
  const files = suiteFiles(checkout, suffix);
  const run = await runSuites(files);
  for (const { position, errors, cases } of run.suites) {
    const suite = relative(checkout, position.file).split('/.')[0];
    for (const message of new Set(errors.map((error) => error.message))) console.log(`  ${suite}: ${message}`);
    for (const { name, mismatches } of cases.filter(hasFailed)) {
      const [{ about, expected, actual }] = mismatches;
      console.log(`  ${suite}: ${name}: ${about}: expected ${expected}, got ${actual.join('; ')}`);
    }
  }
  const results = readDocuments(files).documents.flatMap(({ value }) => value.results);
  const total = results.flatMap(({ resources }) => resources).length;
  console.log(`  *${suffix}: ${run.summary.passed} of ${total} results pass, in ${files.length} suites`);
  return total > 0 && run.summary.passed / total >= least;
}

export default async function checkKyverno(checkout) {
  const verdicts = [];
  for (const [suffix, least] of Object.entries(FOLDERS)) verdicts.push(await check(checkout, suffix, least));
  return verdicts.every(Boolean);
}
