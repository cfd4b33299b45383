// What is worked out from Rego's text, and what is refused before opa is needed.
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { createTar } from 'nanotar';
import { documentOf } from '#src/documents/read.js';
import { inventoryOf } from '#src/formats/gatekeeper/inventory.js';
import { regoDocument } from '#src/formats/rego/files.js';
import { outlineAt, readingsOf } from '#src/formats/rego/outline.js';
import { folderWith, policy } from '../support/cli.js';
import { pod, template } from '../support/gatekeeper.js';

const outlineOf = (text) => outlineAt(regoDocument(text, 'p.rego'), ['content']);

test('rules are found in both versions of the syntax, and not in comments, strings or bodies', (t) => {
  const outline = outlineOf(`package a.b["c-d"]
import future.keywords.in
contains(list, item) { item in list }
# deny_comment contains 1
text := \`
deny_raw contains 1 {\`
  deny contains msg if {
deny_inner
}
default warn := false
violation[{"msg": "}"}] { true } deny_same_line[x] { x := 1 }
deny_function(x) if x
deny_flag if
  deny_condition
shown := $"{concat("}", [input.a])} \\{ # {input.b}"
either := {1} | {2}
maybe = [1] { true }
last := 1 if true`);
  t.deepEqual(outline.package, ['a', 'b', 'c-d']);
  t.deepEqual(
    outline.rules.map(({ name, form }) => `${name} ${form}`),
    [
      ...[
        'contains function',
        'text value',
        'deny collection',
        'warn value',
        'violation collection',
        'deny_same_line collection',
      ],
      ...[
        'deny_function function',
        'deny_flag boolean',
        'shown value',
        'either value',
        'maybe conditional',
        'last conditional',
      ],
    ],
  );
  t.deepEqual(
    readingsOf([outline], 'input').map(({ rest }) => rest),
    [['a'], ['b']],
  );
});

test('references are followed through imports, brackets and object.get', (t) => {
  const outline = outlineOf(`package p
import input.request as asked
r { asked.object; input["request"].name; object.get(input, "request", {}); other.input.request }`);
  const readings = readingsOf([outline], 'input', 'request');
  t.deepEqual(
    readings.map(({ rest }) => rest),
    [['object'], ['name'], []],
  );
  t.like(readings[0].position(), { file: 'p.rego', line: 3, column: 5 });
});

function inventory(body, { annotation, synced } = {}) {
  const annotations = annotation && { 'metadata.gatekeeper.sh/requires-sync-data': annotation };
  const document = documentOf(template({}, { annotations }), 'template.yaml');
  return inventoryOf(document, [outlineOf(`package p\n${body}`)], synced).map(
    ({ apiVersion, kind, ownNamespace }) => `${apiVersion} ${kind}${ownNamespace ? ' nearby' : ''}`,
  );
}

test('the kinds of data.inventory come from the Rego, else from the annotation and SyncSets', (t) => {
  t.deepEqual(inventory('r { input.data.inventory }'), []);
  t.deepEqual(inventory('r { data.inventory.cluster["a.io/v1"].Widget[_] }'), ['a.io/v1 Widget']);
  t.deepEqual(inventory('import data.inventory\nr { inventory.namespace[_][_]["Service"][_] }'), ['v1 Service']);
  t.deepEqual(inventory('r { data.inventory.namespace[_]["extensions/v1beta1"].Ingress }'), [
    'networking.k8s.io/v1 Ingress',
  ]);

  const anyKind = 'r { data.inventory.namespace[_]["apps/v1"][input.kind] }';
  const annotation = '"[[{"groups": ["apps", "batch"], "versions": ["v1"], "kinds": ["Deployment"]}]]"\n';
  t.deepEqual(inventory(anyKind, { annotation }), ['apps/v1 Deployment']);
  t.deepEqual(inventory(anyKind, { synced: [{ apiVersion: 'apps/v1', kind: 'DaemonSet' }] }), ['apps/v1 DaemonSet']);
  t.throws(() => inventory(anyKind), { message: /^p\.rego:2:5: error: cannot tell which kinds/ });
  t.throws(() => inventory('r { all := data.inventory }'), { message: /cannot tell which kinds/ });
  t.throws(() => inventory(anyKind, { annotation: '[1]' }), { message: /is not a list of lists/ });
});

test("only the request's namespace is listed where the Rego surely reads no other", (t) => {
  const read = (namespace) => `data.inventory.namespace[${namespace}].v1.Secret[_]`;
  const alias = 'o := input.review.object\n';
  for (const body of [read('input.review.namespace'), alias + read('o.metadata.namespace')]) {
    t.deepEqual(inventory(`r {\n${body}\n}`), ['v1 Secret nearby']);
  }
  for (const body of [
    `${read('input.review.namespace')}\n${read('_')}`,
    `${read('input.review.namespace')} with input as {}`,
    `o := input.review.object.spec.target\n${read('o.metadata.namespace')}`,
    `n := input.review.namespace + 1\n${read('n')}`,
    `${alias}[1 | some o in input.others; ${read('o.metadata.namespace')}]`,
    `[1 | ${alias}]\n${read('o.metadata.namespace')}`,
  ]) {
    t.deepEqual(inventory(`r {\n${body}\n}`), ['v1 Secret'], body);
  }
});

const bundleOf = (files) => gzipSync(createTar(Object.entries(files).map(([name, data]) => ({ name, data }))));
const RULE = 'package main\ndeny contains "no" if true';
const REFUSED = {
  'Rego with no rule to run': ['p.rego', 'package main\nallow := true', /p\.rego:1:1: error: the Rego has no `deny`/],
  'a deny that gives no messages': [
    'p.rego',
    'package main\n\ndeny if true',
    /p\.rego:3:1: error: `deny` gives no messages/,
  ],
  'a binary .rego file': ['p.rego', 'package\0', /cannot read .*p\.rego: the file holds NUL bytes/],
  'a bundle that is no archive': ['b.tar.gz', 'text', /b\.tar\.gz:1:1: error: not a readable \.tar\.gz file/],
  'a bundle for another target': ['b.tar.gz', bundleOf({ 'p.rego': RULE }), /has no policy\.wasm: build it with/],
  'a bundle with a damaged module': [
    'b.tar.gz',
    bundleOf({ 'p.rego': RULE, 'policy.wasm': 'x' }),
    /not a module made by/,
  ],
  'a bundle that unpacks too far': ['b.tar.gz', gzipSync(Buffer.alloc(65 << 20), { level: 1 }), /more than 64 MiB/],
};

for (const [title, [name, content, message]] of Object.entries(REFUSED)) {
  test(`refused at load: ${title}`, async (t) => {
    const at = folderWith(t, { [`policies/${name}`]: content, 'pod.json': pod() });
    for (const path of [at('policies'), at(`policies/${name}`)]) {
      const { code, stderr } = await policy(['test', '-p', path, at('pod.json')]);
      t.is(code, 2);
      t.regex(stderr, message);
    }
  });
}
