// The engine in this process: against the same checks in Rego, and with many policies that do not match.
import { deepStrictEqual, ok } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { loadPolicy } from '@open-policy-agent/opa-wasm';
import { loadEngine } from '#src/index.js';
import { programPath } from '../test/e2e/support/programs.js';
import { microseconds, microsecondsOf } from './support/timing.js';
import {
  CHECKS,
  REGO,
  allowedReview,
  deniedReview,
  failedChecks,
  policyFile,
  scratchFile,
} from './support/workload.js';

async function loadRego() {
  const bundle = scratchFile('bundle.tar.gz');
  execFileSync(programPath('opa'), ['build', '-t', 'wasm', '-e', 'workload/admission', '-o', bundle, REGO]);
  return loadPolicy(execFileSync('tar', ['-xzOf', bundle, '/policy.wasm'], { stdio: ['ignore', 'pipe', 'ignore'] }));
}

const arrayBufferOf = (bytes) => new Uint8Array(bytes).buffer;

async function againstRego() {
  const [engine, rego] = [await loadEngine({ policies: [CHECKS] }), await loadRego()];
  for (const review of [allowedReview, deniedReview]) {
    const [{ result }] = rego.evaluate(arrayBufferOf(review));
    deepStrictEqual(failedChecks((await engine.validate(review)).response), failedChecks(result.response));
  }
  const input = arrayBufferOf(allowedReview);
  const [ours, theirs] = await microsecondsOf([() => engine.validate(allowedReview), () => rego.evaluate(input)]);
  const against = `Rego in opa-wasm: ${microseconds(theirs)}`;
  return { measure: '`engine.validate(bytes)`', ours: microseconds(ours), against, ratio: theirs / ours, atLeast: 5 };
}

/** A policy that the allowed review passes. */
export function imagePolicy(n, match = {}) {
  const validate = `item.image.startsWith('registry.example.com/') && item.name != 'banned-${n}'`;
  return {
    match: { kinds: ['Pod'], ...match },
    rules: [{ name: 'image', forEach: 'containers', validate, message: 'no' }],
  };
}

/** The ways in which policies of a shared cluster are somebody else's. */
const MISSES = [
  (n) => ({ namespaces: [`team-${n}`] }),
  (n) => ({ kinds: [['Deployment', 'CronJob', 'StatefulSet'][n % 3]] }),
  (n) => ({ selector: { matchLabels: { team: `team-${n}` } } }),
  (n) => ({ namespaces: [`team-${n}-*`] }),
];

async function amongMany() {
  const specs = Array.from({ length: 1000 }, (_, n) => imagePolicy(n, n < 10 ? {} : MISSES[n % MISSES.length](n)));
  const many = await loadEngine({ policies: [policyFile('many.yaml', specs)] });
  const few = await loadEngine({ policies: [policyFile('few.yaml', specs.slice(0, 10))] });
  for (const engine of [many, few]) {
    const { allowed, matched } = await engine.decide('validate', allowedReview);
    ok(allowed && matched.length === 10);
  }
  const [ours, alone] = await microsecondsOf([many, few].map((engine) => () => engine.validate(allowedReview)));
  const against = `those 10 alone: ${microseconds(alone)}`;
  return {
    measure: '1,000 policies of which 10 match',
    ours: microseconds(ours),
    against,
    ratio: ours / alone,
    atMost: 1.5,
  };
}

export default async function* measure() {
  yield againstRego();
  yield amongMany();
}
