// The one shape in which the formats for CI see a run, whether of manifests or of suites. Its text is printable.
import { printable, type Diagnostic, type Position } from '../../documents/diagnostic.js';
import type { CoverageReport } from '../../testing/coverage.js';
import { messageOf, ruleName } from '../../testing/findings.js';
import type { ManifestRun, Verdict } from '../../testing/manifests.js';
import type { CaseResult, SuiteResult, SuiteRun } from '../../testing/suites/run.js';
import { comparisonLines } from './suites-text.js';
import { coverageTotals, gapOf, manifestTotals, suiteTotals, titleOf } from './wording.js';

export interface Remark {
  level: 'error' | 'warning' | 'note';
  /** The rule that it comes from, or else the kind of remark. */
  rule: string;
  lines: string[];
  position?: Position;
}

/** An object, a case, or a problem with the input. */
export interface Check {
  group: string;
  name: string;
  /** `broken`: the command could not do its job. */
  status: 'passed' | 'failed' | 'error' | 'broken' | 'skipped';
  remarks: Remark[];
}

export interface CheckReport {
  checks: Check[];
  totals: string;
}

const LEVELS = { Deny: 'error', Warn: 'warning', Audit: 'note' } as const;

export function checksOfManifests(run: ManifestRun): CheckReport {
  return {
    checks: [...run.diagnostics.map(inputCheck), ...run.verdicts.map(objectCheck)],
    totals: manifestTotals(run),
  };
}

export function checksOfSuites(run: SuiteRun): CheckReport {
  const checks = [...run.diagnostics.map(inputCheck), ...run.suites.flatMap(suiteChecks)];
  return { checks: run.coverage ? [...checks, coverageCheck(run.coverage)] : checks, totals: suiteTotals(run) };
}

function objectCheck(verdict: Verdict): Check {
  const name = printable(titleOf(verdict));
  const remarks = verdict.violations.map((violation) => ({
    level: LEVELS[violation.action],
    rule: printable(ruleName(violation)),
    lines: [`${name}: ${printable(messageOf(violation))}`],
    position: violation.position,
  }));
  const status = ({ allowed: 'passed', notMatched: 'skipped', denied: 'failed', error: 'error' } as const)[
    verdict.outcome
  ];
  return { group: printable(verdict.document.file), name, status, remarks };
}

function suiteChecks({ name, cases, errors }: SuiteResult): Check[] {
  const group = printable(name);
  const checks = cases.map((result) => caseCheck(group, result));
  if (errors.length === 0) return checks;
  return [...checks, { group, name: 'the suite can be run', status: 'broken', remarks: errors.map(inputRemark) }];
}

function caseCheck(group: string, { name, position, mismatches, skipped }: CaseResult): Check {
  const remarks = mismatches.map((mismatch): Remark => ({
    level: 'error',
    rule: 'tollgate:case',
    lines: [printable(`${name}: ${mismatch.about}`), ...comparisonLines(mismatch)],
    position: mismatch.position ?? position,
  }));
  return {
    group,
    name: printable(name),
    status: skipped ? 'skipped' : remarks.length > 0 ? 'failed' : 'passed',
    remarks,
  };
}

function inputRemark({ severity, message, help, position }: Diagnostic): Remark {
  return {
    level: severity,
    rule: 'tollgate:input',
    lines: [message, ...(help ? [help] : [])].map(printable),
    position,
  };
}

function inputCheck(diagnostic: Diagnostic): Check {
  const { severity, position, message } = diagnostic;
  return {
    group: printable(position?.file ?? 'input'),
    name: printable(position ? `line ${position.line}` : message),
    status: severity === 'error' ? 'broken' : 'passed',
    remarks: [inputRemark(diagnostic)],
  };
}

function coverageCheck(coverage: CoverageReport): Check {
  const rule = 'tollgate:coverage';
  const remarks = coverage.rules.flatMap((covered): Remark[] => {
    const gap = gapOf(covered);
    const lines = [printable(`${ruleName(covered)} ${gap}`)];
    return gap ? [{ level: 'warning', rule, lines, position: covered.position }] : [];
  });
  if (!coverage.enough) remarks.unshift({ level: 'error', rule, lines: [coverageTotals(coverage)] });
  return { group: 'coverage', name: 'rules pass and fail', status: coverage.enough ? 'passed' : 'failed', remarks };
}
