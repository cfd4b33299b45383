import test from 'ava';
import { folderWith, policy } from '../support/cli.js';
import { configMap, deployment, lastLine, pod, podsOnly, podSpec } from '../support/manifests.js';
import { policyOn, runSuite, stream, tollgate, trustedImages } from '../support/manifests.js';

const redis = pod(podSpec('redis:7'));
const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' }, spec: {} };
const policies = [
  trustedImages(),
  policyOn('Pod', 'named', { validate: 'object.metadata.name != "tmp"', message: 'a poor name' }, { action: 'Warn' }),
  policyOn('ConfigMap', 'owner', { mutate: { default: { data: { owner: 'shop' } } } }),
  policyOn('Service', 'broken', { validate: 'object.spec.clusterIP != ""' }),
];
const unmatched = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } };
const tmp = pod(podSpec(), { name: 'tmp' });

async function resultsOf(t, spec) {
  const { stdout, stderr } = await runSuite(t, spec, ['-o', 'json']);
  t.is(stderr, '');
  return JSON.parse(stdout).results;
}

test('expectations that hold pass', async (t) => {
  const cases = [
    [pod(), { allowed: true, matched: true, patched: false, warnings: [] }],
    [redis, { allowed: false, policy: 'trusted-images', rule: 'registry', message: 'redis:7' }],
    [unmatched, { allowed: true }],
    [unmatched, { matched: false }],
    [pod(), { policy: 'owner', matched: false }],
    [tmp, { allowed: true, warnings: ['poor name'], policy: 'named' }],
    [configMap(), { policy: 'owner', patched: true, values: { '$.data.owner': ['shop'], '$.data.absent': [] } }],
    [
      pod(),
      { values: { '$.spec.containers[*].imagePullPolicy': ['IfNotPresent'], '$.spec.containers[?(@.a.b)]': [] } },
    ],
    [service, { allowed: false, policy: 'broken', error: 'clusterIP' }],
  ].map(([object, expect]) => ({ object, expect }));
  const { code, stdout } = await runSuite(t, { policies, cases });
  t.is(lastLine(stdout), `${cases.length} passed, 0 failed`, stdout);
  t.is(code, 0);
});

test('expectations that do not hold fail, each for its own reason (kyverno/kyverno#11519)', async (t) => {
  const table = [
    [unmatched, { allowed: false }, 'allowed', /not matched/],
    [service, { allowed: false }, 'outcome', /error broken\/rule/],
    [service, { message: 'clusterIP' }, 'outcome', /error broken\/rule/],
    [redis, { error: 'redis' }, 'error', /denied/],
    [redis, { allowed: true }, 'allowed', /deny trusted-images\/registry: redis:7/],
    [redis, { allowed: false, policy: 'trusted-image' }, 'policy', /did you mean `trusted-images`/],
    [redis, { allowed: false, policy: 'named', rule: 'registry' }, 'rule', /no such rule/],
    [pod(), { policy: 'onwer', matched: false }, 'policy', /no such policy/],
    [redis, { allowed: false, policy: 'named' }, 'policy', /deny trusted-images/],
    [redis, { allowed: false, message: 'nginx' }, 'message', /redis:7/],
    [{ ...redis, metadata: tmp.metadata }, { allowed: false, message: 'poor name' }, 'message', /warn named/],
    [unmatched, { allowed: true, matched: true }, 'matched', /not matched/],
    [pod(), { matched: false }, 'matched', /matched by named, trusted-images/],
    [pod(), { allowed: true, rule: 'registry' }, 'rule', /allowed/],
    [tmp, { warnings: [] }, 'warnings', /poor name/],
    [pod(), { warnings: ['poor name'] }, 'warnings', /none/],
    [pod(), { patched: true }, 'patched', /no change/],
    [configMap(), { patched: false }, 'patched', /owner\/rule: add \/data/],
    [configMap(), { values: { '$.data.owner': ['ci'] } }, '$.data.owner', /\["shop"\]/],
    [pod(), { values: { 'spec.x': [] } }, 'spec.x', /does not start/],
    [pod(), { values: { '$.spec[': [] } }, '$.spec[', /not closed/],
    [
      pod(),
      { values: { '$.spec.containers[?(process.exit(0))]': [] } },
      '$.spec.containers[?(process.exit(0))]',
      /process/,
    ],
  ];
  const results = await resultsOf(t, { policies, cases: table.map(([object, expect]) => ({ object, expect })) });
  table.forEach(([, expect, about, actual], index) => {
    t.like(results[index], { status: 'failed', mismatches: [{ about }] }, JSON.stringify(expect));
    t.regex(results[index].mismatches[0].actual.join('\n'), actual);
  });
});

