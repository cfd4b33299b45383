import { loadPolicy } from '@open-policy-agent/opa-wasm';
import test from 'ava';
import { Event } from '#src/compiler/layout.js';
import { InputError } from '#src/documents/diagnostic.js';
import { Engine } from '#src/engine/engine.js';
import { moduleOf, reviewText } from '../support/cel.js';
import { check, policy } from '../support/rules.js';

const build = (source) => moduleOf([policy('a', check(source))]);
const edited = (bytes, from, to) => Buffer.from(Buffer.from(bytes).toString('latin1').replaceAll(from, to), 'latin1');
const load = (bytes) => new Engine([bytes], { facts: {} });

test('opa-wasm alone loads and evaluates a module', async (t) => {
  const loaded = await loadPolicy(build('object.ok'));
  const eventsFor = (ok) =>
    loaded
      .evaluate(JSON.parse(reviewText({ object: { ok } })), 'validate')[0]
      .result.slice(1)
      .map(([event]) => event);
  t.deepEqual(eventsFor(true), [Event.Matched]);
  t.deepEqual(eventsFor(false), [Event.Matched, Event.Violation, Event.Summary]);
});

test('the same rules give the same bytes', (t) => {
  t.deepEqual(build('object.a.matches("x+")'), build('object.a.matches("x+")'));
});

test('a host function that is missing is refused at load, by name (open-policy-agent/npm-opa-wasm#22)', (t) => {
  t.throws(() => load(edited(build('sha256("a") == ""'), 'sha256', 'sha999')), {
    instanceOf: InputError,
    message: /`sha999`/,
  });
});

test('a module of a later format, of another compiler, or damaged is refused with the reason', (t) => {
  const bytes = build('true');
  t.throws(() => load(edited(bytes, '"format":1', '"format":2')), { instanceOf: InputError, message: /has format 2/ });
  t.throws(() => load(bytes.subarray(0, 8)), { instanceOf: InputError, message: /not written by `policy build`/ });
  t.throws(() => load(bytes.subarray(0, 999)), { instanceOf: InputError, message: /not a valid WebAssembly module/ });
  t.throws(() => load(edited(bytes, '"groups":', '"groups"!')), { instanceOf: InputError, message: /damaged/ });
});
