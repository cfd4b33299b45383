// Turns what modules report into a decision.
import { Event, Fault, Wire } from '../compiler/layout.js';
import type { Path } from '../documents/json.js';
import type { Action } from '../formats/rules.js';
import type { Decision, TraceEvent, Violation } from './decision.js';
import { failureOf, type Failure } from './faults.js';
import type { Inquiry } from './inquiry.js';
import type { Group, Outcome, Report } from './policy-module.js';
import type { Encoded } from './wire.js';

type Source = Pick<Report, 'group' | 'rule'>;
type Finding = Pick<Violation, 'message' | 'path' | 'cause' | 'reason'>;

export class Findings {
  /** With the group that each came from, and whether it goes in the audit log. */
  private entries: { violation: Violation; group: Group; audited: boolean }[] = [];
  private readonly decision: Decision;

  constructor(
    private readonly inquiry: Inquiry,
    trace: boolean,
  ) {
    this.decision = { uid: '', allowed: true, matched: [], violations: [], patch: [], changes: [], skipped: [] };
    if (trace) this.decision.trace = [];
  }

  identify({ uid, summary }: Outcome): void {
    this.decision.uid = uid;
    if (!summary) return;
    const [operation = '', group = '', kind = '', namespace = '', name = '', user = ''] = summary;
    this.decision.request = { operation, group, kind, namespace, name, user };
  }

  /** Any event but a mutation or a delegation. `old` says that the old object gave the same. */
  record(report: Report, old = false): void {
    const { group, rule, details } = report;
    const [first] = details;
    switch (report.event) {
      case Event.Matched:
        if (this.decision.matched.at(-1) !== group.policy) this.decision.matched.push(group.policy);
        return this.trace({ policy: group.policy, type: 'matched' });
      case Event.NotMatched: {
        const why = group.unmet[first as number] ?? 'the object has nothing that the rules apply to';
        return this.trace({ policy: group.policy, type: 'notMatched', why });
      }
      case Event.Passed:
        return this.traceRule(report, 'passed');
      case Event.Skipped:
        return this.traceRule(report, 'skipped', rule?.unmet[first as number] ?? 'there is no item to judge');
      case Event.Violation:
        return this.recordViolation(report, old);
      case Event.Annotation:
        if (rule?.type === 'annotate' && typeof first === 'string') this.annotate(`${group.policy}.${rule.key}`, first);
        return this.traceRule(report, 'passed');
      default:
        return this.fail(report, failureOf(first, this.seesSecret()), locate(details), old);
    }
  }

  fail(source: Source, { fault, message }: Failure, path: Path = [], old = false): void {
    if (fault === Fault.NoAuthor) return this.skip(source);
    const ignored = source.group.failurePolicy === 'Ignore';
    const limit = ignored ? 'Audit' : old ? 'Warn' : 'Deny';
    this.add(source, { cause: 'error', message: `could not be evaluated: ${message}`, path }, limit);
    this.traceRule(source, 'error', message);
  }

  /** `limit` is the strongest action that the finding may have. */
  add({ group, rule }: Source, finding: Finding, limit: Action = 'Deny'): void {
    const { actions } = rule ?? group;
    const action = weaker(strongest(actions), limit);
    const violation = { policy: group.policy, rule: rule?.name ?? '', action, ...finding };
    this.entries.push({ violation, group, audited: action === 'Audit' || actions.includes('Audit') });
  }

  /** For groups that are about to run again. */
  withdraw(test: (group: Group) => boolean): void {
    this.entries = this.entries.filter(({ group }) => !test(group));
  }

  traceRule({ group, rule }: Source, outcome: 'passed' | 'failed' | 'error' | 'skipped', why?: string): void {
    if (this.decision.trace) this.trace({ policy: group.policy, type: 'rule', rule: rule?.name ?? '', outcome, why });
  }

  finish(): Decision {
    const { decision, entries } = this;
    if (entries.length > 0) {
      decision.violations = entries.map(({ violation }) => violation);
      decision.allowed = decision.violations.every(({ action }) => action !== 'Deny');
      const audited = entries.filter((entry) => entry.audited).map(({ violation }) => violation);
      if (audited.length > 0) this.annotate('violations', auditText(audited));
    }
    if (decision.trace) {
      for (const { question, answer, error, policies } of this.inquiry.questions) {
        if (question.type === 'replay') continue;
        for (const policy of policies) this.trace({ policy, type: 'fact', question, answer, error });
      }
    }
    return decision;
  }

  private recordViolation(report: Report, old: boolean): void {
    const { rule, details } = report;
    if (rule?.type !== 'validate') return;
    const [computed] = details;
    const message = typeof computed === 'string' && computed !== '' ? computed : rule.message;
    const finding: Finding = { cause: old ? 'old' : 'failed', message, path: locate(details) };
    if (rule.reason) finding.reason = rule.reason;
    this.add(report, finding, old ? 'Warn' : 'Deny');
    this.traceRule(report, 'failed');
  }

  private skip({ group, rule }: Source): void {
    const { policy } = group;
    for (const { name } of rule ? [rule] : group.rules) {
      const known = this.decision.skipped.some((skipped) => skipped.policy === policy && skipped.rule === name);
      if (!known) this.decision.skipped.push({ policy, rule: name });
    }
    this.traceRule({ group, rule }, 'skipped', 'the request has no author');
  }

  private annotate(key: string, value: string): void {
    if (value === '') return;
    const annotations = (this.decision.auditAnnotations ??= {});
    const earlier = annotations[key];
    annotations[key] = earlier === undefined || earlier === value ? value : `${earlier}, ${value}`;
  }

  private trace(event: TraceEvent): void {
    this.decision.trace?.push(event);
  }

  private seesSecret(): boolean {
    const isSecret = (name: string | undefined): boolean => name === 'Secret' || name === 'secrets';
    return (
      isSecret(this.decision.request?.kind) ||
      this.inquiry.questions.some(
        ({ question }) => 'apiVersion' in question && isSecret('kind' in question ? question.kind : question.resource),
      )
    );
  }
}

const STRENGTH: readonly Action[] = ['Audit', 'Warn', 'Deny'];
const strongest = (actions: readonly Action[]): Action =>
  STRENGTH.findLast((action) => actions.includes(action)) ?? 'Deny';
const weaker = (left: Action, right: Action): Action =>
  STRENGTH.indexOf(left) < STRENGTH.indexOf(right) ? left : right;

const MOST_AUDITED = 32;

function auditText(violations: readonly Violation[]): string {
  const shown = violations.slice(0, MOST_AUDITED);
  return JSON.stringify(shown.map(({ policy, rule, message }) => ({ policy, rule, message: message.slice(0, 1024) })));
}

export function pathOf(encoded: Encoded | undefined): Path | undefined {
  return Array.isArray(encoded) && encoded[0] === Wire.List ? (encoded.slice(1) as Path) : undefined;
}

/** The field that was read last, unless the rule's item lies elsewhere. Failing both, the subject. */
function locate([, subjectPath, itemPath, , readPath]: Encoded[]): Path {
  const item = pathOf(itemPath);
  const read = pathOf(readPath);
  if (read && (item ?? []).every((step, depth) => step === read[depth])) return read;
  return item ?? pathOf(subjectPath) ?? [];
}
