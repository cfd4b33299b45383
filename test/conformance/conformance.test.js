import { readFileSync } from 'node:fs';
import test from 'ava';
import { cases } from './cases.js';
import { exceptionFor, exceptions } from './exceptions.js';
import { faultsOf } from './run.js';

const statusOf = (one) => exceptionFor(one)?.status ?? 'passes';
const runnable = cases.filter((one) => statusOf(one) !== 'skipped');
const faults = await faultsOf(runnable);

test('every case that is not listed passes', (t) => {
  const failing = runnable.flatMap((one, index) =>
    statusOf(one) === 'passes' && faults[index] ? [`${one.path}: ${one.expr} ${faults[index]}`] : [],
  );
  t.deepEqual(failing, []);
});

test('no listed case has started to pass', (t) => {
  const passing = runnable.filter((one, index) => statusOf(one) !== 'passes' && !faults[index]);
  t.deepEqual(
    passing.map(({ path }) => path),
    [],
  );
});

test('every listed name is that of a case or a section', (t) => {
  const exists = (path) => cases.some((one) => `${one.path}/`.startsWith(`${path}/`));
  t.deepEqual(
    exceptions.flatMap(({ paths }) => paths.filter((path) => !exists(path))),
    [],
  );
});

test('at least 99% of the cases that count pass, and the docs give the figures', (t) => {
  const figure = (number) => number.toLocaleString('en-US');
  const passed = cases.filter((one) => statusOf(one) === 'passes').length;
  const counted = passed + cases.filter((one) => statusOf(one) === 'fails').length;
  t.true(passed / counted >= 0.99);
  const docs = readFileSync('docs/functions.md', 'utf8').replace(/\s+/g, ' ');
  t.true(docs.includes(`${figure(passed)} of the ${figure(counted)} cases`), `${passed} of ${counted}`);
  t.true(docs.includes(`${figure(cases.length)} cases in all`));
  for (const exception of exceptions) {
    const row = `| ${figure(cases.filter((one) => exceptionFor(one) === exception).length)} | ${exception.status} | ${exception.reason} |`;
    t.true(docs.includes(row), row);
  }
});
