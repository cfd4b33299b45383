import { readFileSync, writeFileSync } from 'node:fs';
import test from 'ava';
import { Event, Fault, Wire, CLOCK, Clock, CURRENT_RULE, Entrypoint } from '#src/compiler/layout.js';
import { InputError } from '#src/documents/diagnostic.js';
import { Engine } from '#src/engine/engine.js';
import { compilePolicies } from '#src/engine/load.js';
import { folderWith, policy } from '../support/cli.js';

const document = (kind, name, spec) => ({ apiVersion: 'tollgate.dev/v1', kind, metadata: { name }, spec });
const load = (...paths) => compilePolicies(paths, { mode: 'offline' });

async function built(t) {
  const at = folderWith(t, {
    'a/security.json': document('Policy', 'security', { use: 'pod-security' }),
    'a/workload.json': document('Workload', 'runs', {
      group: 'example.com',
      kind: 'Run',
      pods: [{ spec: '$.spec.pod' }],
    }),
    'b/tolerations.json': document('Policy', 'tolerations', { use: 'toleration-rbac' }),
  });
  for (const name of ['a', 'b']) await policy(['build', '-p', at(name), '-o', at(`${name}.wasm`)]);
  return at;
}

test('a built module holds no path of the machine, so two folders give the same bytes', async (t) => {
  const [first, second] = [await built(t), await built(t)].map((at) => readFileSync(at('a.wasm')));
  t.true(first.equals(second));
  t.false(first.includes(process.cwd()));
});

test('a built module with any byte changed, cut off or added is refused', async (t) => {
  const at = await built(t);
  const good = readFileSync(at('a.wasm'));
  const damaged = [Buffer.concat([good, Buffer.of(0, 1, 0)]), good.subarray(0, -50)];
  for (let offset = 0; offset < good.length; offset += 1999) {
    damaged.push(good.with(offset, good[offset] ^ 1), good.subarray(0, offset));
  }
  for (const bytes of damaged) {
    writeFileSync(at('damaged.wasm'), bytes);
    await t.throwsAsync(load(at('damaged.wasm')), { instanceOf: InputError, message: /damaged\.wasm: / });
  }
});

test('several modules keep each other’s notes', async (t) => {
  const at = await built(t);
  const { modules, warnings } = await load(at('a.wasm'), at('b.wasm'));
  const { builtins, workloads } = new Engine(modules, { facts: {} }).notes;
  t.deepEqual([Object.keys(builtins), warnings], [['security', 'tolerations'], []]);
  t.deepEqual(
    ['Run', 'Pod'].map((name) => workloads.filter(({ kind }) => kind === name).length),
    [1, 1],
  );
});

test('source beside a module cannot replace or extend it, and a warning says so', async (t) => {
  const at = await built(t);
  const [twice, workload, ...more] = (await load(at('a.wasm'), at('a'))).warnings;
  t.regex(twice.message, /`security` is in the policy files and in .*a\.wasm: both apply/);
  t.regex(workload.message, /only the Workloads that they were built with/);
  t.deepEqual(more, []);
});

test('the numbers of format 1 keep their meaning, and new ones go after them', (t) => {
  const released = [
    [
      Event,
      `Malformed Summary Matched Selected NotMatched GroupError RuleError Violation Mutation Annotation Delegation
      Passed Skipped`,
    ],
    [
      Fault,
      `Message NoSuchKey IndexOutOfRange NotAnIndex NotBool NotIterable NotOptional NotMap DuplicateKey Overflow
      DivisionByZero ModulusByZero Unordered NotOrdered MixedList EmptyList NegativeDepth NoValue BadSelector Cycle
      TooCostly NoAuthor BadJson JsonTooDeep BadUtf8`,
    ],
    [Wire, 'List Int Uint Double DoubleText Bytes Map Optional Type Opaque Error JsonText'],
    [Entrypoint, 'validate mutate'],
    [Clock, 'None InTime Late'],
  ];
  for (const [numbers, names] of released)
    names.split(/\s+/).forEach((name, number) => t.is(numbers[name], number, name));
  t.deepEqual([CURRENT_RULE, CLOCK], [80, 92]);
});
