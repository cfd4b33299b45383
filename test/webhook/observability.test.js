import { readFileSync } from 'node:fs';
import test from 'ava';
import { packageFile } from '#src/documents/package-file.js';
import { folderWith } from '../support/cli.js';
import { configMap, forbidding, policyOn, reviewFor, send, startServer } from '../support/server.js';

const POLICIES = {
  'bad.json': forbidding('bad'),
  'odd.json': policyOn('odd', { validate: "object.metadata.name != 'odd'" }, { action: 'Warn' }),
  'label.json': policyOn('label', { mutate: { set: { data: { added: 'new-value' } } } }),
};
const serving = (t, files = POLICIES, ...args) => startServer(t, ['-p', folderWith(t, files)(), ...args]);
const decisions = (server) => server.logs().filter(({ phase }) => phase);

test('denials, warnings and mutations are logged, and a plain allow is not', async (t) => {
  const server = await serving(t);
  for (const name of ['good', 'bad', 'odd'])
    await server.validate(configMap(name, { k: 'old-value' }), { user: 'ada\n' });
  await send(`${server.url}/mutate`, reviewFor(configMap('good', { k: 'old-value' })));

  const [denied, warned, mutated, ...rest] = decisions(server);
  t.like(denied, { level: 'warn', msg: 'denied', kind: 'ConfigMap', namespace: 'team', name: 'bad', user: 'ada\n' });
  t.like(denied.violations, [{ policy: 'bad', rule: 'rule', action: 'Deny', message: 'forbidden name' }]);
  t.like(warned, { allowed: true, violations: [{ policy: 'odd', action: 'Warn' }] });
  t.like(mutated, { msg: 'mutated', changes: [{ policy: 'label', paths: ['/data/added'] }] });
  t.deepEqual(rest, []);
  t.notRegex(server.output.stdout, /old-value|new-value/);
});

test("a Secret's content reaches neither the log nor an error (kyverno/kyverno#1436)", async (t) => {
  const onSecrets = { match: { kinds: ['Secret'] } };
  const errors = [
    'int(v) > 0',
    'double(v) > 0.0',
    'object.data[v] == ""',
    'timestamp(v) < now()',
    '"".matches("(" + v)',
  ];
  const server = await serving(t, {
    'quotes.json': policyOn(
      'quotes',
      { validate: 'false', message: 'it is {{ object.data.k }}' },
      { ...onSecrets, action: 'Audit' },
    ),
    ...Object.fromEntries(
      errors.map((error, i) => [
        `${i}.json`,
        policyOn(`errs-${i}`, { validate: `[object.data.k].all(v, ${error})` }, onSecrets),
      ]),
    ),
  });
  const secret = { ...configMap('s', { k: 'aHVudGVyMg==' }), kind: 'Secret' };
  const { status } = await server.validate(secret);
  const malformed = await send(`${server.url}/validate`, reviewFor(secret).toString().replace('"aHVud', 'aHVud'));
  t.is(decisions(server)[0].violationCount, errors.length + 1);
  t.is(malformed.status, 400);
  for (const text of [server.output.stdout, status.message, malformed.text]) t.notRegex(text, /aHVud|hunter/);
});

test('metrics count requests and results, in series that no request adds to (kyverno/kyverno#8401)', async (t) => {
  const server = await serving(t);
  const series = async () => (await server.metrics()).match(/^tollgate_(admission|policy)\S+/gm);
  for (const name of ['bad', 'odd']) await server.validate(configMap(name));
  await send(`${server.url}/validate`, '{');
  const before = await series();
  for (let i = 0; i < 20; i++) {
    await server.validate({ ...configMap(''), metadata: { name: `n${i}`, namespace: `ns${i}` } }, { user: `u${i}` });
  }
  t.deepEqual(await series(), before);

  const lines = (await server.metrics()).split('\n');
  for (const line of [
    'tollgate_admission_requests_total{phase="validate",result="allowed"} 21',
    'tollgate_admission_requests_total{phase="validate",result="denied"} 1',
    'tollgate_admission_requests_total{phase="validate",result="malformed"} 1',
    'tollgate_admission_duration_seconds_bucket{phase="validate",le="+Inf"} 22',
    'tollgate_admission_duration_seconds_count{phase="validate"} 22',
    'tollgate_policy_results_total{phase="validate",policy="bad",result="passed"} 21',
    'tollgate_policy_results_total{phase="validate",policy="odd",result="warned"} 1',
    'tollgate_policies 3',
  ]) {
    t.true(lines.includes(line), line);
  }
});

test('the dashboard, the alerts and the manual name only metrics that exist', async (t) => {
  const server = await serving(t, POLICIES, '--metrics-port=0');
  const { text } = await send(`http://127.0.0.1:${server.metricsPort}/metrics`);
  for (const file of ['deploy/chart/files/dashboard.json', 'deploy/chart/files/alerts.yaml', 'docs/operations.md']) {
    for (const name of new Set(readFileSync(packageFile(file), 'utf8').match(/\b(tollgate|process)_\w+/g))) {
      t.true(text.includes(`# TYPE ${name.replace(/_bucket$/, '')} `), `${name} in ${file}`);
    }
  }
  t.is((await send(`http://127.0.0.1:${server.metricsPort}/validate`, '{}')).status, 404);
});
