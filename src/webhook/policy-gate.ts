// Decides by the policies in force, and keeps them up to date.
import type { ClusterClient } from '../cluster/client.js';
import { PolicyObjects } from '../cluster/policy-objects.js';
import type { Decision } from '../engine/decision.js';
import type { Phase } from '../formats/rules.js';
import type { AdmissionMetrics } from './admission-metrics.js';
import type { FactAllowance } from './fact-allowance.js';
import type { Log } from './log.js';
import { checkPolicyWrite, mayWritePolicy } from './policies/check.js';
import { describe } from './policies/objects.js';
import type { PolicyStore, Reload } from './policies/store.js';
import { NotReadyError } from './router.js';
import type { ServerMetrics } from './server-metrics.js';
import type { Tasks } from './tasks.js';

export interface PolicyGateOptions {
  store: PolicyStore;
  /** Where further policies come from. */
  client?: ClusterClient;
  /** Present when the facts come from a cluster. */
  allowance?: FactAllowance;
  log: Log;
  admissionMetrics: AdmissionMetrics;
  metrics: ServerMetrics;
  onReload(): void;
}

const FILE_POLL_MS = 250;
const STATUS_INTERVAL_MS = 30_000;

export class PolicyGate {
  readonly #options: PolicyGateOptions;
  #cluster: PolicyObjects | undefined;

  constructor(options: PolicyGateOptions) {
    this.#options = options;
  }

  /** With no cluster to wait for, the gate is ready when this returns. */
  async start(tasks: Tasks): Promise<void> {
    const { store, client } = this.#options;
    if (!client) {
      await this.#refresh();
      tasks.start('policies', FILE_POLL_MS, () => this.#refresh());
      return;
    }
    let isReported = false;
    const statuses = tasks.start('statuses', STATUS_INTERVAL_MS, () => store.report(cluster));
    const policies = tasks.start('policies', FILE_POLL_MS, async () => {
      const [wasReported, engine] = [isReported, store.engine];
      isReported = true;
      await this.#refresh();
      if (!wasReported || store.engine !== engine) statuses.wake();
      if (cluster.failure) throw cluster.failure;
    });
    const cluster = new PolicyObjects(client, tasks.signal, () => {
      isReported = false;
      policies.wake();
    });
    this.#cluster = cluster;
  }

  whyNotReady(): string | undefined {
    if (this.#options.store.engine) return undefined;
    const cause = this.#cluster?.failure?.message;
    return `the cluster's policies are not loaded yet${cause ? `: ${cause}` : ''}`;
  }

  decide(phase: Phase, body: Buffer, deadline: number): Promise<Decision> {
    const { store, allowance } = this.#options;
    const { engine } = store;
    if (!engine) throw new NotReadyError(this.whyNotReady());
    const decided = allowance
      ? allowance.lend((facts) => engine.decide(phase, body, { deadline, facts }))
      : engine.decide(phase, body, { deadline });
    const cluster = this.#cluster;
    if (!cluster || phase !== 'validate' || !mayWritePolicy(body)) return decided;
    return decided.then((decision) => checkPolicyWrite(body, decision, { store, cluster, deadline }));
  }

  async #refresh(): Promise<void> {
    const objects = this.#cluster ? this.#cluster.all : [];
    const reload = objects && (await this.#options.store.refresh(objects));
    if (reload) this.#announce(reload);
  }

  #announce({ policies, rejected, warnings }: Reload): void {
    const { log, metrics, admissionMetrics } = this.#options;
    metrics.reloads.inc({ result: rejected.size > 0 ? 'failure' : 'success' });
    metrics.policies.set(policies.size);
    metrics.rejected.set(rejected.size);
    admissionMetrics.keepOnly(policies);
    // The line itself is left out: a file among the policies may hold a Secret.
    const lines = (diagnostics: Reload['warnings']): string[] =>
      diagnostics.map(({ position, ...rest }) =>
        describe({ ...rest, position: position && { ...position, sourceLine: undefined } }),
      );
    for (const [source, errors] of rejected) log.error({ source, errors: lines(errors) }, 'policy source rejected');
    for (const warning of lines(warnings)) log.warn({ warning }, 'policy warning');
    log.info({ policies: policies.size, rejected: rejected.size }, 'policies loaded');
    this.#options.onReload();
  }
}
