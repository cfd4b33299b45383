// What the admission routes count. No label holds a namespace, an object's name or a user.
import { Registry } from 'prom-client';
import type { Decision, Violation } from '../engine/decision.js';
import type { Phase } from '../formats/rules.js';
import { Durations, registerFamily, samplesOf } from './tally.js';

/** `malformed`, `refused` and `error` got no verdict: a 400, a limit or unreadiness, and a fault of ours. */
export type RequestResult = 'allowed' | 'mutated' | 'denied' | 'malformed' | 'refused' | 'error';
type PolicyResult = 'passed' | 'mutated' | 'audited' | 'warned' | 'denied' | 'error';

/** A policy counts once a request, under the gravest of its results. */
const GRAVITY: readonly PolicyResult[] = ['passed', 'mutated', 'audited', 'warned', 'denied', 'error'];
const RESULT_OF_ACTION = { Deny: 'denied', Warn: 'warned', Audit: 'audited' } as const;

class PhaseTally {
  readonly requests: Record<RequestResult, number> = {
    allowed: 0,
    mutated: 0,
    denied: 0,
    malformed: 0,
    refused: 0,
    error: 0,
  };
  readonly durations = new Durations();
  readonly policies = new Map<string, Record<PolicyResult, number>>();

  of(policy: string): Record<PolicyResult, number> {
    let counts = this.policies.get(policy);
    if (!counts) {
      counts = { passed: 0, mutated: 0, audited: 0, warned: 0, denied: 0, error: 0 };
      this.policies.set(policy, counts);
    }
    return counts;
  }
}

export class AdmissionMetrics {
  readonly registry = new Registry();
  readonly #phases = { validate: new PhaseTally(), mutate: new PhaseTally() };

  constructor() {
    const phases = Object.entries(this.#phases);
    registerFamily(
      this.registry,
      { name: 'tollgate_admission_requests_total', help: 'Admission requests, by their result.', type: 'counter' },
      () => phases.flatMap(([phase, { requests }]) => samplesOf(requests, 'result', { phase })),
    );
    const name = 'tollgate_admission_duration_seconds';
    registerFamily(this.registry, { name, help: 'Time from a request to its verdict.', type: 'histogram' }, () =>
      phases.flatMap(([phase, { durations }]) => durations.samples(name, { phase })),
    );
    registerFamily(
      this.registry,
      { name: 'tollgate_policy_results_total', help: 'Requests that a policy matched, by result.', type: 'counter' },
      () =>
        phases.flatMap(([phase, { policies }]) =>
          [...policies].flatMap(([policy, counts]) => samplesOf(counts, 'result', { phase, policy })),
        ),
    );
  }

  failed(phase: Phase, result: RequestResult): void {
    this.#phases[phase].requests[result]++;
  }

  decided(phase: Phase, decision: Decision, seconds: number): void {
    const tally = this.#phases[phase];
    tally.durations.observe(seconds);
    if (decision.allowed && decision.violations.length === 0 && decision.patch.length === 0) {
      tally.requests.allowed++;
      for (const policy of decision.matched) tally.of(policy).passed++;
      return;
    }
    tally.requests[decision.allowed ? (decision.patch.length > 0 ? 'mutated' : 'allowed') : 'denied']++;
    for (const [policy, result] of resultsOf(decision)) tally.of(policy)[result]++;
  }

  /** Drops the series of policies that are gone. */
  keepOnly(policies: ReadonlySet<string>): void {
    for (const tally of Object.values(this.#phases)) {
      for (const policy of tally.policies.keys()) if (!policies.has(policy)) tally.policies.delete(policy);
    }
  }
}

function resultsOf({ matched, changes, violations }: Decision): Map<string, PolicyResult> {
  const results = new Map<string, PolicyResult>(matched.map((policy) => [policy, 'passed']));
  const raise = (policy: string, result: PolicyResult): void => {
    if (GRAVITY.indexOf(result) > GRAVITY.indexOf(results.get(policy) ?? 'passed')) results.set(policy, result);
  };
  for (const { policy } of changes) raise(policy, 'mutated');
  for (const violation of violations) raise(violation.policy, resultOf(violation));
  return results;
}

function resultOf({ cause, action }: Violation): PolicyResult {
  return cause === 'error' || cause === 'conflict' ? 'error' : RESULT_OF_ACTION[action];
}
