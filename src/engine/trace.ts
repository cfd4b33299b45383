// The account of a decision that `--explain` and coverage read.
import { Event } from '../compiler/layout.js';
import type { TraceEvent } from './decision.js';
import type { Asked } from './inquiry.js';
import type { Report, Source } from './reports.js';

export class Trace {
  private readonly events: TraceEvent[] = [];

  /** Errors and mutations come through `rule`, from those who know how they ended. */
  record(report: Report): void {
    const { group, rule } = report;
    const { policy } = group;
    const condition = report.details[0] as number;
    switch (report.event) {
      case Event.Matched:
        this.events.push({ policy, type: 'matched' });
        return;
      case Event.NotMatched: {
        const why = group.unmet[condition] ?? 'the object has nothing that the rules apply to';
        this.events.push({ policy, type: 'notMatched', why });
        return;
      }
      case Event.Skipped:
        return this.rule(report, 'skipped', rule?.unmet[condition] ?? 'there is no item to judge');
      case Event.Violation:
        return this.rule(report, 'failed');
      case Event.Passed:
      case Event.Annotation:
        return this.rule(report, 'passed');
      default:
    }
  }

  rule({ group, rule }: Source, outcome: 'passed' | 'failed' | 'error' | 'skipped', why?: string): void {
    this.events.push({ policy: group.policy, type: 'rule', rule: rule?.name ?? '', outcome, why });
  }

  finish(questions: readonly Asked[]): TraceEvent[] {
    for (const { question, answer, error, policies } of questions) {
      if (question.type === 'replay') continue;
      for (const policy of policies) this.events.push({ policy, type: 'fact', question, answer, error });
    }
    return this.events;
  }
}
