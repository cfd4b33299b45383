// One request on its way through the engine.
import type { Phase } from '../formats/rules.js';
import type { DecideOptions } from './decision.js';
import { Findings } from './findings.js';
import type { Inquiry } from './inquiry.js';
import type { RunOptions } from './instance.js';
import { MOST_FACT_ROUNDS } from './limits.js';
import type { PolicyModule } from './policy-module.js';
import type { Report } from './reports.js';
import { Trace } from './trace.js';

export class Hearing {
  readonly findings: Findings;
  readonly trace: Trace | undefined;
  readonly authorless: boolean;
  private readonly standing: RunOptions | undefined;

  constructor(
    private readonly phase: Phase,
    readonly inquiry: Inquiry,
    { trace = false, authorless = false }: DecideOptions,
  ) {
    this.trace = trace ? new Trace() : undefined;
    this.findings = new Findings(inquiry, this.trace);
    this.authorless = authorless;
    this.standing = trace || authorless ? { trace, authorless } : undefined;
  }

  /** Evaluates again after each round of facts, until no rule has gone without one. */
  async evaluate(module: PolicyModule, input: ArrayBuffer, extra?: RunOptions): Promise<Report[]> {
    const { inquiry } = this;
    const options = extra ? { ...this.standing, ...extra } : this.standing;
    for (let round = 0; ; round++) {
      const outcome = module.evaluate(this.phase, input, inquiry, options);
      // Past the last round, what is still unanswered stays an error of the rule that asked.
      if (!inquiry.waiting || round > MOST_FACT_ROUNDS) {
        this.findings.identify(outcome);
        return outcome.reports;
      }
      if (round < MOST_FACT_ROUNDS) await inquiry.settle();
      else inquiry.abandon(inquiry.questions, `depends on more than ${MOST_FACT_ROUNDS} facts in a row`);
    }
  }
}
