import test from 'ava';
import { judgeOf, mistakesIn, ours, pod, podSpec, policyOf, service, workload } from '../../support/language.js';

const POLICY = policyOf({
  match: { kinds: ['Pod'] },
  rules: [
    { name: 'first', validate: 'false', message: 'first' },
    { name: 'second', validate: 'false', message: 'second' },
    { name: 'label', mutate: { set: { metadata: { labels: { a: 'b' } } } } },
  ],
});
const exception = (spec) => ours('Exception', 'e', { policy: 'p', match: { namespaces: ['web'] }, ...spec });

test('an Exception lifts the rules that it names, for the requests that it matches', async (t) => {
  const judge = await judgeOf(POLICY + exception({ rules: ['first'] }));
  t.deepEqual(await judge.messages(pod()), ['second']);
  t.deepEqual(await judge.messages(pod(podSpec(), { namespace: 'other' })), ['first', 'second']);
});

test('without rules it lifts all, mutations too, and an explanation names it', async (t) => {
  const judge = await judgeOf(POLICY + exception({ rules: [] }));
  const { violations, trace } = await judge.validate(pod(), { trace: true });
  t.deepEqual(violations, []);
  t.true(trace.some(({ why }) => why === 'the Exception e applies'));
  t.deepEqual((await judge.mutate(pod())).patch, []);
});

test('one Exception covers a workload and its pods', async (t) => {
  const labels = { app: 'agent' };
  const match = {
    kinds: ['Pod'],
    namespaces: ['web'],
    selector: { matchLabels: labels },
    exclude: { users: ['mallory'] },
  };
  const judge = await judgeOf(POLICY + exception({ match }));
  const allowed = async (...request) => (await judge.validate(...request)).allowed;
  t.true(await allowed(workload('DaemonSet', { metadata: { labels }, spec: podSpec() })));
  t.true(await allowed(pod(podSpec(), { labels })));
  t.false(await allowed(workload('DaemonSet', undefined, { labels })));
  t.false(await allowed(pod(podSpec(), { labels }), { user: 'mallory' }));
});

test('an expired Exception no longer holds (kyverno/kyverno#17473)', async (t) => {
  const allowedAt = async (expires, now) =>
    (await (await judgeOf(POLICY + exception({ expires }))).validate(pod(), { now: new Date(now) })).allowed;
  t.true(await allowedAt('2027-01-31', '2027-01-31T23:59:59.999Z'));
  t.false(await allowedAt('2027-01-31', '2027-02-01T00:00:00Z'));
  t.false(await allowedAt('2027-01-31T12:00:00+02:00', '2027-01-31T10:00:01Z'));
});

test("it lifts a policy of another format, by the object's labels", async (t) => {
  const foreign = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: p }
spec:
  matchConstraints: { resourceRules: [{ apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [services] }] }
  validations: [{ expression: 'false' }]
---
`;
  const judge = await judgeOf(
    foreign + exception({ match: { users: ['ann'], selector: { matchLabels: { a: 'b' } } } }),
  );
  const labelled = service({ labels: { a: 'b' } });
  t.true((await judge.validate(labelled, { user: 'ann' })).allowed);
  t.false((await judge.validate(labelled)).allowed);
  t.false((await judge.validate(service(), { user: 'ann' })).allowed);
});

const withoutPlace = (mistakes) => mistakes.map((text) => text.replace(/^\S+ /, ''));

for (const [spec, expected] of [
  [{ rules: ['frist'] }, 'error: policy `p` has no rule `frist`\n  help: did you mean `first`?'],
  [{ policy: 'q' }, 'error: there is no policy `q`\n  help: did you mean `p`?'],
  [
    { expires: '2027-02-30' },
    'error: `2027-02-30` is not a date\n  help: write `2027-01-31`, or `2027-01-31T18:00:00Z`',
  ],
  ...[{}, { namespaces: [] }, { selector: { matchLabels: { a: 'b' } } }].map((match) => [
    { match },
    'error: an Exception must name `namespaces` or `users`\n  help: anyone can put a label on an object, or choose its name',
  ]),
]) {
  test(`refuses ${JSON.stringify(spec)}`, async (t) => {
    t.deepEqual(withoutPlace(await mistakesIn(POLICY + exception(spec))), [expected]);
  });
}

test('a server only warns of a policy that has yet to arrive', async (t) => {
  t.deepEqual(withoutPlace(await mistakesIn(exception({}), { mode: 'serve' })), ['warning: there is no policy `p`']);
});

test('a policy that failed to load is not also called unknown', async (t) => {
  t.is((await mistakesIn(policyOf({ use: 'nothing' }) + exception({}))).length, 1);
});
