// The benchmark's inputs.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { toYaml } from '#src/documents/print.js';

export const root = join(import.meta.dirname, '..', '..');
export const POLICY = join(root, 'dist', 'bin', 'policy.cjs');
export const CHECKS = join(root, 'bench', 'workload', 'checks.yaml');
export const REGO = join(root, 'bench', 'workload', 'checks.rego');
export const allowedReview = readFileSync(join(root, 'bench', 'workload', 'review-allowed.json'));
export const deniedReview = readFileSync(join(root, 'bench', 'workload', 'review-denied.json'));

const scratch = mkdtempSync(join(tmpdir(), 'tollgate-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

export function scratchFile(name, content = '') {
  const file = join(scratch, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

/** The allowed review, after `change` has had its request. */
export function reviewWith(change) {
  const review = JSON.parse(allowedReview);
  change(review.request);
  return Buffer.from(JSON.stringify(review));
}

export function policyFile(name, specs) {
  const documents = specs.map((spec, n) => ({
    apiVersion: 'tollgate.dev/v1',
    kind: 'Policy',
    metadata: { name: `p${n}` },
    spec,
  }));
  return scratchFile(name, documents.map(toYaml).join('---\n'));
}

/** Small pods, one a file, like the Pod Security Standards' fixtures: each breaks several checks, and no two are alike. */
export function podFolder(count) {
  let file;
  for (let n = 0; n < count; n++) {
    const container = (name, bit) => ({
      image: n & bit ? 'registry.k8s.io/pause' : `registry.example.com/app:1.${n}.0`,
      name,
      ...(n % 7 === 0 && { ports: [{ containerPort: 8080, hostPort: 8080 }] }),
      securityContext: { allowPrivilegeEscalation: n % 5 === 0, capabilities: { drop: n % 3 ? ['ALL'] : ['NET_RAW'] } },
    });
    const spec = {
      containers: [container('main', 1)],
      initContainers: [container('init', 2)],
      securityContext: { runAsNonRoot: n % 4 > 0, seccompProfile: { type: 'RuntimeDefault' } },
    };
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: `pod-${n}` }, spec };
    file = scratchFile(join(`pods-${count}`, String(n % 50), `pod-${n}.yaml`), toYaml(pod));
  }
  return { folder: dirname(dirname(file)), file };
}

/** The names of the checks that a denial lists, whichever engine wrote it. */
export function failedChecks({ allowed, status }) {
  return allowed
    ? []
    : status.message
        .split(/\n|; /)
        .map((line) => line.replace(/.*: /, ''))
        .sort();
}
