import test from 'ava';
import { MalformedReviewError } from '#src/engine/decision.js';
import { reviewText } from '../support/cel.js';
import { cel, check, engineWith, policy, verdicts } from '../support/rules.js';

const judge = (groups, request, options) => engineWith(groups).decide('validate', reviewText(request), options);

test('an error denies, unless the policy only warns or ignores failures', async (t) => {
  const broken = (fields) => check('object.missing', fields);
  const groups = [
    policy('a', broken()),
    policy('b', broken({ actions: ['Warn'] })),
    policy('c', broken(), { failurePolicy: 'Ignore' }),
  ];
  const cause = 'could not be evaluated: no such key: missing';
  t.deepEqual(verdicts(await judge(groups)), [`Deny a: ${cause}`, `Warn b: ${cause}`, `Audit c: ${cause}`]);
  t.true((await judge(groups.slice(1))).allowed);
});

test('a test that is not a bool is an error', async (t) => {
  t.deepEqual(verdicts(await judge([policy('a', check('"true"'))])), [
    'Deny a: could not be evaluated: expected a bool, but got string',
  ]);
});

test('a false condition wins over one that errs, and an error alone denies', async (t) => {
  const conditions = (...sources) => sources.map((source) => ({ unmet: source, test: cel(source) }));
  t.true((await judge([policy('a', check('false'), { match: conditions('object.missing', 'false') })])).allowed);
  t.false((await judge([policy('a', check('true'), { match: conditions('object.missing', 'true') })])).allowed);
});

test('a violation points at the field that was read last, within its item', async (t) => {
  const object = { name: 'n', list: [{ on: false }, true, { on: true, in: {} }] };
  const pathsOf = async (rule) => (await judge([policy('a', rule)], { object })).violations.map(({ path }) => path);
  const forEach = cel('[object.list[0], object.list[2]]');
  t.deepEqual(await pathsOf(check('object.list.all(i, !i.?on.orValue(false))')), [['list', 2, 'on']]);
  t.deepEqual(await pathsOf(check('has(object.list[2]["in"].absent)')), [['list', 2, 'in']]);
  t.deepEqual(await pathsOf(check('!@item.on || object.name == ""', { forEach })), [['list', 2]]);
  t.deepEqual(await pathsOf(check('false', {}, { at: cel('object.name') })), [['name']]);
});

test('on an idle update only what the old object also violated is a warning', async (t) => {
  const rule = check('@item.ok', { forEach: cel('object.items') });
  const engine = (idle) => [policy('a', rule, { idle: cel(idle) })];
  const request = {
    oldObject: { items: [{ ok: false, id: 1 }] },
    object: {
      items: [
        { id: 2, ok: false },
        { id: 1, ok: false },
      ],
    },
  };
  t.deepEqual(verdicts(await judge(engine('true'), request)), ['Deny a: no', 'Warn a: no']);
  t.deepEqual(verdicts(await judge(engine('false'), request)), ['Deny a: no', 'Deny a: no']);
});

test('an old error only warns, unless a fact could not be had', async (t) => {
  const group = (source) => [policy('a', check(source), { idle: cel('true') })];
  const facts = { answer: () => Promise.reject(new Error('gone')) };
  t.true((await judge(group('object.missing'), { oldObject: {} })).allowed);
  t.false((await judge(group('lookup("v1", "Node", "", "n").hasValue()'), { oldObject: {} }, { facts })).allowed);
});

test('without an author, only the rules that need one are skipped', async (t) => {
  const rules = [
    check('true || @request.userInfo.username == ""'),
    check('@request.userInfo.username == "x"', { name: 'asks' }),
  ];
  const decision = await judge([policy('a', rules)], {}, { authorless: true });
  t.deepEqual([decision.violations, decision.skipped], [[], [{ policy: 'a', rule: 'asks' }]]);
});

