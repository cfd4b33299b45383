const DEFAULT_MS = 10_000;
/** Kubernetes allows no webhook longer. */
const LONGEST_MS = 30_000;
const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

let latest = { url: '', limit: 0 };

/**
 * The milliseconds that a decision may take. The API server says in `?timeout=` how long it will wait, rounded up to a
 * second, and our denial has to reach it before then.
 */
export function timeLimitOf(url: string): number {
  if (url !== latest.url) {
    const timeout = Math.min(timeoutIn(url) || DEFAULT_MS, LONGEST_MS);
    latest = { url, limit: timeout - Math.min(1000, timeout / 4) };
  }
  return latest.limit;
}

function timeoutIn(url: string): number {
  const duration = /[?&]timeout=([\d.a-z]{1,32})(&|$)/.exec(url)?.[1] ?? '';
  let total = 0;
  for (const [, amount, unit = ''] of duration.matchAll(/([\d.]+)(ms|s|m|h)/g)) {
    total += Number(amount) * (UNIT_MS[unit] ?? 0);
  }
  return total;
}
