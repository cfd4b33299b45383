import { stringifyJson } from '../../documents/json.js';
import { counted } from '../../documents/phrases.js';
import { describeFinding } from '../../testing/findings.js';
import type { Verdict } from '../../testing/manifests.js';
import type { VerdictChange } from '../../testing/policy-change.js';
import type { Colours } from '../terminal.js';
import { identityOf, jsonText, judgementOf } from './json.js';
import { headingOf, operationAsText, violationAsText } from './manifests-text.js';

function summaryOf(changes: VerdictChange[], objects: number) {
  const having = (wanted: VerdictChange['effect']): number => changes.filter(({ effect }) => effect === wanted).length;
  const [denied, admitted, mutated, reported] = [
    having('denied'),
    having('admitted'),
    having('mutated'),
    having('reported'),
  ];
  return { objects, denied, admitted, mutated, reported, unchanged: objects - changes.length };
}

export function changesAsJson(changes: VerdictChange[], objects: number): string {
  const results = changes.map(({ effect, before, after }) => ({
    ...identityOf(after),
    effect,
    old: judgementOf(before),
    new: judgementOf(after),
  }));
  return jsonText({ results, summary: summaryOf(changes, objects) });
}

export function changesAsText(changes: VerdictChange[], objects: number, colours: Colours): string {
  const labels = {
    denied: colours.red('NEWLY DENIED'),
    admitted: colours.yellow('NEWLY ADMITTED'),
    mutated: colours.cyan('MUTATED DIFFERENTLY'),
    reported: colours.dim('REPORTED DIFFERENTLY'),
  };
  const labelOf = ({ effect, before, after }: VerdictChange): string => {
    if (effect !== 'mutated' || (before.patch.length > 0 && after.patch.length > 0)) return labels[effect];
    return colours.cyan(after.patch.length > 0 ? 'NEWLY MUTATED' : 'NO LONGER MUTATED');
  };
  const blocks = changes.map(({ effect, before, after }) =>
    [
      headingOf(labelOf({ effect, before, after }), after, colours),
      ...onlyIn(before, after, colours).map((line) => `  - ${line}`),
      ...onlyIn(after, before, colours).map((line) => `  + ${line}`),
    ].join('\n'),
  );
  const { denied, admitted, mutated, reported, unchanged } = summaryOf(changes, objects);
  const counts = [
    `${denied} newly denied`,
    `${admitted} newly admitted`,
    `${mutated} mutated differently`,
    ...(reported > 0 ? [`${reported} reported differently`] : []),
    `${unchanged} unchanged`,
  ];
  return `${[...blocks, colours.bold(`${counted(objects, 'object')}: ${counts.join(', ')}`)].join('\n\n')}\n`;
}

function onlyIn(verdict: Verdict, other: Verdict, colours: Colours): string[] {
  const shared = new Set([...other.violations.map(describeFinding), ...other.patch.map(stringifyJson)]);
  const violations = verdict.violations.filter((violation) => !shared.has(describeFinding(violation)));
  const patch = verdict.patch.filter((operation) => !shared.has(stringifyJson(operation)));
  return [
    ...violations.map((violation) => violationAsText(violation, colours)),
    ...patch.map((operation) => operationAsText(operation, colours)),
  ];
}
