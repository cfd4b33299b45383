// Turns what modules report into a decision.
import { Event, Fault } from '../compiler/layout.js';
import type { Path } from '../documents/json.js';
import type { Action } from '../formats/rules.js';
import { AuditAnnotations } from './audit-annotations.js';
import type { Decision, Violation } from './decision.js';
import { failureOf, type Failure } from './faults.js';
import { OUT_OF_TIME, type Inquiry } from './inquiry.js';
import { locate, type Group, type Outcome, type Report, type Source } from './reports.js';
import type { Trace } from './trace.js';

type Finding = Pick<Violation, 'message' | 'path' | 'cause' | 'reason'>;

export class Findings {
  /** With the group that each came from, and whether it goes in the audit log. */
  private entries: { violation: Violation; group: Group; audited: boolean }[] = [];
  private annotations: AuditAnnotations | undefined;
  private readonly decision: Decision;

  constructor(
    private readonly inquiry: Inquiry,
    private readonly trace: Trace | undefined,
  ) {
    this.decision = { uid: '', allowed: true, matched: [], violations: [], patch: [], changes: [], skipped: [] };
  }

  /** Whether a value that an error would quote may come from a Secret. */
  get seesSecret(): boolean {
    return this.decision.request?.kind === 'Secret' || this.inquiry.readsSecrets;
  }

  identify({ uid, summary }: Outcome): void {
    this.decision.uid = uid;
    if (!summary) return;
    const [operation = '', group = '', kind = '', namespace = '', name = '', user = ''] = summary;
    this.decision.request = { operation, group, kind, namespace, name, user };
  }

  /** Any event but a mutation or a delegation. `old` says that the old object gave the same. */
  record(report: Report, old = false): void {
    const { event, group, rule, details } = report;
    const [first] = details;
    const text = typeof first === 'string' ? first : '';
    this.trace?.record(report);
    if (event === Event.Matched) {
      if (this.decision.matched.at(-1) !== group.policy) this.decision.matched.push(group.policy);
    } else if (event === Event.GroupError || event === Event.RuleError) {
      this.fail(report, failureOf(first, this.seesSecret), locate(report), old);
    } else if (event === Event.Violation && rule?.type === 'validate') {
      const finding: Finding = { cause: old ? 'old' : 'failed', message: text || rule.message, path: locate(report) };
      if (rule.reason) finding.reason = rule.reason;
      this.add(report, finding, old ? 'Warn' : 'Deny');
    } else if (event === Event.Annotation && rule?.type === 'annotate' && text !== '') {
      (this.annotations ??= new AuditAnnotations()).add(`${group.policy}.${rule.key}`, text);
    }
  }

  fail(source: Source, { fault, message }: Failure, path: Path = [], old = false): void {
    if (fault === Fault.NoAuthor) return this.skip(source);
    // A module stops for the clock by giving up its budget.
    const why = fault === Fault.TooCostly && this.inquiry.timedOut ? OUT_OF_TIME : message;
    const limit = source.group.failurePolicy === 'Ignore' ? 'Audit' : old ? 'Warn' : 'Deny';
    this.add(source, { cause: 'error', message: `could not be evaluated: ${why}`, path }, limit);
    this.trace?.rule(source, 'error', why);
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

  finish(): Decision {
    const { decision, entries } = this;
    if (entries.length > 0 || this.annotations) {
      decision.violations = entries.map(({ violation }) => violation);
      decision.allowed = decision.violations.every(({ action }) => action !== 'Deny');
      const audited = entries.filter((entry) => entry.audited).map(({ violation }) => violation);
      if (audited.length > 0) this.annotations ??= new AuditAnnotations();
      if (this.annotations) decision.auditAnnotations = this.annotations.finish(audited);
    }
    if (this.trace) decision.trace = this.trace.finish(this.inquiry.questions);
    return decision;
  }

  private skip({ group, rule }: Source): void {
    const { policy } = group;
    for (const { name } of rule ? [rule] : group.rules) {
      const known = this.decision.skipped.some((skipped) => skipped.policy === policy && skipped.rule === name);
      if (!known) this.decision.skipped.push({ policy, rule: name });
    }
    this.trace?.rule({ group, rule }, 'skipped', 'the request has no author');
  }
}

const STRENGTH: readonly Action[] = ['Audit', 'Warn', 'Deny'];
const strongest = (actions: readonly Action[]): Action =>
  STRENGTH.findLast((action) => actions.includes(action)) ?? 'Deny';
const weaker = (left: Action, right: Action): Action =>
  STRENGTH.indexOf(left) < STRENGTH.indexOf(right) ? left : right;
