import { printable } from '../../documents/diagnostic.js';
import { formatPath, stringifyJson } from '../../documents/json.js';
import type { CoverageReport } from '../../testing/coverage.js';
import { messageOf } from '../../testing/findings.js';
import type { ManifestRun, Verdict } from '../../testing/manifests.js';
import type { SuiteResult, SuiteRun } from '../../testing/suites/run.js';
import { summaryOf } from './wording.js';

/** One line. What `printable` escapes lies only in strings here, where JSON reads the escape as the character. */
export function jsonText(report: object): string {
  return `${printable(stringifyJson(report))}\n`;
}

export function identityOf({ document, kind, namespace, name }: Verdict): object {
  return { file: document.file, line: document.locate([]).line, kind, namespace, name };
}

export function judgementOf({ allowed, violations, patch }: Verdict): object {
  const listed = violations.map((violation) => {
    const { policy, rule, action, path, position } = violation;
    return { policy, rule, action, message: messageOf(violation), path: formatPath(path), line: position.line };
  });
  return { allowed, violations: listed, patch };
}

export function manifestsAsJson(run: ManifestRun): string {
  const results = run.verdicts.map((verdict) => ({
    ...identityOf(verdict),
    ...judgementOf(verdict),
    explanations: verdict.explanations,
  }));
  return jsonText({ results, summary: summaryOf(run) });
}

export function suitesAsJson({ suites, summary, coverage }: SuiteRun): string {
  return jsonText({ results: suites.flatMap(casesOf), summary, coverage: coverage && coverageOf(coverage) });
}

function casesOf({ name: suite, position: start, cases, errors }: SuiteResult): object[] {
  const results = cases.map(({ name, position, mismatches, skipped, explanations }) => ({
    file: position.file,
    line: position.line,
    suite,
    name,
    status: skipped ? 'skipped' : mismatches.length > 0 ? 'failed' : 'passed',
    mismatches: mismatches.map(({ about, expected, actual }) => ({ about, expected, actual })),
    explanations,
  }));
  if (errors.length === 0) return results;
  const causes = errors.map(({ message, position }) => ({ message, file: position?.file, line: position?.line }));
  const { file, line } = start;
  return [...results, { file, line, suite, name: '', status: 'error', mismatches: [], errors: causes }];
}

function coverageOf({ percent, rules }: CoverageReport): object {
  return {
    percent,
    rules: rules.map(({ policy, rule, position: { file, line }, passed, failed }) => ({
      policy,
      rule,
      file,
      line,
      passed,
      failed,
    })),
  };
}
