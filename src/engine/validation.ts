// The validating phase.
import { Event, Fault } from '../compiler/layout.js';
import { NoAuthorError } from './delegate.js';
import { failureOf } from './faults.js';
import type { Hearing } from './hearing.js';
import { messageOf } from './inquiry.js';
import type { PolicyModule, Report } from './policy-module.js';
import { fingerprint } from './wire.js';

export async function validate(module: PolicyModule, input: ArrayBuffer, hearing: Hearing): Promise<void> {
  const reports = await hearing.evaluate(module, input);
  const old = reports.some(isIdle) ? await oldFindings(module, input, hearing) : undefined;
  for (const report of reports) {
    if (report.event === Event.Delegation) await delegate(module, report, input, hearing);
    else hearing.findings.record(report, old !== undefined && isIdle(report) && old.has(identityOf(report)));
  }
}

function isIdle({ event, details }: Report): boolean {
  return (event === Event.Violation || event === Event.RuleError) && Array.isArray(details[3]);
}

/** The same for two findings of one rule about one item of one subject. */
function identityOf({ event, ruleNumber, details: [, subjectPath = null, , item = null] }: Report): string {
  return fingerprint([event, ruleNumber, subjectPath, item]);
}

/** An error can be old too, as when a rule reads a field that neither object has, but not for want of facts or time. */
async function oldFindings(module: PolicyModule, input: ArrayBuffer, hearing: Hearing): Promise<Set<string>> {
  const reports = await hearing.evaluate(module, input, { asOld: true });
  const { questions, deadline } = hearing.inquiry;
  const informed = questions.every(({ answer }) => answer !== undefined) && performance.now() < deadline;
  const counts = ({ event, details }: Report): boolean =>
    event === Event.Violation || (informed && failureOf(details[0]).fault !== Fault.TooCostly);
  return new Set(reports.filter((report) => isIdle(report) && counts(report)).map(identityOf));
}

async function delegate(module: PolicyModule, report: Report, input: ArrayBuffer, hearing: Hearing): Promise<void> {
  const { rule, group } = report;
  if (rule?.type !== 'delegate') return;
  const { findings, inquiry, authorless } = hearing;
  try {
    const results = await (
      await module.delegate(rule.module)
    ).judge({
      review: new Uint8Array(input),
      settings: rule.settings,
      ask: (question) => inquiry.askAndWait(question, group.policy),
      deadline: inquiry.deadline,
      now: inquiry.now(),
      authorless,
    });
    for (const { message, warning } of results) {
      findings.add(report, { cause: 'failed', message, path: [] }, warning ? 'Warn' : 'Deny');
    }
    findings.traceRule(report, results.length > 0 ? 'failed' : 'passed');
  } catch (error) {
    findings.fail(report, {
      fault: error instanceof NoAuthorError ? Fault.NoAuthor : Fault.Message,
      message: messageOf(error),
    });
  }
}
