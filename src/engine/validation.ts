// The validating phase.
import { Event, Fault } from '../compiler/layout.js';
import { messageOf } from '../documents/diagnostic.js';
import { NoAuthorError } from './delegate.js';
import type { Hearing } from './hearing.js';
import { isIdle, oldAmong } from './old-findings.js';
import type { PolicyModule } from './policy-module.js';
import type { Report } from './reports.js';
import { fingerprint } from './wire.js';

export async function validate(module: PolicyModule, input: ArrayBuffer, hearing: Hearing): Promise<void> {
  const reports = await hearing.evaluate(module, input);
  let review: Uint8Array | undefined;
  const old = reports.some(isIdle) ? new Set(await oldAmong(reports, module, input, hearing)) : undefined;
  let said: Set<string> | undefined;
  for (const report of reports) {
    const { event, ruleNumber, details } = report;
    const isOld = old?.has(report) ?? false;
    // Pods that inherit a toleration or share a container would each report it.
    if (event === Event.Violation && Array.isArray(details[2])) {
      const words = fingerprint([ruleNumber, isOld, details[0] ?? null, details[2]]);
      if ((said ??= new Set()).has(words)) continue;
      said.add(words);
    }
    if (event === Event.Delegation) await delegate(module, report, (review ??= new Uint8Array(input)), hearing);
    else hearing.findings.record(report, isOld);
  }
}

async function delegate(module: PolicyModule, report: Report, review: Uint8Array, hearing: Hearing): Promise<void> {
  const { rule, group } = report;
  if (rule?.type !== 'delegate') return;
  const { findings, inquiry, authorless } = hearing;
  try {
    const results = await (
      await module.delegate(rule.module)
    ).judge({
      review,
      settings: rule.settings,
      ask: (question) => inquiry.askAndWait(question, group.policy),
      deadline: inquiry.deadline,
      now: inquiry.now(),
      authorless,
    });
    for (const { message, warning } of results) {
      findings.add(report, { cause: 'failed', message, path: [] }, warning ? 'Warn' : 'Deny');
    }
    hearing.trace?.rule(report, results.length > 0 ? 'failed' : 'passed');
  } catch (error) {
    findings.fail(report, {
      fault: error instanceof NoAuthorError ? Fault.NoAuthor : Fault.Message,
      message: messageOf(error),
    });
  }
}
