// A loaded module: what it holds, and its evaluation with traps contained.
import { Event, Fault, Wire } from '../compiler/layout.js';
import { readManifest, type Manifest, type RuleInfo } from '../compiler/manifest.js';
import { InputError, messageOf } from '../documents/diagnostic.js';
import type { Phase } from '../formats/rules.js';
import { MalformedReviewError } from './decision.js';
import { loadDelegate, type Delegate } from './delegate.js';
import { failureOf } from './faults.js';
import type { Inquiry } from './inquiry.js';
import { Instance, Trap, type RunOptions } from './instance.js';
import type { Group, Outcome, Report } from './reports.js';
import type { Encoded } from './wire.js';

export class PolicyModule {
  readonly manifest: Manifest;
  readonly groups: Group[] = [];
  readonly instance: Instance;
  private readonly rules: { group: Group; rule: RuleInfo }[] = [];
  private readonly embedded: Map<string, Uint8Array>;
  private readonly inert = new Set<Group>();
  private readonly delegates = new Map<string, Promise<Delegate>>();

  /** `verify` sees bytes of a known format before any of them run. */
  constructor(bytes: Uint8Array, verify?: (bytes: Uint8Array) => void) {
    const compiled = compileWasm(bytes);
    ({ manifest: this.manifest, modules: this.embedded } = readManifest(bytes));
    verify?.(bytes);
    for (const info of this.manifest.groups) {
      const group = { ...info, firstRule: this.rules.length };
      this.groups.push(group);
      for (const rule of info.rules) this.rules.push({ group, rule });
    }
    this.instance = new Instance(compiled, this.manifest);
  }

  /** From now on nothing is reported of the groups that have no binding. */
  passOverUnbound(): void {
    for (const group of this.groups) if (group.unbound) this.inert.add(group);
  }

  /** What a delegate cannot run is refused now, not at the first request. */
  async loadDelegates(): Promise<void> {
    for (const { rule } of this.rules) if (rule.type === 'delegate') await this.delegate(rule.module);
  }

  delegate(key: string): Promise<Delegate> {
    let delegate = this.delegates.get(key);
    if (!delegate) this.delegates.set(key, (delegate = loadDelegate(this.embedded.get(key) ?? new Uint8Array())));
    return delegate;
  }

  /** One evaluation, with the facts that are at hand. */
  evaluate(phase: Phase, input: ArrayBuffer, inquiry: Inquiry, options?: RunOptions): Outcome {
    if (options?.trace) inquiry.asker = () => this.rules[this.instance.currentRule]?.group.policy;
    let outcome: Outcome;
    try {
      outcome = this.evaluateUnguarded(phase, input, inquiry, options);
    } catch (error) {
      if (!(error instanceof Trap)) throw error;
      outcome = this.evaluateAround(error, phase, input, inquiry, options);
    }
    if (this.inert.size > 0) outcome.reports = outcome.reports.filter(({ group }) => !this.inert.has(group));
    return outcome;
  }

  private evaluateUnguarded(phase: Phase, input: ArrayBuffer, inquiry: Inquiry, options?: RunOptions): Outcome {
    const [uid, ...events] = this.instance.run(phase, input, inquiry, options);
    const outcome: Outcome = { uid: uid ?? '', reports: [] };
    let frozen: Encoded = null;
    for (const [event, id, ...details] of events) {
      if (event === Event.Mutation) frozen = details[1] = details[1] === true ? frozen : (details[1] ?? null);
      if (event === Event.Malformed) {
        throw new MalformedReviewError(this.manifest.malformed[details[0] as number] ?? failureOf(details[1]).message);
      }
      if (event === Event.Summary) outcome.summary = details as string[];
      else if (event > Event.GroupError) outcome.reports.push(this.ruleReport(event, id, details));
      else {
        const group = this.groups[id] as Group;
        outcome.reports.push({ event, group, ruleNumber: group.firstRule, details });
      }
    }
    return outcome;
  }

  private ruleReport(event: Event, ruleNumber: number, details: Encoded[]): Report {
    const { group, rule } = this.rules[ruleNumber] as { group: Group; rule: RuleInfo };
    return { event, group, ruleNumber, rule, details };
  }

  /**
   * A trap loses the whole evaluation, and the rule that was running may only have found the memory full. So the rules
   * before it, that rule and the rules after it each run again by themselves.
   */
  private evaluateAround(
    trap: Trap,
    phase: Phase,
    input: ArrayBuffer,
    inquiry: Inquiry,
    options?: RunOptions,
  ): Outcome {
    if (trap.rule < 0) throw new MalformedReviewError(`the body cannot be read: ${trap.message}`);
    const { fromRule = 0, toRule = this.rules.length } = options ?? {};
    const evaluateRange = (from: number, to: number): Outcome =>
      this.evaluate(phase, input, inquiry, { ...options, fromRule: from, toRule: to });

    const late = performance.now() > inquiry.deadline;
    if (toRule - fromRule > 1 && !late) {
      const [before, alone, after] = [
        evaluateRange(fromRule, trap.rule),
        evaluateRange(trap.rule, trap.rule + 1),
        evaluateRange(trap.rule + 1, toRule),
      ];
      const summary = before.summary ?? alone.summary ?? after.summary;
      return { uid: before.uid, summary, reports: [...before.reports, ...alone.reports, ...after.reports] };
    }
    // With no time to tell them apart, every rule in the range fails.
    const error = [Wire.Error, Fault.Message, trap.message];
    const reports = this.rules
      .slice(fromRule, toRule)
      .flatMap(({ group }, offset) =>
        group.phase === phase ? this.ruleReport(Event.RuleError, fromRule + offset, [error]) : [],
      );
    return { uid: evaluateRange(0, 0).uid, reports };
  }
}

function compileWasm(bytes: Uint8Array): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes as BufferSource);
  } catch (error) {
    throw new InputError(`this is not a valid WebAssembly module: ${messageOf(error)}`);
  }
}