test('a failure shows expected against actual, at the line of the expectation', async (t) => {
  const at = folderWith(t, {
    'policy.json': trustedImages(),
    'pods/redis.json': redis,
    'test.yaml': `apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata: { name: images }
spec:
  policies: [policy.json]
  cases:
    - { name: is denied, object: pods/redis.json, expect: { allowed: false } }
    - name: is allowed
      object: pods/redis.json
      expect:
        allowed: true
`,
  });
  const { code, stdout } = await policy(['test', at()]);
  t.is(code, 1);
  t.is(
    stdout.replaceAll(`${at()}/`, ''),
    `FAIL images (test.yaml, 2 cases)
  ✗ is allowed
      test.yaml:11: allowed
        expected: allowed
        actual:   denied
                  deny trusted-images/registry: redis:7 is not trusted

1 passed, 1 failed
`,
  );
});

test('a rule that errs fails the case under Warn too, but not when its policy ignores errors', async (t) => {
  const status = async (more) => {
    const erring = policyOn('Service', 'broken', { validate: 'object.spec.clusterIP != ""' }, more);
    return (await resultsOf(t, { policies: [erring], cases: [{ object: service, expect: { allowed: true } }] }))[0]
      .status;
  };
  t.is(await status({ action: 'Warn' }), 'failed');
  t.is(await status({ failurePolicy: 'Ignore' }), 'passed');
});

for (const [title, change, message] of [
  ['a misspelt field', { cases: [{ expect: { alowed: true } }] }, /unknown field `alowed`[^]*did you mean `allowed`/],
  ['no expectation', { cases: [{ expect: { values: {} } }] }, /expects nothing/],
  ['no `expect`', { cases: [{}] }, /`expect`/],
  ['no cases', { cases: [] }, /spec\.cases/],
  ['no policies', { policies: [] }, /spec\.policies/],
  ['no policy among its policies', { policies: [configMap()] }, /no polic/],
  ['a missing file', { context: ['rbac.yaml'] }, /test.yaml:\d+:\d+: error: there is no .*rbac.yaml/],
  ['an object without a kind', { cases: [{ object: { apiVersion: 'v1' }, expect: { allowed: true } }] }, /no kind/],
  ['an UPDATE from nothing', { cases: [{ operation: 'UPDATE', expect: { allowed: true } }] }, /needs an `oldObject`/],
  ['a time without a zone', { now: '2027-01-31T12:00:00' }, /is not a time/],
]) {
  test(`a suite with ${title} cannot be run`, async (t) => {
    const { code, stdout, stderr } = await runSuite(t, { policies, cases: [{ expect: { allowed: true } }], ...change });
    t.deepEqual([code, lastLine(stdout)], [2, '0 passed, 1 failed']);
    t.regex(stderr, message);
  });
}

const suiteOf = (own, ...cases) =>
  tollgate('PolicyTest', 'suite', { policies: own, cases: cases.map((rest) => ({ name: 'case', ...rest })) });
const allows = { object: pod(), expect: { allowed: true } };
const denies = { object: redis, expect: { allowed: false } };

test('a suite that cannot load does not stop the others', async (t) => {
  const at = folderWith(t, {
    'a.json': suiteOf([policyOn('Pod', 'wrong', { validate: 'objct.x' })], allows),
    'b.json': suiteOf([trustedImages()], allows, denies),
  });
  const { code, stdout, stderr } = await policy(['test', at()]);
  t.deepEqual([code, lastLine(stdout)], [2, '2 passed, 1 failed']);
  t.regex(stderr, /a.json:\d+:\d+: error: .*objct/);
});

test('a suite whose kind is misspelt is an error, and so is finding none', async (t) => {
  const good = suiteOf([trustedImages()], allows);
  const at = folderWith(t, { 'a/1.json': good, 'a/2.json': { ...good, kind: 'PolicyTests' }, 'b/pod.json': pod() });
  const [misspelt, none] = [await policy(['test', at('a')]), await policy(['test', at('b')])];
  t.deepEqual([misspelt.code, none.code], [2, 2]);
  t.regex(misspelt.stderr, /did you mean `PolicyTest`/);
  t.regex(none.stderr, /found no case[^]*-p/);
});

test('a case sets the operation, the old object, the subresource and the user (kyverno/kyverno#14412)', async (t) => {
  const message =
    '{{ request.operation }} {{ request.?subResource.orValue("-") }} {{ request.userInfo.username }} ' +
    '{{ request.namespace }} {{ object == null }} {{ oldObject == null }}';
  const match = { kinds: ['ConfigMap', 'Binding'], operations: ['CREATE', 'UPDATE', 'DELETE'] };
  const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name: 'web' }, target: { name: 'node' } };
  const cases = [
    [{ object: configMap({ a: '1' }), oldObject: configMap() }, 'UPDATE - alice ci false false'],
    [{ object: configMap(), operation: 'DELETE' }, 'DELETE - alice ci true false'],
    [{ object: binding, resource: 'pods/binding' }, 'CREATE binding alice ci false true'],
  ].map(([request, said]) => ({
    ...request,
    user: 'alice',
    namespace: 'ci',
    expect: { allowed: false, message: said },
  }));
  const echo = policyOn('ConfigMap', 'echo', { validate: 'false', message }, { match });
  const { stdout } = await runSuite(t, { policies: [echo], cases });
  t.is(lastLine(stdout), '3 passed, 0 failed', stdout);
});

