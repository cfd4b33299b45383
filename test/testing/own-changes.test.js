import test from 'ava';
import { withServerDefaults } from '#src/kubernetes/defaults.js';
import { pathBefore, withOwnChanges } from '#src/testing/own-changes.js';
import { pod, podSpec } from '../support/manifests.js';

function carried(written, mutate) {
  const defaulted = withServerDefaults(written);
  const mutated = structuredClone(defaulted);
  mutate(mutated.spec);
  return withOwnChanges(written, defaulted, mutated).spec;
}

const builds = { key: 'builds', operator: 'Exists' };

test('no change gives the object as it was written', (t) => {
  t.deepEqual(
    carried(pod(), () => {}),
    podSpec(),
  );
});

test("an item appended after the server's own comes alone", (t) => {
  const spec = carried(pod(), ({ tolerations, volumes, containers }) => {
    tolerations.push(builds);
    volumes.push({ name: 'cache', emptyDir: {} });
    containers[0].volumeMounts.push({ name: 'cache', mountPath: '/cache' });
  });
  t.deepEqual(spec, {
    containers: [{ ...podSpec().containers[0], volumeMounts: [{ name: 'cache', mountPath: '/cache' }] }],
    tolerations: [builds],
    volumes: [{ name: 'cache', emptyDir: {} }],
  });
});

test('a map that the defaults made holds only what the policy put there', (t) => {
  const written = pod({ containers: [{ name: 'web', image: 'web:1', resources: { limits: { cpu: 0.5 } } }] });
  const spec = carried(written, ({ securityContext, containers }) => {
    securityContext.runAsNonRoot = true;
    containers[0].resources.requests.memory = '1Gi';
  });
  t.deepEqual(spec.securityContext, { runAsNonRoot: true });
  t.deepEqual(spec.containers[0].resources, { limits: { cpu: 0.5 }, requests: { memory: '1Gi' } });
});

test('items that move and change keep their own form', (t) => {
  const spec = carried(pod(), ({ containers }) => {
    containers[0].image = 'mirror/web:1';
    containers.unshift({ name: 'proxy', image: 'proxy:1' });
  });
  t.deepEqual(spec.containers, [
    { name: 'proxy', image: 'proxy:1' },
    { name: 'web', image: 'mirror/web:1' },
  ]);
});

test('a removal takes out what was written, and leaves no trace where nothing was', (t) => {
  const spec = carried(pod(podSpec('web:1', { hostNetwork: true, tolerations: [builds] })), (mutated) => {
    delete mutated.hostNetwork;
    delete mutated.dnsPolicy;
    mutated.tolerations.shift();
    mutated.volumes.pop();
  });
  t.deepEqual(spec, podSpec('web:1', { tolerations: [] }));
});

test('a changed default toleration is written out whole, and a change to the token mount is not', (t) => {
  const spec = carried(pod(), ({ tolerations, containers }) => {
    tolerations[0].tolerationSeconds = 30;
    containers[0].volumeMounts[0].mountPropagation = 'None';
  });
  const toleration = { key: 'node.kubernetes.io/not-ready', operator: 'Exists', effect: 'NoExecute' };
  t.deepEqual(spec, { ...podSpec(), tolerations: [{ ...toleration, tolerationSeconds: 30 }] });
});

test('an item that the server drops is kept', (t) => {
  const written = { tolerations: [{ key: 'covered' }, { operator: 'Exists' }] };
  const defaulted = { tolerations: [{ operator: 'Exists' }] };
  const { tolerations } = withOwnChanges(written, defaulted, { tolerations: [...defaulted.tolerations, builds] });
  t.deepEqual(tolerations, [{ operator: 'Exists' }, builds, { key: 'covered' }]);
});

test('a key called __proto__ is carried like any other', (t) => {
  const before = JSON.parse('{"data": {"__proto__": "a"}}');
  const after = JSON.parse('{"data": {"__proto__": "b", "constructor": "c"}}');
  t.is(JSON.stringify(withOwnChanges(before, before, after)), JSON.stringify(after));
});

test('a path follows its item back past one that a policy put in front', (t) => {
  const before = { containers: [{ name: 'web' }] };
  const after = { containers: [{ name: 'proxy' }, { name: 'web', tty: true }] };
  t.deepEqual(pathBefore(['containers', 1, 'image'], before, after), ['containers', 0, 'image']);
  t.deepEqual(pathBefore(['containers', 0, 'image'], before, after), ['containers']);
});
