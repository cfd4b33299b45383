// Metrics for the fast path. Counting is an addition to a plain number; prom-client reads them only when scraped.
import type { Metric, Registry } from 'prom-client';

export interface Sample {
  labels: Record<string, string | number>;
  value: number;
  /** Where it is not the family's own name, as for a histogram's `_bucket`. */
  metricName?: string;
}

/** prom-client's own types hash their labels on every observation, and its histogram cannot be filled afterwards. */
export function registerFamily(
  registry: Registry,
  family: { name: string; help: string; type: 'counter' | 'gauge' | 'histogram' },
  samples: () => Sample[],
): void {
  const metric = { ...family, aggregator: 'sum', get: () => ({ ...family, aggregator: 'sum', values: samples() }) };
  registry.registerMetric(metric as unknown as Metric);
}

const BOUNDS = [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

/** A histogram of seconds. */
export class Durations {
  readonly #counts = new Float64Array(BOUNDS.length + 1);
  #sum = 0;

  observe(seconds: number): void {
    let bucket = 0;
    while (seconds > (BOUNDS[bucket] ?? Infinity)) bucket++;
    this.#counts[bucket] = (this.#counts[bucket] ?? 0) + 1;
    this.#sum += seconds;
  }

  samples(name: string, labels: Sample['labels']): Sample[] {
    let total = 0;
    const buckets = [...this.#counts].map((count, bucket) => ({
      metricName: `${name}_bucket`,
      labels: { ...labels, le: BOUNDS[bucket] ?? '+Inf' },
      value: (total += count),
    }));
    return [
      ...buckets,
      { metricName: `${name}_sum`, labels, value: this.#sum },
      { metricName: `${name}_count`, labels, value: total },
    ];
  }
}

/** One sample for each count, which `label` tells apart. */
export function samplesOf(counts: Record<string, number>, label: string, labels: Sample['labels'] = {}): Sample[] {
  return Object.entries(counts).map(([key, value]) => ({ labels: { ...labels, [label]: key }, value }));
}
