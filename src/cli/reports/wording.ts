// The phrases that several reports share.
import type { Position } from '../../documents/diagnostic.js';
import { stringAt } from '../../documents/json.js';
import { counted } from '../../documents/phrases.js';
import type { CoverageReport, RuleCoverage } from '../../testing/coverage.js';
import type { ManifestRun, Verdict } from '../../testing/manifests.js';
import type { SuiteRun } from '../../testing/suites/run.js';

export function placeOf({ file, line }: Position): string {
  return `${file}:${line}`;
}

export function titleOf({ kind, namespace, name, document }: Verdict): string {
  const shownName = name || `${stringAt(document.value, ['metadata', 'generateName']) ?? ''}*`;
  return `${kind} ${namespace && `${namespace}/`}${shownName}`;
}

export interface ManifestSummary {
  objects: number;
  allowed: number;
  denied: number;
  notMatched: number;
  errors: number;
  mutated: number;
  warnings: number;
  skippedFiles: number;
  inputErrors: number;
}

export function summaryOf({ verdicts, diagnostics, skipped }: ManifestRun): ManifestSummary {
  const having = (wanted: Verdict['outcome']): number => verdicts.filter(({ outcome }) => outcome === wanted).length;
  return {
    objects: verdicts.length,
    allowed: having('allowed'),
    denied: having('denied'),
    notMatched: having('notMatched'),
    errors: having('error'),
    mutated: verdicts.filter(({ patch }) => patch.length > 0).length,
    warnings: verdicts.flatMap(({ violations }) => violations.filter(({ action }) => action === 'Warn')).length,
    skippedFiles: skipped.length,
    inputErrors: diagnostics.filter(({ severity }) => severity === 'error').length,
  };
}

export function manifestTotals(run: ManifestRun): string {
  const { objects, allowed, denied, notMatched, errors, mutated, warnings, skippedFiles, inputErrors } = summaryOf(run);
  const outcomes = [
    `${allowed} allowed`,
    `${denied} denied`,
    notMatched && `${notMatched} not matched`,
    errors && `${errors} denied by an error`,
  ];
  const extras = [
    mutated && `${mutated} mutated`,
    warnings && counted(warnings, 'warning'),
    skippedFiles && `${counted(skippedFiles, 'file')} skipped`,
    inputErrors && `${counted(inputErrors, 'error')} in the input`,
  ];
  const lists = [outcomes, extras].map((list) => list.filter(Boolean).join(', '));
  return `${counted(objects, 'object')}: ${lists.filter(Boolean).join('; ')}`;
}

export function suiteTotals({ summary }: SuiteRun): string {
  return `${summary.passed} passed, ${summary.failed} failed`;
}

export function coverageTotals({ rules, covered, percent, minimum, enough }: CoverageReport): string {
  const shortfall = enough ? '' : `, below the minimum of ${minimum}%`;
  return `Coverage ${percent}%${shortfall}: ${covered} of ${counted(rules.length, 'rule')} both passed and failed`;
}

/** What no case has shown of a rule, if anything. */
export function gapOf({ passed, failed, mutates }: RuleCoverage): string | undefined {
  if (passed + failed === 0) return 'never ran';
  if (passed === 0) return mutates ? 'never left an object as it was' : 'never passed';
  if (failed === 0) return mutates ? 'never changed an object' : 'never failed';
  return undefined;
}
