// Arguments come from the objects under review, so none may take a function without bound, or leak into an error.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import test from 'ava';
import { internalCel } from '#src/cel/expression.js';
import { hostFunction } from '#src/engine/functions/index.js';
import { evaluate } from '../../support/cel.js';
import { run } from './support.js';

const refusals = [
  ['isQuantity(object.text)', '1e999999999', /too many digits/],
  ['quantity(object.text)', '1e-999999999', /too many digits/],
  ['isQuantity(object.text)', `${'9'.repeat(5000)}Gi`, /too many digits/],
  ['isURL(object.text)', `/${'a'.repeat(65_536)}`, /a URL may have/],
  ['object.text.format([1.0])', '%.999999999f', /precision/],
  ['object.text.format([{1.5: 1}])', '%s', /formatted as keys/],
  ["'a'.matches(object.text)", 'a'.repeat(16_385), /may have 16384 characters/],
  ["'a'.matches(object.text)", `(?i)${'[B-\\x{1e900}]'.repeat(33)}`, /ranges beyond ASCII/],
  ["'a'.matches(object.text)", '((a{1000}){1000}){1000}', /invalid regular expression/],
  ["'a'.matches(object.text)", '\\pL{999}'.repeat(10), /repeats too much/],
  ["'a'.matches(object.text)", `(${'ab'.repeat(100)}){999}`, /repeats too much/],
  ["'a'.matches(object.text)", 'a{0,999}'.repeat(100), /repeats too much/],
  ["'a'.matches(object.text)", `[${'\\pL'.repeat(257)}]`, /256 Unicode classes/],
  ["object.text.find('[ab]{1000}c')", 'a'.repeat(100_000), /too long/],
  ["object.text.findAll('a*[bc]|a')", 'a'.repeat(300_000), /too long/],
  ['lists.range(int(object.text))', '9223372036854775807', /cost limit/],
  ['lists.range(int(object.text)).distinct()', '100000', /cost limit/],
  ['sets.equivalent(lists.range(int(object.text)), lists.range(100000))', '100000', /cost limit/],
  [`[object.text]${'.map(x, [x, x, x, x, x, x, x, x])'.repeat(12)}.flatten(99)`, '', /cost limit/],
];

for (const [source, text, message] of refusals) {
  test(`${source.slice(0, 70)} is refused for ${text.slice(0, 24)}`, async (t) => {
    await t.throwsAsync(run(source, { object: { text } }), { message });
  });
}

test('large arguments that are within the limits are answered', async (t) => {
  const object = { text: 'a'.repeat(1_000_000), digits: `${'0'.repeat(100_000)}7` };
  t.false(await run("object.text.matches('^(a+)+b$') || isQuantity(object.text) || isIP(object.text)", { object }));
  t.true(await run("'é'.matches(object.text)", { object: { text: '^[\\pL\\pN]{1,1000}(\\.\\w{1,63}){0,15}$' } }));
  t.is(await run('int(object.digits)', { object }), 7n);
  t.true(await run('lists.range(50000).reverse().sort().isSorted()'));
});

test.serial('cached regular expressions hold a bounded amount of memory', async (t) => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const used = () => (collect(), collect(), process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
  const text = Array.from({ length: 2000 }, (_, n) => (n * 7919).toString(2).slice(-15)).join('');
  for (const stem of ['1[01]{14}[23]', '\\pL{999}']) {
    const before = used();
    const patterns = Array.from({ length: 30 }, (_, n) => `${stem}[^a${n}]`);
    t.false(await run('object.patterns.exists(p, object.text.matches(p))', { object: { text, patterns } }));
    t.true(used() - before < 80 * 2 ** 20, stem);
  }
});

test('embedded JSON and YAML have a bounded number of values', (t) => {
  const zeros = (count) => `[${Array(count).fill(0)}]`;
  for (const parse of [hostFunction('json.unmarshal'), hostFunction('yaml.parse')]) {
    t.is(parse([zeros(200_000)]).length, 200_000);
    t.throws(() => void parse([zeros(200_001)]), { message: /more than 200000 separators/ });
  }
  const aliases = (count) => `- &a ${zeros(1000)}\n${'- *a\n'.repeat(count)}`;
  t.is(hostFunction('yaml.parse')([aliases(100)]).length, 101);
  t.throws(() => void hostFunction('yaml.parse')([aliases(900)]), { message: /not valid YAML/ });
});

test.serial('the least and the greatest doubles take little longer to format than others', (t) => {
  const time = (value) => {
    const before = process.cpuUsage();
    hostFunction('format')(['%f'.repeat(20_000), Array(20_000).fill(value)]);
    return process.cpuUsage(before).user;
  };
  const usual = time(1234.5);
  t.true(time(5e-324) < 12 * usual);
  t.true(time(1e308) < 20 * usual);
});

test('no error quotes the argument (kyverno/kyverno#1436)', async (t) => {
  const conversions = 'int uint double bool timestamp duration quantity semver ip cidr url base64.decode'.split(' ');
  for (const source of [
    ...conversions.map((name) => `${name}(object.text)`),
    "url('http://h:' + object.text)",
    "'a'.matches(object.text)",
    'timestamp(0).getHours(object.text)',
    "authorizer.serviceAccount('ci', object.text)",
  ]) {
    const { message } = await t.throwsAsync(run(source, { object: { text: '(hunter2' } }));
    t.notRegex(message, /hunter2|no such overload/, source);
  }
});

test('editDistance counts code points, as size does', async (t) => {
  const distance = (text) => run("editDistance(object.text, 'a')", { object: { text } });
  t.is(await distance('a🌍'), 1n);
  t.is(await distance('🌍'.repeat(1024)), 1024n);
  await t.throwsAsync(distance('🌍'.repeat(1025)), { message: /at most 1024 characters/ });
});

test('base64.decode refuses what Node would skip', async (t) => {
  for (const text of ['a', 'aG k=', 'aGk==', 'a=Gk', 'aG-_']) {
    await t.throwsAsync(run('base64.decode(object.text)', { object: { text } }), { message: /illegal base64/ });
  }
  t.is(await run("string(base64.decode('aG\\nk'))"), 'hi');
});

test('in a message, times and quantities read as people write them', async (t) => {
  const text = await evaluate(internalCel("@text([timestamp(0), duration('-1m'), quantity('-50m'), quantity('2k')])"));
  t.is(text, '[1970-01-01T00:00:00Z, -60s, -0.05, 2000]');
});
