import { printable } from '../../documents/diagnostic.js';
import { counted } from '../../documents/phrases.js';
import type { CoverageReport } from '../../testing/coverage.js';
import { ruleName } from '../../testing/findings.js';
import type { Mismatch } from '../../testing/suites/format.js';
import { hasFailed, type CaseResult, type SuiteResult, type SuiteRun } from '../../testing/suites/run.js';
import type { Colours } from '../terminal.js';
import { explanationsAsText } from './manifests-text.js';
import { coverageTotals, gapOf, placeOf, suiteTotals } from './wording.js';

export function suitesAsText(run: SuiteRun, colours: Colours): string {
  const { failed, skipped } = run.summary;
  const blocks = [
    run.suites.flatMap((suite) => suiteLines(suite, colours)),
    run.coverage ? coverageLines(run.coverage, colours) : [],
    [
      ...(skipped > 0 ? [`${counted(skipped, 'case')} skipped`] : []),
      (failed > 0 ? colours.red : colours.bold)(suiteTotals(run)),
    ],
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? [lines.join('\n')] : [])).join('\n\n')}\n`;
}

function suiteLines({ name, position, cases, errors }: SuiteResult, colours: Colours): string[] {
  const label = errors.length > 0 || cases.some(hasFailed) ? colours.red('FAIL') : colours.green('PASS');
  const about = colours.dim(printable(`(${position.file}, ${counted(cases.length, 'case')})`));
  const details = [
    ...cases.flatMap((result) => caseLines(result, colours)),
    ...errors.slice(0, 1).map(({ message }) => `${colours.red('✗')} cannot be run: ${printable(message)}`),
  ];
  return [`${label} ${colours.bold(printable(name))} ${about}`, ...details.map((line) => `  ${line}`)];
}

function caseLines(result: CaseResult, colours: Colours): string[] {
  const { name, position, mismatches, explanations } = result;
  if (result.skipped || (mismatches.length === 0 && !explanations)) return [];
  const mark = mismatches.length > 0 ? colours.red('✗') : colours.green('✓');
  const details = [
    ...mismatches.flatMap((mismatch) => [
      printable(`${placeOf(mismatch.position ?? position)}: ${mismatch.about}`),
      ...comparisonLines(mismatch).map((line) => `  ${line}`),
    ]),
    ...explanationsAsText(explanations ?? [], colours),
  ];
  return [`${mark} ${printable(name)}`, ...details.map((line) => `    ${line}`)];
}

export function comparisonLines({ expected, actual }: Mismatch): string[] {
  const actualLines = actual.map((line, index) => `${index === 0 ? 'actual:  ' : '         '} ${line}`);
  return [`expected: ${expected}`, ...actualLines].map(printable);
}

function coverageLines(coverage: CoverageReport, { red, bold, cyan }: Colours): string[] {
  const gaps = coverage.rules.flatMap((rule) => {
    const gap = gapOf(rule);
    return gap ? [`  ${printable(placeOf(rule.position))}: ${cyan(printable(ruleName(rule)))} ${gap}`] : [];
  });
  return [(coverage.enough ? bold : red)(coverageTotals(coverage)), ...gaps];
}
