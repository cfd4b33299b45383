import test from 'ava';
import fc from 'fast-check';
import { Requirements } from '#src/kubernetes/requirements.js';

// Bounds run from 0 to 3 and lists never hold `x` or `4`, so these nodes witness all that can be met.
const STATES = [undefined, '', 'a', 'b', 'x', '0', '1', '2', '3', '4'];
const NODES = STATES.flatMap((zone) => STATES.map((cores) => JSON.parse(JSON.stringify({ zone, cores }))));

function holds({ key, operator, values }, node) {
  const label = node[key];
  if (operator === 'Exists' || operator === 'DoesNotExist') return (label !== undefined) === (operator === 'Exists');
  if (operator === 'In' || operator === 'NotIn') return values.includes(label) === (operator === 'In');
  if (!/^\d+$/.test(label) || !/^\d+$/.test(values[0])) return false;
  const difference = Number(label) - Number(values[0]);
  return { Gt: difference > 0, Lt: difference < 0, Gte: difference >= 0, Lte: difference <= 0 }[operator];
}
const nodesMeeting = (expressions) => NODES.filter((node) => expressions.every((own) => holds(own, node)));

const key = fc.constantFrom('zone', 'cores');
const expression = fc.oneof(
  fc.record({ key, operator: fc.constantFrom('In', 'NotIn'), values: fc.subarray(['', 'a', 'b', '0', '1', '2', '3']) }),
  fc.record({ key, operator: fc.constantFrom('Exists', 'DoesNotExist') }),
  fc.record({
    key,
    operator: fc.constantFrom('Gt', 'Lt', 'Gte', 'Lte'),
    values: fc.tuple(fc.constantFrom('0', '1', '2', '3', 'a', '-1')),
  }),
);
const expressions = fc.array(expression, { maxLength: 4 });
const forAllPairs = (check) => fc.assert(fc.property(expressions, expressions, check), { seed: 1, numRuns: 2000 });
const of = (list) => Requirements.fromExpressions(list);

test('an intersection matches the nodes that a brute-force matcher does, compressed or not', (t) => {
  forAllPairs((left, right) => {
    const both = of(left).intersect(of(right));
    const expected = nodesMeeting([...left, ...right]);
    const agrees = (nodes) =>
      nodes.length === expected.length && nodes.every((node, index) => node === expected[index]);
    const matched = (requirements) => NODES.filter((node) => requirements.matches(node));
    return [matched(both), matched(both.compress()), nodesMeeting(both.compress().expressions())].every(agrees);
  });
  t.pass();
});

test('two sets are compatible, and have no conflicts, exactly when some node meets both', (t) => {
  const outcomes = new Set();
  forAllPairs((left, right) => {
    const expected = nodesMeeting([...left, ...right]).length > 0;
    outcomes.add(expected);
    const answers = [
      of(left).compatible(of(right)),
      of(left).compress().compatible(of(right)),
      of(left).conflicts(of(right)).length === 0,
      of(left).intersect(of(right)).satisfiable(),
    ];
    return answers.every((answer) => answer === expected);
  });
  t.is(outcomes.size, 2);
});

test('nothing changes a receiver: not its methods, its input, or what it gave out', (t) => {
  const input = [{ key: 'zone', operator: 'In', values: ['b', 'a'] }];
  const zones = of(input);
  input[0].values.push('c');
  zones.expressions()[0].values.push('d');
  zones.intersect(Requirements.fromLabels({ zone: 'a' })).compress();
  zones.compress();
  t.deepEqual(zones.expressions(), [{ key: 'zone', operator: 'In', values: ['b', 'a'] }]);
});

test('compress leaves one entry a key', (t) => {
  const compressed = Requirements.fromSelector(
    'zone in (c,a,b),zone!=b,zone,cores>1,cores>4,cores!=2,spot!=a,!spot',
  ).compress();
  t.deepEqual(compressed.expressions(), [
    { key: 'cores', operator: 'Gt', values: ['4'] },
    { key: 'spot', operator: 'DoesNotExist' },
    { key: 'zone', operator: 'In', values: ['a', 'c'] },
  ]);
});

