// What `policy serve` reports of itself, beside the admission routes' metrics.
import { collectDefaultMetrics, Counter, Gauge, type Registry } from 'prom-client';
import type { FactObserver } from '../cluster/facts.js';
import { Durations, registerFamily, samplesOf } from './tally.js';

export class ServerMetrics {
  readonly reloads: Counter<'result'>;
  readonly policies: Gauge;
  readonly rejected: Gauge;
  readonly certificateExpiry: Gauge<'source'>;
  readonly inSync: Gauge<'task'>;
  readonly #facts = { access: factTally(), object: factTally(), list: factTally() };

  constructor(registry: Registry) {
    const registers = [registry];
    // Sampling the event loop every 10 ms, the default, is itself a load.
    collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
    this.reloads = new Counter({
      name: 'tollgate_policy_reloads_total',
      help: 'Loads of the policies. In a failure something was rejected.',
      labelNames: ['result'],
      registers,
    });
    for (const result of ['success', 'failure']) this.reloads.inc({ result }, 0);
    this.policies = new Gauge({ name: 'tollgate_policies', help: 'Policies in force.', registers });
    this.rejected = new Gauge({
      name: 'tollgate_policy_sources_rejected',
      help: 'Files and objects whose newest version is not in force.',
      registers,
    });
    this.certificateExpiry = new Gauge({
      name: 'tollgate_certificate_expiry_timestamp_seconds',
      help: 'When the certificate that is being served expires.',
      labelNames: ['source'],
      registers,
    });
    this.inSync = new Gauge({
      name: 'tollgate_in_sync',
      help: 'Whether the last attempt at a background task succeeded.',
      labelNames: ['task'],
      registers,
    });

    const facts = Object.entries(this.#facts);
    registerFamily(
      registry,
      { name: 'tollgate_fact_calls_total', help: 'Questions that policies put to the cluster.', type: 'counter' },
      () => facts.flatMap(([type, { outcomes }]) => samplesOf(outcomes, 'result', { type })),
    );
    const name = 'tollgate_fact_duration_seconds';
    registerFamily(registry, { name, help: 'Time that the API server took to answer one.', type: 'histogram' }, () =>
      facts.flatMap(([type, { durations }]) => durations.samples(name, { type })),
    );
  }

  readonly observeFact: FactObserver = (type, outcome, seconds) => {
    const tally = this.#facts[type];
    tally.outcomes[outcome]++;
    if (seconds !== undefined) tally.durations.observe(seconds);
  };
}

function factTally() {
  return { outcomes: { cached: 0, shared: 0, fetched: 0, error: 0 }, durations: new Durations() };
}
