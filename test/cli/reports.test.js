import test from 'ava';
import { SaxesParser } from 'saxes';
import { progressBar } from '#src/cli/terminal.js';
import { folderWith, policy } from '../support/cli.js';
import { configMap, pod, podSpec, policyOn, runOn, stream, tollgate, trustedImages } from '../support/manifests.js';

const MARKUP = `</failure>]]><a b="c">&amp; 'x' %0A ,line=1:: {0} [a](1) ü😀`;
const HOSTILE = `${MARKUP}\n::error::forged\r\x00\x1b[31m\x85\u2028\u202e\ufffe`;
const FILE = 'a b,c:d%20#?<&>[1]\n::error::e.json';
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]/;

const quoting = (name, action) =>
  policyOn('ConfigMap', name, { validate: 'false', message: '{{ object.data.text }}' }, { action });
const quoted = configMap({ text: HOSTILE }, { name: HOSTILE });

/** The same hostile text through both kinds of run. Each has a failure, something lesser, and an unreadable file. */
async function hostileReports(t, format) {
  const cases = [
    { name: HOSTILE, object: quoted, expect: { allowed: true } },
    { name: 'passes', object: quoted, expect: { allowed: false } },
  ];
  const at = folderWith(t, {
    'policies.json': stream([quoting('deny', 'Deny'), quoting('warn', 'Warn'), quoting('audit', 'Audit')]),
    [`manifests/${FILE}`]: stream([quoted, pod()]),
    'manifests/broken.yaml': '{ "<&',
    [`suites/${FILE}`]: tollgate('PolicyTest', HOSTILE, { policies: ['../policies.json'], cases }),
    'suites/broken.yaml': '{ "<&',
  });
  const manifests = await policy(['test', '-o', format, '-p', at('policies.json'), at('manifests')]);
  const suites = await policy(['test', '-o', format, at('suites')]);
  for (const { code, stdout, stderr } of [manifests, suites]) {
    t.is(code, 2);
    t.notRegex(stdout + stderr, UNPRINTABLE);
  }
  return { manifests: manifests.stdout, suites: suites.stdout };
}

function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}

test('JUnit is well formed, and its totals are its cases', async (t) => {
  const { manifests, suites } = await hostileReports(t, 'junit');
  const tags = (xml) => elementsOf(xml).map(({ tag }) => tag);
  const broken = ['testsuites', 'testsuite', 'testcase', 'error', 'testsuite', 'testcase', 'failure'];
  t.deepEqual(tags(manifests), [...broken, 'system-out', 'testcase', 'skipped']);
  t.deepEqual(tags(suites), [...broken, 'testcase']);
  t.like(elementsOf(manifests)[0], { tests: '3', failures: '1', errors: '1', skipped: '1' });
  t.like(elementsOf(suites)[0], { tests: '3', failures: '1', errors: '1', skipped: '0' });
  t.true(elementsOf(manifests)[6].message.includes(MARKUP));
  t.true(elementsOf(suites)[5].name.startsWith(MARKUP));
});

test('SARIF has rules for its results, URIs for its files, and no placeholder or link', async (t) => {
  const { manifests, suites } = await hostileReports(t, 'sarif');
  for (const log of [manifests, suites].map((text) => JSON.parse(text))) {
    const [{ tool, invocations, results }] = log.runs;
    t.is(log.version, '2.1.0');
    t.deepEqual(invocations, [{ executionSuccessful: false }]);
    for (const { ruleId, ruleIndex, message, locations } of results) {
      const { artifactLocation, region } = locations[0].physicalLocation;
      t.is(tool.driver.rules[ruleIndex].id, ruleId);
      t.notRegex(message.text.replace(/\{\{|\}\}/g, ''), /\{\d+\}|\]\(/);
      t.regex(artifactLocation.uri, /^([\w.~!$&'()*+,;=:@/-]|%[0-9A-F]{2})+$/);
      t.true(region.startLine >= 1 && region.startColumn >= 1);
    }
    t.true(decodeURIComponent(results[1].locations[0].physicalLocation.artifactLocation.uri).endsWith(FILE));
  }
  t.deepEqual(
    JSON.parse(manifests).runs[0].results.map(({ ruleId, level }) => `${ruleId} ${level}`),
    ['tollgate:input error', 'audit/rule note', 'deny/rule error', 'warn/rule warning'],
  );
});

test('GitHub gets one command for each remark, and no more', async (t) => {
  const { manifests, suites } = await hostileReports(t, 'github');
  const commandsOf = (text) =>
    text
      .split('\n')
      .slice(0, -2)
      .map((line) => /^::(\w+) file=([^:,]+),line=\d+,col=\d+,title=([^:,]+)::(.*)$/.exec(line).slice(1))
      .map((parts) => parts.map(decodeURIComponent));
  const [, notice, error, warning] = commandsOf(manifests);
  t.deepEqual([commandsOf(manifests).length, notice[0], error[0], warning[0]], [4, 'notice', 'error', 'warning']);
  t.true(error[1].endsWith(FILE.replace('\n', '\\n')));
  t.is(error[2], 'deny/rule');
  t.true(error[3].includes(MARKUP));
  t.is(commandsOf(suites).length, 2);
  t.true(suites.endsWith('\n1 passed, 1 failed\n'));
});

test('JSON gives the text back exactly', async (t) => {
  const { manifests, suites } = await hostileReports(t, 'json');
  t.like(JSON.parse(manifests).results[0], { name: HOSTILE, violations: [{ message: HOSTILE }] });
  t.like(JSON.parse(suites), {
    results: [{ suite: HOSTILE, name: HOSTILE, status: 'failed' }],
    summary: { failed: 1 },
  });
});

test("in text, a user's words cannot start a line", async (t) => {
  const { manifests, suites } = await hostileReports(t, 'text');
  t.true(manifests.includes(MARKUP));
  t.notRegex(manifests + suites, /^\s*::error/m);
});

test('a policy that does not compile shows in the report for CI', async (t) => {
  const input = { policies: policyOn('Pod', 'wrong', { validate: 'objct.x' }), manifests: pod() };
  const { code, stdout } = await runOn(t, 'test', input, ['-o', 'github']);
  t.is(code, 2);
  t.regex(stdout, /^::error file=.*policies.yaml,line=\d+.*objct.*%0Adid you mean `object`/);
});

test('colour is for a terminal, unless the environment says otherwise', async (t) => {
  const input = { policies: trustedImages(), manifests: pod(podSpec('redis')) };
  const isColoured = async (options) => (await runOn(t, 'test', input, [], options)).stdout.includes('\x1b[31m');
  t.true(await isColoured({ isTTY: true }));
  t.true(await isColoured({ env: { FORCE_COLOR: '1' } }));
  t.false(await isColoured({}));
  t.false(await isColoured({ isTTY: true, env: { NO_COLOR: '1' } }));
});

test('the progress bar appears on a terminal once a run is slow, and is erased at its end', (t) => {
  const drawn = (isTTY, millisecondsAnItem) => {
    let [time, text] = [0, ''];
    const progress = progressBar({ stderr: { isTTY, write: (chunk) => (text += chunk) }, env: {} }, () => time);
    for (let done = 1; done <= 4; done++) {
      time += millisecondsAnItem;
      progress(done, 4);
    }
    return text.split('\r\x1b[K');
  };
  t.like(drawn(true, 250), ['', `${'█'.repeat(15)}${'░'.repeat(15)} 2/4`]);
  t.is(drawn(true, 250).at(-1), '');
  t.deepEqual(drawn(true, 1), ['']);
  t.deepEqual(drawn(false, 250), ['']);
});
