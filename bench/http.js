// `policy serve` against `opa run --server`: one core each, keep-alive and 16 connections.
import { deepStrictEqual } from 'node:assert';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from './support/load.js';
import { startOpa, startTollgate } from './support/servers.js';
import { inTurns, median } from './support/timing.js';
import * as workload from './support/workload.js';

const { CHECKS, allowedReview, root, scratchFile } = workload;
const ROUNDS = 5;

function certificate() {
  const [cert, key] = [scratchFile('tls.crt'), scratchFile('tls.key')];
  const subject = ['-subj', '/CN=bench', '-addext', 'subjectAltName=IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', ...subject, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  return { flags: ['--tls-cert', cert, '--tls-key', key], ca: readFileSync(cert) };
}

/** The allowed review comes from a controller, which two of the built-ins pass over. This one gives them their work. */
function buildReview({ placed }) {
  return workload.reviewWith((request) => {
    request.userInfo = { username: 'dana', groups: ['system:authenticated'] };
    request.namespace = request.object.metadata.namespace = 'ci';
    if (!placed) return;
    request.object.spec.nodeSelector = { 'example.com/pool': 'builds' };
    request.object.spec.tolerations.push({
      key: 'example.com/dedicated',
      operator: 'Equal',
      value: 'builds',
      effect: 'NoSchedule',
    });
  });
}

async function assertAgreement(...targets) {
  for (const body of [allowedReview, workload.deniedReview]) {
    const replies = await Promise.all(
      targets.map(({ port, path }) => fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body })),
    );
    const [ours, theirs] = await Promise.all(
      replies.map(async (reply) => workload.failedChecks((await reply.json()).response)),
    );
    deepStrictEqual(ours, theirs);
  }
}

export default async function* measure() {
  const { flags, ca } = certificate();
  const example = join(root, 'examples', 'builds');
  const builtIns = ['builds', 'tolerations'].map((name) => join(example, 'policies', `${name}.yaml`));
  const podSecurity = workload.policyFile('pod-security.yaml', [
    { use: 'pod-security', params: { level: 'baseline' } },
  ]);
  const servers = [
    await startOpa(),
    await startTollgate({ policies: [CHECKS] }),
    await startTollgate({ policies: [CHECKS], tls: flags }),
    await startTollgate({ policies: [...builtIns, podSecurity], context: join(example, 'context') }),
  ];
  const [opa, checks, secured, isolating] = servers;
  const at = ({ port }, path) => ({ port, path });
  await assertAgreement(at(checks, '/validate'), at(opa, '/'));

  const runs = [
    [at(opa, '/'), allowedReview],
    [at(checks, '/validate'), allowedReview],
    [at(isolating, '/mutate'), allowedReview],
    [at(isolating, '/validate'), allowedReview],
    [at(isolating, '/mutate'), buildReview({ placed: false }), { expected: '"patchType":"JSONPatch"' }],
    [at(isolating, '/validate'), buildReview({ placed: true })],
    [{ ...at(secured, '/validate'), ca }, allowedReview],
  ];
  const results = await inTurns(
    ROUNDS + 1,
    runs.map((run) => () => load(...run)),
  );
  for (const server of servers) await server.stop();

  const [peer, plain, ...others] = results.map(([, ...warm]) => ({
    rate: median(warm.map(({ rate }) => rate)),
    p99: median(warm.map(({ p99 }) => p99)),
  }));
  const perSecond = ({ rate }) => `${Math.round(rate).toLocaleString('en')}/s`;
  const row = (name, ours, atLeast) => ({
    measure: name,
    ours: perSecond(ours),
    against: `OPA's server: ${perSecond(peer)}`,
    ratio: ours.rate / peer.rate,
    atLeast,
  });
  yield row('/validate, metrics on', plain, 10);
  yield {
    measure: 'Its p99',
    ours: `${plain.p99.toFixed(2)} ms`,
    against: `OPA's server: ${peer.p99.toFixed(2)} ms`,
    ratio: plain.p99 / peer.p99,
    atMost: 0.25,
  };
  yield row('/mutate with `build-isolation`', others[0], 3);
  yield row('/validate with three built-ins', others[1], 3);
  yield row("/mutate, placing a user's build", others[2], 3);
  yield row("/validate, checking that build's grant", others[3], 3);
  yield row('/validate over TLS (OPA without)', others[4]);
}