test('a case sets the clock, and adds to the context (kyverno/kyverno#17473)', async (t) => {
  const lift = { policy: 'trusted-images', match: { namespaces: ['default'] }, expires: '2021-06-30' };
  const sees = policyOn('Service', 'sees', { validate: 'lookup("v1", "ConfigMap", "default", "settings").hasValue()' });
  const cases = [
    { object: redis, expect: { allowed: true } },
    { object: redis, now: '2021-07-01T00:00:01Z', expect: { allowed: false } },
    { object: service, context: [configMap()], expect: { allowed: true } },
    { object: service, expect: { allowed: false } },
  ];
  const own = [trustedImages(), sees, tollgate('Exception', 'redis', lift)];
  const { stdout } = await runSuite(t, { policies: own, now: '2021-06-01', cases });
  t.is(lastLine(stdout), '4 passed, 0 failed', stdout);
});

test('an update answers for the pods only when it changes them', async (t) => {
  const scaled = { ...deployment(), spec: { ...deployment().spec, replicas: 5 } };
  const cases = [
    { oldObject: deployment(), object: scaled, expect: { allowed: true } },
    { oldObject: deployment(), object: deployment(podSpec('redis')), expect: { allowed: false } },
  ];
  t.is(lastLine((await runSuite(t, { policies: podsOnly('false'), cases })).stdout), '2 passed, 0 failed');
});

test('values are exact to 64 bits (kyverno/kyverno#17526)', async (t) => {
  const counter = { apiVersion: 'example.com/v1', kind: 'Counter', metadata: { name: 'c' }, spec: { n: 'BIG' } };
  const next = policyOn('Counter.example.com', 'next', {
    mutate: { set: { spec: { next: '{{ object.spec.n + 2 }}' } } },
  });
  const cases = ['RIGHT', 'WRONG'].map((value) => ({
    object: counter,
    expect: { values: { '$.spec.next': [value] } },
  }));
  const text = stream(suiteOf([next], ...cases))
    .replaceAll('"BIG"', '9007199254740993')
    .replace('"RIGHT"', '9007199254740995')
    .replace('"WRONG"', '9007199254740996');
  const { stdout } = await policy(['test', folderWith(t, { 'test.json': text })()]);
  t.is(lastLine(stdout), '1 passed, 1 failed');
  t.regex(stdout, /expected: \[9007199254740996\]\n +actual: +\[9007199254740995\]/);
});

test('coverage adds up the suites, and counts a policy that none of them loads', async (t) => {
  const at = folderWith(t, {
    'images/policy.json': trustedImages(),
    'images/allows.json': suiteOf(['policy.json'], allows),
    'images/denies.json': suiteOf(['policy.json'], denies),
    'owner/policy.json': policies[2],
    'owner/test.json': suiteOf(['policy.json'], { object: configMap(), expect: { patched: true } }),
    'untested/policy.json': policies[1],
  });
  const covered = (path, ...args) => policy(['test', at(path), ...args]);
  t.regex(
    (await covered('images/allows.json', '--coverage')).stdout,
    /policy.json:\d+: trusted-images\/registry never failed/,
  );
  t.regex((await covered('images/denies.json', '--coverage')).stdout, /trusted-images\/registry never passed/);
  t.is((await covered('images', '--min-coverage', '100')).code, 0);
  t.is((await covered('', '--min-coverage', '33')).code, 0);

  const { code, stdout } = await covered('', '--min-coverage', '50');
  t.is(code, 1);
  t.regex(stdout, /Coverage 33.3%, below the minimum of 50%: 1 of 3 rules/);
  t.regex(stdout, /owner\/rule never left an object as it was\n.*named\/rule never ran/);
  t.is(lastLine(stdout), '3 passed, 0 failed');
});

test('a mutation that its `when` holds back has left the object as it was', async (t) => {
  const guarded = policyOn('Pod', 'host', {
    when: '!has(pod.spec.hostname)',
    mutate: { set: { spec: { hostname: 'a' } } },
  });
  const cases = [
    { expect: { patched: true } },
    { object: pod(podSpec('web', { hostname: 'b' })), expect: { patched: false } },
  ];
  t.is((await runSuite(t, { policies: [guarded], cases: cases.slice(0, 1) }, ['--min-coverage', '100'])).code, 1);
  t.is((await runSuite(t, { policies: [guarded], cases }, ['--min-coverage', '100'])).code, 0);
});

test('a rule that denies one container has not passed for the other', async (t) => {
  const object = pod({ containers: [...podSpec().containers, { name: 'cache', image: 'redis' }] });
  const cases = [{ object, expect: { allowed: false } }];
  const { stdout } = await runSuite(t, { policies: [trustedImages()], cases }, ['--coverage', '--explain']);
  t.regex(stdout, /rule registry: failed for 1 of 2 items[^]*registry never passed/);
});

test("--explain shows a case's own reasons", async (t) => {
  const { stdout } = await runSuite(t, { policies: [trustedImages()], cases: [allows, denies] }, ['--explain']);
  t.regex(
    stdout,
    /✓ case 0\n.*\n.*matched\n +rule registry: passed\n +✓ case 1\n.*\n.*matched\n +rule registry: failed\n/,
  );
});
