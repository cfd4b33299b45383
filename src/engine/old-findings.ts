// On an idle UPDATE, what a rule would also have said of the old object does not deny.
import { Event, Fault } from '../compiler/layout.js';
import { failureOf } from './faults.js';
import type { Hearing } from './hearing.js';
import type { PolicyModule, Report } from './policy-module.js';
import { fingerprint } from './wire.js';

export function isIdle({ event, details }: Report): boolean {
  const isFinding = event === Event.Violation || event === Event.RuleError || event === Event.GroupError;
  return isFinding && Array.isArray(details[3]);
}

/** The same for two findings of one rule about one item of one subject. */
function identityOf({ event, ruleNumber, details: [, subjectPath = null, , item = null] }: Report): string {
  return fingerprint([event, ruleNumber, subjectPath, item]);
}

/** An error can be old too, as when a rule reads a field that neither object has, but not for want of facts or time. */
export async function oldAmong(
  reports: readonly Report[],
  module: PolicyModule,
  input: ArrayBuffer,
  hearing: Hearing,
): Promise<Report[]> {
  const earlier = await hearing.evaluate(module, input, { asOld: true });
  const { questions, deadline } = hearing.inquiry;
  const informed = questions.every(({ answer }) => answer !== undefined) && performance.now() < deadline;
  const counts = ({ event, details }: Report): boolean =>
    event === Event.Violation || (informed && failureOf(details[0]).fault !== Fault.TooCostly);
  const old = new Set(earlier.filter((report) => isIdle(report) && counts(report)).map(identityOf));
  return reports.filter((report) => isIdle(report) && old.has(identityOf(report)));
}
