// Makes the changes of one rule at a time, all of them or none, and remembers who made which.
import { Fault } from '../../compiler/layout.js';
import { messageOf } from '../../documents/diagnostic.js';
import { formatPath, valueAt, type Json, type JsonObject, type Path } from '../../documents/json.js';
import type { PatchOperation } from '../../kubernetes/admission.js';
import { applyChange } from '../../kubernetes/changes.js';
import { diff, parsePointer } from '../../kubernetes/patch.js';
import type { Decision } from '../decision.js';
import { NOT_SHOWN } from '../faults.js';
import type { Hearing } from '../hearing.js';
import { OUT_OF_TIME } from '../inquiry.js';
import { MOST_MUTATION_PASSES } from '../limits.js';
import { settles, type Report } from '../reports.js';
import { applyMutations, type Step } from './apply.js';
import { InterimDefaults, refuseNewFieldProblems } from './decoding.js';
import type { Draft } from './draft.js';

interface Edit {
  report: Report;
  patch: PatchOperation[];
  paths: Path[];
}

export class Editor {
  private readonly edits: Edit[] = [];
  private readonly defaults = new InterimDefaults();

  constructor(
    private readonly draft: Draft,
    private readonly hearing: Hearing,
  ) {}

  /** `mutations` are the events of one rule. Only the first pass traces a rule that changes nothing. */
  edit(mutations: readonly Report[], firstPass: boolean): void {
    const { findings, trace } = this.hearing;
    const [report] = mutations;
    const before = report && this.draft.object;
    const after = before && this.apply(report, before, mutations);
    if (!after) return;
    if (after !== before || firstPass) trace?.rule(report, after === before ? 'passed' : 'failed');
    if (after === before) return;

    const patch = diff(before, after);
    const paths = patch.map(({ path }) => pathOfPointer(before, path));
    if (report.rule?.actions.includes('Deny')) {
      this.edits.push({ report, patch, paths });
      this.draft.change(settles(report.group) ? after : this.defaults.add(before, after));
    } else findings.add(report, { cause: 'change', message: `would change ${describe(paths)}`, path: paths[0] ?? [] });
  }

  /** Blames the edits that came after this version of the draft. */
  reportConflict(version: number): void {
    const edits = this.edits.slice(version);
    const policies = [...new Set(edits.map(({ report }) => report.group.policy))].join(' and ');
    for (const { report, paths } of edits) {
      const message = `conflict: after ${MOST_MUTATION_PASSES} passes of ${policies}, ${describe(paths)} still changes`;
      this.hearing.findings.add(report, { cause: 'conflict', message, path: paths[0] ?? [] });
    }
  }

  finish(): Decision {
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

  /** Undefined when the rule has failed. */
  private apply(report: Report, before: JsonObject, mutations: readonly Report[]): JsonObject | undefined {
    try {
      const strategies = report.rule?.type === 'mutate' ? report.rule.strategies : [];
      const details = mutations.map((mutation) => mutation.details);
      this.checkTime();
      const after = applyMutations(before, strategies, details, (object, step) => this.take(report, object, step));
      if (!settles(report.group) && after !== before) refuseNewFieldProblems(before, after);
      return after;
    } catch (error) {
      this.fail(report, error);
      return undefined;
    }
  }

  private take(report: Report, object: JsonObject, step: Step): JsonObject {
    this.checkTime();
    try {
      return applyChange(object, step.strategy, step.value, step.target);
    } catch (error) {
      // A JSON Patch that has removed a field finds it gone in the next pass. That is the job done.
      const repeated = settles(report.group) && this.edits.some((edit) => edit.report.rule === report.rule);
      if (repeated && step.strategy === 'jsonPatch') return object;
      if (!step.idle || failureOn(this.draft.old, step) !== messageOf(error)) throw error;
      this.fail(report, error, true);
      return object;
    }
  }

  private checkTime(): void {
    if (this.hearing.inquiry.mustStop()) throw new Error(OUT_OF_TIME);
  }

  private fail(report: Report, error: unknown, old = false): void {
    const { findings, inquiry } = this.hearing;
    const discreet = findings.seesSecret && !inquiry.timedOut;
    const message = discreet ? `the change does not apply to the object ${NOT_SHOWN}` : messageOf(error);
    findings.fail(report, { fault: Fault.Message, message }, [], old);
  }
}

function failureOn(object: JsonObject | undefined, { strategy, value, target }: Step): string | undefined {
  try {
    if (object) applyChange(object, strategy, value, target);
    return undefined;
  } catch (error) {
    return messageOf(error);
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
