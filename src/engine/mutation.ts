// The mutating phase. Each rule sees the result of the last, and passes repeat until one changes nothing.
import { Event, Fault } from '../compiler/layout.js';
import { formatPath, valueAt, type Json, type JsonObject, type Path } from '../documents/json.js';
import type { Change } from '../formats/rules.js';
import type { PatchOperation } from '../kubernetes/admission.js';
import { diff, parsePointer } from '../kubernetes/patch.js';
import { applyMutations } from './apply.js';
import type { Decision } from './decision.js';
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
  /** The draft's version when each group that matched last finished. */
  private readonly finishedAt = new Map<Group, number>();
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
      for (const module of modules) await this.runModule(module);
      if (this.edits.length === before) break;
      if (this.pass === MOST_MUTATION_PASSES) {
        this.reportConflict(this.edits.slice(before));
        break;
      }
    }
    return this.decide();
  }

  private async runModule(module: PolicyModule): Promise<void> {
    let reports = await this.draft.reportsOf(module);
    for (let next = 0, position = 0; position < reports.length; position++) {
      const { group } = reports[position] as Report;
      if (group.firstRule < next) continue;
      next = endOf(group);
      if (!this.isDue(group)) continue;
      const { version } = this.draft;
      await this.runGroup(
        module,
        group,
        reports.filter((report) => report.group === group),
      );
      if (this.draft.version !== version) [reports, position] = [await this.draft.reportsOf(module), -1];
    }
  }

  /** Kubernetes' own policies run once, or with IfNeeded once more if the object changed after them. */
  private isDue(group: Group): boolean {
    if (this.pass === 1 || settles(group)) return true;
    const finishedAt = this.finishedAt.get(group) ?? Infinity;
    return this.pass === 2 && group.reinvocation === 'IfNeeded' && finishedAt < this.draft.version;
  }

  private async runGroup(module: PolicyModule, group: Group, reports: Report[]): Promise<void> {
    const matched = reports.some(({ event }) => event === Event.Matched);
    for (const report of reports) if (!report.rule) this.record(report);
    for (let number = group.firstRule; number < endOf(group); number++) {
      const own = reports.filter(({ rule, ruleNumber }) => rule && ruleNumber === number);
      if (!this.runRule(own) || number + 1 === endOf(group)) continue;
      reports = settles(group)
        ? await this.draft.reportsOf(module)
        : await this.hearing.evaluate(module, this.draft.input, {
            fromRule: number + 1,
            toRule: endOf(group),
            resumed: true,
          });
    }
    if (matched) this.finishedAt.set(group, this.draft.version);
  }

  /** Later passes add no second account of what was passed over. */
  private record(report: Report): void {
    const onlyTraced = report.event === Event.NotMatched || report.event === Event.Skipped;
    const repeated = report.event === Event.Matched && this.finishedAt.has(report.group);
    if (!repeated && (this.pass === 1 || !onlyTraced)) this.hearing.findings.record(report);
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
    this.draft.change(after);
    return true;
  }

  private apply(
    report: Report,
    before: JsonObject,
    strategies: Change['strategy'][],
    mutations: Report[],
  ): JsonObject | undefined {
    try {
      return applyMutations(
        before,
        strategies,
        mutations.map(({ details }) => details),
      );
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
    const { original = {}, object = {} } = this.draft;
    decision.patch = diff(original, object);
    if (decision.patch.length > 0) decision.object = object;
    return decision;
  }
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