test('a conflict names the key and both sides', (t) => {
  const pool = Requirements.fromProvisioner({
    labels: { zone: 'a' },
    requirements: [{ key: 'cores', operator: 'Gt', values: [4] }],
  });
  t.deepEqual(Requirements.fromSelector('zone in (b,c),cores<5,disk').conflicts(pool), [
    'cores Lt 5 conflicts with cores Gt 4',
    'zone In [b, c] conflicts with zone In [a]',
  ]);
  t.deepEqual(Requirements.fromSelector('zone=a,!zone').conflicts(), ['no node can have zone In [a] and DoesNotExist']);
});

test('bounds are exact up to the end of int64', (t) => {
  const above = (bound) => Requirements.fromSelector(`n>${bound}`);
  t.true(above('9007199254740992').matches({ n: '9007199254740993' }));
  t.true(above('9223372036854775806').satisfiable());
  t.false(above('9223372036854775807').satisfiable());
  for (const n of ['9223372036854775808', '1e3', '2.0', '0x10', '']) t.false(above('1').matches({ n }), n);
});

test('NotIn can use up a range, although a padded number would be in it', (t) => {
  const range = Requirements.fromSelector('n>4,n<7');
  t.true(range.matches({ n: '05' }));
  t.true(range.compatible(Requirements.fromSelector('n!=5')));
  t.deepEqual(range.conflicts(Requirements.fromSelector('n notin (5,6)')), [
    'n Gt 4 and Lt 7 conflicts with n NotIn [5, 6]',
  ]);
});

test('an empty selector matches every node, and an empty term none', (t) => {
  t.true(Requirements.fromSelector({}).matches({}));
  t.true(Requirements.fromTerm({ matchFields: [{ key: 'metadata.name', operator: 'In', values: ['a'] }] }).matches({}));
  const none = Requirements.fromLabels({ zone: 'a' }).intersect(Requirements.fromTerm({})).compress();
  t.false(none.matches({ zone: 'a' }));
  t.deepEqual(none.conflicts(), ['an empty term matches no node']);
});

test('a label may be named like a property of every object', (t) => {
  t.false(Requirements.fromSelector('constructor').matches({}));
  const labels = JSON.parse('{"__proto__": "a"}');
  t.deepEqual(
    [labels, {}].map((node) => Requirements.fromLabels(labels).matches(node)),
    [true, false],
  );
});

test('malformed requirements are refused with their cause', (t) => {
  t.throws(() => of([{ key: 'a', operator: 'in' }]), { message: /unknown operator in: did you mean `In`/ });
  t.throws(() => of([{ key: 'a', operator: 'In', values: 'b' }]), { message: /not a list/ });
  t.throws(() => of([null]), { message: /needs a `key`/ });
});

test('input of another shape is read or refused, and never taken for no requirements', (t) => {
  const [labels, requirements] = [{ zone: 'a' }, [{ key: 'disk', operator: 'Exists' }]];
  const pool = { template: { metadata: { labels }, spec: { requirements } } };
  for (const given of [{ spec: { labels, requirements } }, pool, { spec: pool }]) {
    const read = Requirements.fromProvisioner(given);
    t.deepEqual(JSON.parse(JSON.stringify(read)), [{ key: 'zone', operator: 'In', values: ['a'] }, ...requirements]);
  }
  t.throws(() => Requirements.fromSelector(labels), { message: /no field `zone`.*fromLabels/ });
  t.throws(() => Requirements.fromLabels('zone=a'), { message: /fromSelector/ });
  t.throws(() => of(requirements[0]), { message: /must be a list/ });
  t.true(Requirements.fromSelector('!zone').matches(undefined));
});

test('as many expressions on one key as a request can hold are answered', (t) => {
  const many = (make) => Array.from({ length: 200_000 }, (_, n) => make(n));
  const excluding = of(many((n) => ({ key: 'zone', operator: 'NotIn', values: [`z${n}`] })));
  t.deepEqual([excluding.matches({ zone: 'z199999' }), excluding.matches({ zone: 'a' })], [false, true]);
  const within = (values) => ({ key: 'zone', operator: 'In', values });
  t.deepEqual(
    of([within(many(() => 'a')), ...many(() => within(['a']))])
      .compress()
      .expressions(),
    [within(['a'])],
  );
});
