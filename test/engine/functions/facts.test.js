// The functions that reach outside the request.
import test from 'ava';
import { run } from './support.js';

function recording(answer) {
  const questions = [];
  return { questions, facts: { answer: (question) => (questions.push(question), answer()) } };
}

test('a check asks about the whole user and every attribute', async (t) => {
  const userInfo = { username: 'ada', uid: '7', groups: ['dev'], extra: { scopes: ['read'] } };
  const { questions, facts } = recording(async () => ({ allowed: true, reason: 'granted' }));
  const source = `authorizer.group('apps').resource('deployments').subresource('scale').namespace('ci').name('web')
    .fieldSelector('a=b').labelSelector('c=d').check('update').reason()`;
  t.is(await run(source, { userInfo, facts }), 'granted');
  const resourceAttributes = {
    verb: 'update',
    group: 'apps',
    resource: 'deployments',
    subresource: 'scale',
    namespace: 'ci',
    name: 'web',
    fieldSelector: 'a=b',
    labelSelector: 'c=d',
  };
  t.deepEqual(questions, [{ type: 'access', user: userInfo, resourceAttributes }]);
});

test('checks that differ only in the order of their steps are one question', async (t) => {
  const { questions, facts } = recording(() => ({ allowed: true }));
  const pods = "authorizer.group('').resource('pods')";
  const checks = [".name('a').namespace('b')", ".namespace('b').subresource('').name('a')"];
  await run(checks.map((steps) => `${pods}${steps}.check('get').allowed()`).join(' && '), { facts });
  t.is(questions.length, 1);
});

test("a service account's check carries nothing of the request's user", async (t) => {
  const { questions, facts } = recording(() => ({ allowed: false }));
  const userInfo = { username: 'admin', groups: ['system:masters'] };
  t.false(await run("authorizer.serviceAccount('ci', 'bot').path('/').check('get').allowed()", { userInfo, facts }));
  t.deepEqual(questions[0].user, {
    username: 'system:serviceaccount:ci:bot',
    groups: ['system:serviceaccounts', 'system:serviceaccounts:ci'],
  });
});

test('a fact that cannot be had is an error, never "no" or "absent"', async (t) => {
  const { facts } = recording(() => Promise.reject(new Error('the API server is gone')));
  for (const source of [
    "!authorizer.path('/').check('get').allowed()",
    "lookup('v1', 'Node', '', 'a').hasValue()",
    "size(lookupAll('v1', 'Node', ''))",
  ]) {
    await t.throwsAsync(run(source, { facts }), { message: /the API server is gone/ });
  }
});

test('a look-up keeps int64 exact, and one without a name asks nothing', async (t) => {
  const { questions, facts } = recording(() => ({ size: 9007199254740993n }));
  t.false(await run("lookup('v1', 'Node', '', '').hasValue()", { facts }));
  t.deepEqual(questions, []);
  t.is(await run("lookup('v1', 'Node', '', 'a').value().size", { facts }), 9007199254740993n);
});

test('now() is the clock that the caller set', async (t) => {
  t.is(await run('string(now())', { now: new Date('2030-01-31T12:00:00.25Z') }), '2030-01-31T12:00:00.25Z');
});

test('keyedDigest is HMAC-SHA256 (RFC 4231, case 2)', async (t) => {
  t.is(
    await run("keyedDigest('what do ya want for nothing?').value()", { digestKey: Buffer.from('Jefe') }),
    '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843',
  );
});