test('reach rules groups out, but not when the request lacks the field', async (t) => {
  const groups = Array.from({ length: 100 }, (_, n) =>
    policy(`p${n}`, check('true'), {
      reach: { namespaces: [`n${n % 50}`], resources: [{ resources: [n < 50 ? 'pods/exec' : 'secrets'] }] },
    }),
  );
  t.deepEqual((await judge(groups, { namespace: 'n33' })).matched, ['p33']);
  t.deepEqual((await judge(groups, { namespace: 'n33', resource: undefined })).matched, ['p33', 'p83']);
});

test('an error does not quote a Secret (kyverno/kyverno#1436)', async (t) => {
  const request = { kind: { group: '', version: 'v1', kind: 'Secret' }, object: { data: { key: 'hunter2' } } };
  const [verdict] = verdicts(await judge([policy('a', check('{}[object.data.key]'))], request));
  t.regex(verdict, /no such key/);
  t.notRegex(verdict, /hunter2/);
});

test('what is not a review is refused with the reason', async (t) => {
  const engine = engineWith([policy('a', check('true'))]);
  const reasons = [
    ['', /not valid JSON \(at byte 0\)/],
    ['[]', /not a JSON object/],
    ['{}', /kind is not AdmissionReview/],
    [reviewText().replace('k8s.io/v1', 'k8s.io/v1beta1'), /apiVersion/],
    ['{"kind":"AdmissionReview","apiVersion":"admission.k8s.io/v1"}', /request is missing/],
    [reviewText({ uid: 7 }), /request.uid/],
    [reviewText({ kind: 'Pod' }), /request.kind.kind/],
    [reviewText({ operation: 'PATCH' }), /request.operation/],
    [reviewText({ object: null }), /request.object/],
    [reviewText({ operation: 'UPDATE' }), /request.oldObject/],
    [JSON.parse(reviewText()), /bytes or text/],
  ];
  for (const [body, message] of reasons) {
    for (const phase of ['validate', 'mutate'])
      await t.throwsAsync(engine[phase](body), { instanceOf: MalformedReviewError, message });
  }
  t.true((await engine.validate(reviewText())).response.allowed);
});

test('warnings survive the API server: one line each, and 4096 characters in all', async (t) => {
  const rule = check('false', { actions: ['Warn'], forEach: cel('object.lines') }, { messageExpression: cel('@item') });
  const lines = Array.from({ length: 100 }, (_, n) => `${n}\n\t${'x'.repeat(100)}`);
  const { response } = await engineWith([policy('a', rule)]).validate(reviewText({ object: { lines } }));
  t.true(response.warnings.join('').length <= 4096);
  t.notRegex(response.warnings.join(''), /[\n\t]/);
  t.is(response.warnings.at(-1), `and ${101 - response.warnings.length} more`);
});

test('an error is old only if the old object gives the same one, for another cause than too many facts', async (t) => {
  const allowed = async (source, request) =>
    (await judge([policy('a', check(source), { idle: cel('true') })], request)).allowed;
  t.false(await allowed('int(object.count) < 3', { oldObject: {}, object: { count: 'many' } }));
  t.false(
    await allowed('lists.range(1001).all(n, !lookup("v1", "Node", "", string(n)).hasValue())', { oldObject: {} }),
  );
});

test('whether an update is idle is worked out once, however many violations ask', async (t) => {
  const object = { data: Array(50_000).fill(1), items: Array.from({ length: 500 }, (_, n) => n) };
  const group = policy('a', check('false', { forEach: cel('object.items') }), {
    idle: cel('object.data == oldObject.data'),
  });
  t.true((await judge([group], { object, oldObject: object })).allowed);
});

test('no function’s error quotes a Secret', async (t) => {
  const request = { kind: { group: '', version: 'v1', kind: 'Secret' }, object: { key: 'hunter2(' } };
  const calls = [
    'int',
    'double',
    'bool',
    'timestamp',
    'duration',
    'quantity',
    'url',
    'ip',
    'cidr',
    'semver',
    'base64.decode',
    '"".matches',
  ];
  const said = verdicts(
    await judge(
      calls.map((name) => policy(name, check(`${name}(object.key) == 1`))),
      request,
    ),
  );
  t.is(said.length, calls.length);
  t.deepEqual(
    said.filter((verdict) => verdict.includes('hunter2')),
    [],
  );
});
