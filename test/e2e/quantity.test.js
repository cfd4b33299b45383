// kubectl reads and prints quantities with the API server's own code.
import { execFileSync } from 'node:child_process';
import test from 'ava';
import { canonicalQuantity } from '#src/kubernetes/quantity.js';
import { texts } from './cel/texts.js';
import { programPath } from './support/programs.js';

const numbers = ['1', '8', '+5', '-12', '0.5', '1.234', '010', '1000', '1023', '1024', '123456789012', '0.0000001'];
const suffixes = ['', 'n', 'm', 'k', 'G', 'E', 'Ki', 'Mi', 'Ti', 'Ei', 'e0', 'e2', 'E3', 'e-4'];

test('canonical quantities are those that Kubernetes prints', (t) => {
  const written = [...texts.quantity, ...numbers.flatMap((number) => suffixes.map((suffix) => number + suffix))].filter(
    (text) => canonicalQuantity(text) !== undefined,
  );
  const limits = Object.fromEntries(written.map((text, index) => [`r${index}`, text]));
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'p' },
    spec: { containers: [{ name: 'c', resources: { limits } }] },
  };
  const args = ['set', 'resources', '--local', '--kubeconfig=/dev/null', '-f', '-', '--requests=cpu=1', '-o', 'json'];
  const printed = JSON.parse(execFileSync(programPath('kubectl'), args, { input: JSON.stringify(pod) }));
  t.true(written.length > 200);
  t.deepEqual(
    written.map((text) => [text, canonicalQuantity(text)]),
    written.map((text, index) => [text, printed.spec.containers[0].resources.limits[`r${index}`]]),
  );
});
