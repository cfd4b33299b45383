// What a decision adds to the API server's audit log.
import type { Violation } from './decision.js';

/** The API server cuts the annotations of its own policies to this. */
const LONGEST_VALUE = 10 * 1024;
const MOST_VIOLATIONS = 32;
const LONGEST_MESSAGE = 1024;

export class AuditAnnotations {
  private readonly values = new Map<string, Set<string>>();

  add(key: string, value: string): void {
    this.values.set(key, (this.values.get(key) ?? new Set<string>()).add(value.slice(0, LONGEST_VALUE)));
  }

  finish(audited: readonly Violation[]): Record<string, string> {
    const annotations = Object.fromEntries(
      [...this.values].map(([key, values]) => [key, [...values].join(', ').slice(0, LONGEST_VALUE)]),
    );
    const shown = audited
      .slice(0, MOST_VIOLATIONS)
      .map(({ policy, rule, message }) => ({ policy, rule, message: message.slice(0, LONGEST_MESSAGE) }));
    return shown.length > 0 ? { ...annotations, violations: JSON.stringify(shown) } : annotations;
  }
}
