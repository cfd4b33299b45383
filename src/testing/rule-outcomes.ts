import type { TraceEvent } from '../engine/decision.js';

type ItemOutcome = (TraceEvent & { type: 'rule' })['outcome'];

export interface RuleOutcome {
  policy: string;
  rule: string;
  counts: Record<ItemOutcome, number>;
  /** The first reason that was given for each. */
  reasons: Partial<Record<ItemOutcome, string>>;
}

/** A trace has an event for each item and each pass. This gives one entry for each rule. */
export function ruleOutcomes(trace: readonly TraceEvent[]): RuleOutcome[] {
  const outcomes = new Map<string, RuleOutcome>();
  for (const event of trace) {
    if (event.type !== 'rule') continue;
    const { policy, rule, outcome, why } = event;
    const key = JSON.stringify([policy, rule]);
    const entry = outcomes.get(key) ?? {
      policy,
      rule,
      counts: { passed: 0, failed: 0, error: 0, skipped: 0 },
      reasons: {},
    };
    entry.counts[outcome]++;
    entry.reasons[outcome] ??= why;
    outcomes.set(key, entry);
  }
  return [...outcomes.values()];
}
