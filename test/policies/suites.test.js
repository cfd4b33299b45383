import test from 'ava';
import { builtinNames } from '#src/formats/tollgate/builtins.js';
import { policy } from '../support/cli.js';
import { judgeOf, pod, podSpec, policyOf } from '../support/language.js';

for (const name of builtinNames()) {
  test(`${name} passes its suite, in which every rule both passes and fails`, async (t) => {
    const { code, stdout, stderr } = await policy(['test', `policies/${name}`, '--min-coverage', '100']);
    t.is(code, 0, stdout + stderr);
  });
}

test('the examples pass their suites', async (t) => {
  const { code, stdout, stderr } = await policy(['test', 'examples']);
  t.is(code, 0, stdout + stderr);
});

test('an audit skips only the pods that need a grant', async (t) => {
  const node = '{apiVersion: v1, kind: Node, metadata: {name: open}}';
  const judge = await judgeOf(policyOf({ use: 'toleration-rbac' }), node);
  const skipped = async (spec) => (await judge.validate(pod(podSpec(spec)), { authorless: true })).skipped;
  const free = { key: 'node.kubernetes.io/not-ready', operator: 'Exists', effect: 'NoExecute' };
  t.deepEqual(await skipped({ nodeName: 'open', tolerations: [free] }), []);
  t.deepEqual(await skipped({ tolerations: [{ key: 'builds' }] }), [{ policy: 'p', rule: 'tolerations' }]);
});

test('an audit reports a build that is not placed', async (t) => {
  const pools = [{ name: 'a', taint: { key: 'k' }, nodeSelector: { pool: 'a' } }];
  const judge = await judgeOf(policyOf({ use: 'build-isolation', params: { buildNamespaces: ['web'], pools } }));
  const { violations, skipped } = await judge.validate(pod(), { authorless: true });
  t.deepEqual(
    violations.map(({ rule }) => rule),
    ['toleration', 'node-selector'],
  );
  t.deepEqual(skipped, []);
});

test('an ordinary pod costs toleration-rbac and build-isolation no fact', async (t) => {
  const pools = [{ name: 'a', taint: { key: 'k' }, nodeSelector: { pool: 'a' } }];
  const judge = await judgeOf(
    policyOf({ use: 'toleration-rbac' }) + policyOf({ use: 'build-isolation', params: { pools } }, 'q'),
  );
  const facts = { answer: (question) => t.fail(JSON.stringify(question)) };
  t.true((await judge.validate(pod(), { facts })).allowed);
  t.true((await judge.mutate(pod(), { facts })).allowed);
});

test('a fact that cannot be had denies', async (t) => {
  const judge = await judgeOf(policyOf({ use: 'toleration-rbac' }));
  const facts = { answer: () => Promise.reject(new Error('the API server is gone')) };
  for (const spec of [{ tolerations: [{ key: 'k' }] }, { nodeName: 'n' }, { runtimeClassName: 'r' }]) {
    const { allowed, violations } = await judge.validate(pod(podSpec(spec)), { facts });
    t.false(allowed);
    t.regex(violations[0].message, /the API server is gone/);
  }
});
