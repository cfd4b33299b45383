// What a change of policy does to the verdicts on the same manifests.
import { jsonEquals } from '../documents/json.js';
import { describeFinding } from './findings.js';
import type { Verdict } from './manifests.js';

export interface VerdictChange {
  /** The weightiest difference. `reported`: the verdict and the object are the same, but not the violations. */
  effect: 'denied' | 'admitted' | 'mutated' | 'reported';
  before: Verdict;
  after: Verdict;
}

export function verdictChanges(old: Verdict[], current: Verdict[]): VerdictChange[] {
  const earlier = new Map(old.map((verdict) => [verdict.document, verdict]));
  return current.flatMap((after) => {
    const before = earlier.get(after.document);
    const effect = before && effectOf(before, after);
    return effect ? [{ effect, before, after }] : [];
  });
}

function effectOf(before: Verdict, after: Verdict): VerdictChange['effect'] | undefined {
  if (before.allowed !== after.allowed) return after.allowed ? 'admitted' : 'denied';
  if (after.allowed && !jsonEquals(before.changed, after.changed)) return 'mutated';
  const reported = ({ violations }: Verdict): string[] => violations.map(describeFinding).sort();
  return jsonEquals(reported(before), reported(after)) ? undefined : 'reported';
}
