// The mutating phase. Each rule sees the result of the last, and passes repeat until one changes nothing.
import { Event, Fault } from '../compiler/layout.js';
import { formatPath, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';
import type { Change } from '../formats/rules.js';
import type { PatchOperation } from '../kubernetes/admission.js';
import { diff, parsePointer } from '../kubernetes/patch.js';
import { applyMutations } from './apply.js';
import type { Decision } from './decision.js';
import { InterimDefaults, refuseNewFieldProblems } from './decoding.js';
import { Draft } from './draft.js';
import type { Hearing } from './hearing.js';
import { messageOf } from './inquiry.js';
import { MOST_MUTATION_PASSES } from './limits.js';
import type { Group, PolicyModule, Report } from './policy-module.js';

interface Edit {
  report: Report;
  patch: PatchOperation[];
  paths: Path[];
}

const settles = ({ reinvocation = 'untilStable' }: Group): boolean => reinvocation === 'untilStable';
const endOf = (group: Group): number => group.firstRule + group.rules.length;

export class Mutation {
  private readonly draft: Draft;
  private readonly edits: Edit[] = [];
  private readonly matched = new Set<Group>();
  /** The subjects, by number, for which each of Kubernetes' groups ran in the first pass. */
  private readonly invoked = new Map<Group, Set<number>>();
  private readonly defaults = new InterimDefaults();
  private pass = 1;

  constructor(
    input: ArrayBuffer,
    private readonly hearing: Hearing,
  ) {
    this.draft = new Draft(input, hearing);
  }

  async run(modules: readonly PolicyModule[]): Promise<Decision> {
    for (; ; this.pass++) {
      const before = this.edits.length;
      this.hearing.findings.withdraw(settles);
      const arrivals: Report[][] = [];
      for (const module of modules) arrivals.push(await this.draft.reportsOf(module));
      for (const [index, module] of modules.entries()) await this.runModule(module, arrivals[index] ?? []);
      if (this.edits.length === before) break;
      if (this.pass === MOST_MUTATION_PASSES) {
        this.reportConflict(this.edits.slice(before));
        break;
      }
    }
    return this.decide();
  }

  private async runModule(module: PolicyModule, arrival: Report[]): Promise<void> {
    let reports = asSelected(await this.draft.reportsOf(module), arrival);
    for (let next = 0, position = 0; position < reports.length; position++) {
      const { group } = reports[position] as Report;
      if (group.firstRule < next) continue;
      next = endOf(group);
      const { version } = this.draft;
      const own = reports.filter((report) => report.group === group);
      await (settles(group)
        ? this.runGroup(group, own, () => this.draft.reportsOf(module))
        : this.invoke(module, group, own));
      if (this.draft.version !== version)
        [reports, position] = [asSelected(await this.draft.reportsOf(module), arrival), -1];
    }
  }

  /** As Kubernetes runs its own policies: a subject at a time, and with IfNeeded once more if anything changed. */
  private async invoke(module: PolicyModule, group: Group, reports: Report[]): Promise<void> {
    if (this.pass > (group.reinvocation === 'IfNeeded' ? 2 : 1)) return;
    if (this.pass === 1) for (const report of reports) if (report.event !== Event.Selected) this.record(report);
    const subjects = Number(reports.find(({ event }) => event === Event.Selected)?.details[0] ?? 0);
    const invoked = this.invoked.get(group) ?? new Set<number>();
    this.invoked.set(group, invoked);
    for (let subject = 0; subject < subjects; subject++) {
      if (this.pass > 1 && !invoked.has(subject)) continue;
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
    for (const report of reports) if (!report.rule) this.record(report);
    for (let number = group.firstRule; number < endOf(group); number++) {
      const own = reports.filter(({ rule, ruleNumber }) => rule && ruleNumber === number);
      if (this.runRule(own) && number + 1 < endOf(group)) reports = await evaluateFrom(number + 1);
    }
  }

  /** Later passes add no second account of what was passed over. */
  private record(report: Report): void {
    const onlyTraced = report.event === Event.NotMatched || report.event === Event.Skipped;
    const repeated = report.event === Event.Matched && this.matched.has(report.group);
    if (report.event === Event.Matched) this.matched.add(report.group);
    if (!repeated && (this.pass === 1 || !onlyTraced))
      this.hearing.findings.record(report, this.draft.oldErrors.has(report));
  }

  /** Whether the object changed. */
  private runRule(reports: readonly Report[]): boolean {
    const { findings } = this.hearing;
    const mutations = reports.filter(({ event }) => event === Event.Mutation);
    for (const report of reports) if (report.event !== Event.Mutation) this.record(report);
    const [report] = mutations;
    const before = report && this.draft.object;
    if (report?.rule?.type !== 'mutate' || !before) return false;

    const after = this.apply(report, before, report.rule.strategies, mutations);
    if (!after) return false;
    if (after !== before || this.pass === 1) findings.traceRule(report, after === before ? 'passed' : 'failed');
    if (after === before) return false;

    const patch = diff(before, after);
    const paths = patch.map(({ path }) => pathOfPointer(before, path));
    if (!report.rule.actions.includes('Deny')) {
      findings.add(report, { cause: 'change', message: `would change ${describe(paths)}`, path: paths[0] ?? [] });
      return false;
    }
    this.edits.push({ report, patch, paths });
    this.draft.change(settles(report.group) ? after : this.defaults.add(before, after));
    return true;
  }

  private apply(
    report: Report,
    before: JsonObject,
    strategies: Change['strategy'][],
    mutations: Report[],
  ): JsonObject | undefined {
    try {
      const after = applyMutations(
        before,
        strategies,
        mutations.map(({ details }) => details),
      );
      if (!settles(report.group) && after !== before) refuseNewFieldProblems(before, after);
      return after;
    } catch (error) {
      // A JSON Patch that has removed a field finds it gone in the next pass. That is the job done.
      if (settles(report.group) && this.edits.some((edit) => edit.report.rule === report.rule)) return before;
      this.hearing.findings.fail(report, { fault: Fault.Message, message: messageOf(error) });
      return undefined;
    }
  }

  private reportConflict(edits: readonly Edit[]): void {
    const policies = [...new Set(edits.map(({ report }) => report.group.policy))].join(' and ');
    for (const { report, paths } of edits) {
      const message = `conflict: after ${MOST_MUTATION_PASSES} passes of ${policies}, ${describe(paths)} still changes`;
      this.hearing.findings.add(report, { cause: 'conflict', message, path: paths[0] ?? [] });
    }
  }

  private decide(): Decision {
    const decision = this.hearing.findings.finish();
    decision.changes = this.edits.map(({ report: { group, rule }, patch }) => ({
      policy: group.policy,
      rule: rule?.name ?? '',
      patch,
    }));
    if (this.edits.length === 0 || !decision.allowed) return decision;
    const { original = {} } = this.draft;
    const object = this.defaults.remove(this.draft.object ?? {});
    decision.patch = diff(original, object);
    if (decision.patch.length > 0) decision.object = object;
    return decision;
  }
}

/** Kubernetes selects its policies before any has run, so those groups keep the reports from the start of the pass. */
function asSelected(current: Report[], arrival: Report[]): Report[] {
  if (current === arrival) return current;
  return [...current.filter(({ group }) => settles(group)), ...arrival.filter(({ group }) => !settles(group))].sort(
    (left, right) => left.group.firstRule - right.group.firstRule,
  );
}

function pathOfPointer(object: JsonObject, pointer: string): Path {
  let value: Json | undefined = object;
  return parsePointer(pointer).map((key) => {
    const step = !Array.isArray(value) ? key : key === '-' ? value.length : Number(key);
    value = valueAt(value, [step]);
    return step;
  });
}

const MOST_PATHS_SHOWN = 8;

function describe(paths: readonly Path[]): string {
  const shown = paths.slice(0, MOST_PATHS_SHOWN).map(formatPath).join(', ');
  return paths.length > MOST_PATHS_SHOWN ? `${shown} and ${paths.length - MOST_PATHS_SHOWN} more` : shown;
}
