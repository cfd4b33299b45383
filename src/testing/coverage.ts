import { resolve } from 'node:path';
import type { Position } from '../documents/diagnostic.js';
import type { Phase } from '../formats/rules.js';
import type { Step } from './judge.js';
import { ruleOutcomes } from './rule-outcomes.js';

/** For how many requests a rule passed and failed. A mutation fails when it has something to change. */
export interface RuleCoverage {
  policy: string;
  rule: string;
  position: Position;
  mutates: boolean;
  passed: number;
  failed: number;
}

export interface CoverageReport {
  rules: RuleCoverage[];
  /** How many of them both passed and failed. */
  covered: number;
  /** Rounded down, so that 100 means all. */
  percent: number;
  minimum: number;
  enough: boolean;
}

interface CoveredGroup {
  policy: string;
  phase: Phase;
  rules: readonly { name: string; position: Position; type: string }[];
}

export class Coverage {
  private readonly rules = new Map<string, RuleCoverage>();

  /** Makes the rules count, whether or not a case ever reaches them. */
  expect(groups: readonly CoveredGroup[]): void {
    for (const group of groups) {
      for (const rule of group.rules) if (rule.type !== 'annotate') this.entryOf(group, rule);
    }
  }

  /** A rule has passed a request only when it found fault with none of its items. */
  record({ phase, decision }: Step, groups: readonly CoveredGroup[]): void {
    for (const { policy, rule: name, counts } of ruleOutcomes(decision.trace ?? [])) {
      // A mutation that is guarded by `when` leaves an object alone by being skipped.
      const passed = counts.error === 0 && (counts.passed > 0 || phase === 'mutate');
      const outcome = counts.failed > 0 ? 'failed' : passed ? 'passed' : undefined;
      if (!outcome) continue;
      for (const group of groups) {
        if (group.policy !== policy || group.phase !== phase) continue;
        const rule = group.rules.find((own) => own.name === name && own.type !== 'annotate');
        if (!rule) continue;
        this.entryOf(group, rule)[outcome]++;
        break;
      }
    }
  }

  report(minimum = 0): CoverageReport {
    const rules = [...this.rules.values()];
    const covered = rules.filter(({ passed, failed }) => passed > 0 && failed > 0).length;
    const percent = rules.length > 0 ? Math.floor((covered * 1000) / rules.length) / 10 : 0;
    return { rules, covered, percent, minimum, enough: percent >= minimum };
  }

  /** Suites that load the same policy add up. Two policies that only share a name do not. */
  private entryOf({ policy, phase }: CoveredGroup, { name, position }: CoveredGroup['rules'][number]): RuleCoverage {
    const key = JSON.stringify([policy, phase, name, resolve(position.file), position.line]);
    const entry = this.rules.get(key) ?? {
      policy,
      rule: name,
      position,
      mutates: phase === 'mutate',
      passed: 0,
      failed: 0,
    };
    this.rules.set(key, entry);
    return entry;
  }
}
