import test from 'ava';
import { internalCel } from '#src/cel/expression.js';
import { evaluate } from '../../support/cel.js';

const run = (source) => evaluate(internalCel(source));
const ZONE = "[{'key': 'zone', 'operator': 'In', 'values': ['a']}]";

test('every way to write a requirement gives the same value', async (t) => {
  for (const source of [
    ZONE,
    "{'zone': 'a'}",
    "{'matchLabels': {'zone': 'a'}}",
    `{'matchExpressions': ${ZONE}}`,
    "'zone,zone==a'",
  ]) {
    t.true(await run(`requirements(${source}) == requirements('zone=a')`), source);
  }
  t.false(await run("requirements('zone=a') == requirements('zone=b')"));
});

test("a label may have the name of a selector's field", async (t) => {
  t.deepEqual(await run("requirements({'matchLabels': 'a'}).labelKeys()"), ['matchLabels']);
});

test('null asks for nothing, and has no labels', async (t) => {
  t.true(await run("requirements(null).allows({'a': 'b'}) && requirements('!a').allows(null)"));
});

test('what is no requirement is an error', async (t) => {
  await t.throwsAsync(run('requirements(1)'), { message: /a map, a list or a string/ });
  await t.throwsAsync(run("requirements({'matchExpressions': {}})"), { message: /matchExpressions a list/ });
  await t.throwsAsync(run("requirements([{'key': 'a', 'operator': 'Near'}])"), { message: /unknown operator Near/ });
  await t.throwsAsync(run("requirements('a b')"), { message: /not a label selector/ });
});
