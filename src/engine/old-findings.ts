// On an idle UPDATE, what a rule would also have said of the old object does not deny.
import { Event, Fault } from '../compiler/layout.js';
import { failureOf } from './faults.js';
import type { Hearing } from './hearing.js';
import type { PolicyModule } from './policy-module.js';
import type { Report } from './reports.js';
import { fingerprint } from './wire.js';

export function isIdle({ event, details }: Report): boolean {
  const isFinding = event === Event.Violation || event === Event.RuleError || event === Event.GroupError;
  return isFinding && Array.isArray(details[3]);
}

/** The same for two violations, or two equal errors, of one rule about one item of one subject. */
function identityOf({ event, ruleNumber, details: [error = null, subjectPath = null, , item = null] }: Report): string {
  return fingerprint([event, ruleNumber, subjectPath, item, event === Event.Violation ? null : error]);
}

/** An error can be old too, as when a rule reads a field that neither object has, but not for want of facts or time. */
export async function oldAmong(
  reports: readonly Report[],
  module: PolicyModule,
  input: ArrayBuffer,
  hearing: Hearing,
): Promise<Report[]> {
  const earlier = await hearing.evaluate(module, input, { asOld: true });
  const { complete } = hearing.inquiry;
  const counts = ({ event, details }: Report): boolean =>
    event === Event.Violation || (complete && failureOf(details[0]).fault !== Fault.TooCostly);
  const old = new Set(earlier.filter((report) => isIdle(report) && counts(report)).map(identityOf));
  return reports.filter((report) => isIdle(report) && old.has(identityOf(report)));
}
