// The mutating phase. Each rule sees the result of the last, and passes repeat until one changes nothing.
import { Event, Fault } from '../../compiler/layout.js';
import type { Decision } from '../decision.js';
import type { Hearing } from '../hearing.js';
import { OUT_OF_TIME } from '../inquiry.js';
import { MOST_MUTATION_PASSES } from '../limits.js';
import type { PolicyModule } from '../policy-module.js';
import { settles, type Group, type Report } from '../reports.js';
import { Draft } from './draft.js';
import { Editor } from './editor.js';

const endOf = (group: Group): number => group.firstRule + group.rules.length;

export class Passes {
  private readonly draft: Draft;
  private readonly editor: Editor;
  private readonly matched = new Set<Group>();
  /** The subjects, by number, for which each of Kubernetes' groups ran in the first pass. */
  private readonly invoked = new Map<Group, Set<number>>();
  private pass = 1;

  constructor(
    input: ArrayBuffer,
    private readonly hearing: Hearing,
  ) {
    this.draft = new Draft(input, hearing);
    this.editor = new Editor(this.draft, hearing);
  }

  async run(modules: readonly PolicyModule[]): Promise<Decision> {
    for (; ; this.pass++) {
      const { version } = this.draft;
      this.hearing.findings.withdraw(settles);
      const arrivals: Report[][] = [];
      for (const module of modules) arrivals.push(await this.draft.reportsOf(module));
      for (const [index, module] of modules.entries()) await this.runModule(module, arrivals[index] ?? []);
      if (this.draft.version === version) break;
      if (this.pass === MOST_MUTATION_PASSES) {
        this.editor.reportConflict(version);
        break;
      }
    }
    return this.editor.finish();
  }

  private async runModule(module: PolicyModule, arrival: Report[]): Promise<void> {
    let reports = asSelected(await this.draft.reportsOf(module), arrival);
    for (let next = 0; ;) {
      const group = reports.find((report) => report.group.firstRule >= next)?.group;
      if (!group) return;
      next = endOf(group);
      const { version } = this.draft;
      if (settles(group)) await this.runGroup(group, reports, () => this.draft.reportsOf(module));
      else await this.invoke(module, group, reports);
      if (this.draft.version !== version) reports = asSelected(await this.draft.reportsOf(module), arrival);
    }
  }

  /** As Kubernetes runs its own policies: a subject at a time, and with IfNeeded once more if anything changed. */
  private async invoke(module: PolicyModule, group: Group, reports: Report[]): Promise<void> {
    if (this.pass > (group.reinvocation === 'IfNeeded' ? 2 : 1)) return;
    const invoked = this.invoked.get(group) ?? new Set<number>();
    // A group that ran in the first pass may still fail to be selected in the second.
    const isNews = this.pass === 1 || invoked.size > 0;
    this.invoked.set(group, invoked);
    let subjects = 0;
    for (const report of reports) {
      if (report.group !== group) continue;
      if (report.event === Event.Selected) subjects = Number(report.details[0]);
      else if (isNews) this.record(report);
    }
    for (let subject = 0; subject < subjects; subject++) {
      if (this.pass > 1 && !invoked.has(subject)) continue;
      if (this.hearing.inquiry.mustStop()) {
        return this.hearing.findings.fail({ group }, { fault: Fault.Message, message: OUT_OF_TIME });
      }
      const evaluate = (fromRule: number): Promise<Report[]> => {
        const options = { fromRule, toRule: endOf(group), subject, resumed: fromRule > group.firstRule };
        return this.hearing.evaluate(module, this.draft.input, options);
      };
      const first = await evaluate(group.firstRule);
      if (first.some(({ event }) => event === Event.Matched)) invoked.add(subject);
      await this.runGroup(group, first, evaluate);
    }
  }

  /** `evaluateFrom` says what the rules from that number on make of the changed object. */
  private async runGroup(
    group: Group,
    reports: Report[],
    evaluateFrom: (rule: number) => Promise<Report[]>,
  ): Promise<void> {
    let own = reports.filter((report) => report.group === group);
    for (const report of own) if (!report.rule) this.record(report);
    for (let number = group.firstRule; number < endOf(group); number++) {
      const { version } = this.draft;
      this.runRule(own, number);
      if (this.draft.version === version || number + 1 === endOf(group)) continue;
      own = (await evaluateFrom(number + 1)).filter((report) => report.group === group);
      // For a group that settles, the next pass says this.
      if (!settles(group)) for (const report of own) if (report.event === Event.GroupError) this.record(report);
    }
  }

  /** A rule that has failed for one subject or item changes none, even where its failure is ignored. */
  private runRule(reportsOfGroup: readonly Report[], number: number): void {
    const mutations: Report[] = [];
    let failed = false;
    for (const report of reportsOfGroup) {
      if (report.rule && report.ruleNumber !== number) continue;
      const isError = report.event === Event.RuleError || report.event === Event.GroupError;
      failed ||= isError && !this.draft.oldErrors.has(report);
      if (report.event === Event.Mutation) mutations.push(report);
      else if (report.rule) this.record(report);
    }
    if (!failed) this.editor.edit(mutations, this.pass === 1);
  }

  /** Later passes add no second account of what was passed over. */
  private record(report: Report): void {
    const onlyTraced = report.event === Event.NotMatched || report.event === Event.Skipped;
    const repeated = report.event === Event.Matched && this.matched.has(report.group);
    if (report.event === Event.Matched) this.matched.add(report.group);
    if (repeated || (onlyTraced && this.pass > 1)) return;
    this.hearing.findings.record(report, this.draft.oldErrors.has(report));
  }
}

/** Kubernetes selects its policies before any has run, so those groups keep the reports from the start of the pass. */
function asSelected(current: Report[], arrival: Report[]): Report[] {
  if (current === arrival) return current;
  return [...current.filter(({ group }) => settles(group)), ...arrival.filter(({ group }) => !settles(group))].sort(
    (left, right) => left.group.firstRule - right.group.firstRule,
  );
}
