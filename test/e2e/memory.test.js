// The real command, given the costliest requests that are known, one kind after another and several at a time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import test from 'ava';
import { folderWith, POLICY_BIN } from '../support/cli.js';
import { configMap, policyOn, reviewFor, send, until } from '../support/server.js';
import { programPath } from './support/programs.js';

const MIB = 2 ** 20;
const REPORT_PEAK = 'data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

/** A long integer sends the host down its slower, exact path. */
const review = (name, json) =>
  String(reviewFor(configMap(name, 'DATA'))).replace('"DATA"', () => `[9007199254740993,${json}]`);
const repeated = (json, count) => `${json},`.repeat(count) + 0;
const FILLS_A_MODULE = () => review('c', repeated('{}', 10e6));
const LONGEST_TEXT = (name) => () => review(name, `"${'a'.repeat(31.9 * MIB)}"`);
const WIDEST_TEXT = (name) => () => review(name, `"€${'\\u003c'.repeat(3e6)}${'a'.repeat(8e6)}"`);
const MOST_SHAPES = () => review('c', Array.from({ length: 195_000 }, (_, n) => `{"k${n}":{}}`).join());

/** Each step is a request and the status of its answer. Of two copies sent together, one may be refused or time out. */
async function staysUnder512(t, files, route, steps) {
  const at = folderWith(t, files);
  const args = ['--import', REPORT_PEAK, POLICY_BIN, 'serve', '-p', at(), '--plain-http', '--host=127.0.0.1'];
  const env = { PATH: dirname(programPath('opa')), HOME: folderWith(t)() };
  const server = spawn(process.execPath, [...args, '--port=0'], { env });
  t.teardown(() => server.kill('SIGKILL'));
  const errors = server.stderr.toArray();
  let output = '';
  server.stdout.on('data', (chunk) => (output += chunk));
  const [, port] = await until(() => /"port":(\d+)/.exec(output));
  const post = (body) => send(`http://127.0.0.1:${port}/${route}?timeout=30s`, body);

  for (const [make, expected] of steps) {
    const body = Buffer.from(make());
    const replies = await Promise.allSettled([post(body), post(body)]);
    t.true(replies.some(({ value }) => value?.status === expected));
  }
  t.true((await post(reviewFor(configMap('c')))).response.allowed);
  server.kill();
  await once(server, 'exit');
  const peak = Math.round(Number((await errors).join('')) / 1024);
  t.log(`${peak} MiB`);
  t.true(peak < 512);
}

test('mutating stays under 512 MiB', (t) => {
  const labelling = (name) => policyOn(name, { mutate: { set: { metadata: { labels: { [name]: 'set' } } } } });
  return staysUnder512(t, { 'a.json': labelling('a'), 'b.json': labelling('b') }, 'mutate', [
    [FILLS_A_MODULE, 400],
    [LONGEST_TEXT('c'), 200],
    [WIDEST_TEXT('c'), 200],
    [MOST_SHAPES, 200],
    [() => review('c', repeated('{}', 1e6)), 400],
  ]);
});

test('host functions and messages stay under 512 MiB', (t) => {
  const files = {
    'a.json': policyOn('a', { validate: "toJson(object) != ''" }),
    'b.json': policyOn('b', { validate: "object.metadata.name != 'quoted'", message: '{{ object.data[1] }}' }),
  };
  return staysUnder512(t, files, 'validate', [
    [FILLS_A_MODULE, 400],
    [LONGEST_TEXT('quoted'), 200],
    [WIDEST_TEXT('quoted'), 200],
    [() => review('c', repeated('{}', 230_000)), 200],
    [() => review('c', repeated('0', 1.9e6)), 200],
  ]);
});

test('Rego stays under 512 MiB', (t) => {
  const greedy = `package kubernetes.admission
    import rego.v1
    text := input.request.object.data[1]
    deny contains "never" if count([concat("", [text, format_int(n, 10)]) | some n in numbers.range(1, 99)]) < 0`;
  return staysUnder512(t, { 'greedy.rego': greedy }, 'validate', [
    [FILLS_A_MODULE, 400],
    [LONGEST_TEXT('c'), 200],
    [() => review('c', repeated('{}', 2e6)), 200],
  ]);
});
