import { printable } from '../../documents/diagnostic.js';
import { stringifyJson } from '../../documents/json.js';
import type { PatchOperation } from '../../kubernetes/admission.js';
import type { Explanation } from '../../testing/explain.js';
import { labelOf, messageOf, ruleName } from '../../testing/findings.js';
import type { ManifestRun, Verdict } from '../../testing/manifests.js';
import type { Colours } from '../terminal.js';
import { manifestTotals, placeOf, titleOf } from './wording.js';

const LONGEST_VALUE = 200;

/** Objects about which there is nothing to say are only counted. */
export function manifestsAsText(run: ManifestRun, colours: Colours): string {
  if (run.verdicts.length === 0) return '';
  const blocks = run.verdicts
    .filter(({ violations, patch, explanations }) => violations.length > 0 || patch.length > 0 || explanations)
    .map((verdict) => verdictAsText(verdict, colours));
  return `${[...blocks, colours.bold(manifestTotals(run))].join('\n\n')}\n`;
}

export function verdictAsText(verdict: Verdict, colours: Colours): string {
  const outcome = {
    allowed: colours.green(verdict.patch.length > 0 ? 'MUTATED' : 'ALLOWED'),
    denied: colours.red('DENIED'),
    error: colours.red('ERROR'),
    notMatched: colours.dim('NOT MATCHED'),
  }[verdict.outcome];
  const details = [
    ...verdict.violations.map((violation) => violationAsText(violation, colours)),
    ...verdict.patch.map((operation) => operationAsText(operation, colours)),
    ...explanationsAsText(verdict.explanations ?? [], colours),
  ];
  return [headingOf(outcome, verdict, colours), ...details.map((line) => `  ${line}`)].join('\n');
}

export function headingOf(label: string, verdict: Verdict, { bold, dim }: Colours): string {
  return `${bold(label)} ${bold(printable(titleOf(verdict)))} ${dim(printable(`(${placeOf(verdict.document.locate([]))})`))}`;
}

export function violationAsText(violation: Verdict['violations'][number], { red, yellow, cyan }: Colours): string {
  const label = (violation.action === 'Deny' ? red : yellow)(labelOf(violation));
  const rule = cyan(printable(ruleName(violation)));
  return `${printable(placeOf(violation.position))}: ${label} ${rule}: ${printable(messageOf(violation))}`;
}

export function operationAsText({ op, path, value }: PatchOperation, { green }: Colours): string {
  const text = value === undefined ? '' : `: ${stringifyJson(value)}`;
  return `${green(op)} ${printable(path + (text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text))}`;
}

export function explanationsAsText(explanations: Explanation[], { dim, cyan }: Colours): string[] {
  return explanations.flatMap(({ policy, stage, matched, events }, index) => [
    ...(stage === explanations[index - 1]?.stage ? [] : [dim(printable(`${stage}:`))]),
    `  ${cyan(printable(policy))} ${matched ? 'matched' : 'did not match'}`,
    ...events.map((event) => `    ${printable(event)}`),
  ]);
}
