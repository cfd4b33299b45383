import test from 'ava';
import fc from 'fast-check';
import { unifiedDiff } from '#src/documents/diff.js';
import { editSection } from '#src/documents/printing/edit.js';
import { jsonEquals, parseJson, setKey, stringifyJson } from '#src/documents/json.js';
import { joinFiles, printDocuments, toYaml } from '#src/documents/print.js';
import { documentOf, parseDocuments } from '#src/documents/read.js';
import { text, value } from '../support/yaml-arbitraries.js';
import { configMap, HEAD } from '../support/yaml-forms.js';

const read = (input, file = 'f.yaml') => parseDocuments(input, file, { anyMap: true }).documents;
const copy = (item) => parseJson(stringifyJson(item));

function printed(input, change) {
  const changes = read(input).map((document, index) => {
    const changed = copy(document.value);
    change(changed, index);
    return { document, value: changed };
  });
  return printDocuments(changes)[0];
}

const EDITS = [
  ['a value keeps its comment', 'a:   1   # why\nb: 2\n', (o) => (o.a = 3), 'a:   3   # why\nb: 2\n'],
  ['a value keeps its quotes', `a: 'x'\nb: "x"\n`, (o) => (o.a = o.b = "it's"), `a: 'it''s'\nb: "it's"\n`],
  ['untouched scalars keep their spelling', 'a: 0644\nb: yes\n', (o) => (o.c = 1), 'a: 0644\nb: yes\nc: 1\n'],
  [
    'new text that kubectl would misread is quoted (eemeli/yaml#212)',
    'a: 1\n',
    (o) => (o.b = ['no', '0644', '1e3', '', 'plain', 9007199254740993n]),
    'a: 1\nb:\n- "no"\n- "0644"\n- "1e3"\n- ""\n- plain\n- 9007199254740993\n',
  ],
  [
    "new blocks follow the file's indentation",
    'a:\n    b:\n        - c\n# next\nd: {} # none\n',
    (o) => (o.a.e = o.d = { f: [{ g: 1, h: 2 }] }),
    'a:\n    b:\n        - c\n    e:\n        f:\n            - g: 1\n              h: 2\n# next\nd: # none\n    f:\n        - g: 1\n          h: 2\n',
  ],
  [
    'items are matched by name',
    'l:\n- name: a # first\n- name: b # second\n',
    (o) => (o.l = [{ name: 'new' }, { name: 'a', x: 1 }, { name: 'b' }]),
    'l:\n- name: new\n- name: a # first\n  x: 1\n- name: b # second\n',
  ],
  ['the first key of an item can go', 'l:\n- a: 1\n  b: 2\n', (o) => delete o.l[0].a, 'l:\n- b: 2\n'],
  ['an item can go', 'l:\n- a\n- b # gone\n# kept\n- c\n', (o) => o.l.splice(1, 1), 'l:\n- a\n# kept\n- c\n'],
  ['the last key can go', 'a:\n  b: 1\nc: 2\n', (o) => delete o.a.b, 'a: {}\nc: 2\n'],
  ['brackets stay', 'a: { b: 1, c: [x] }\n', (o) => o.a.c.push('y, z') && delete o.a.b, 'a: { c: [x, "y, z"] }\n'],
  ['lines of text become a block', 'a: x # why\n', (o) => (o.a = 'one\ntwo\n'), 'a: | # why\n  one\n  two\n'],
  ['CRLF stays', 'a: |\r\n  x\r\n\r\n', (o) => (o.b = { c: 1 }), 'a: |\r\n  x\r\nb:\r\n  c: 1\r\n\r\n'],
  ['untouched anchors stay', 'a: &x {k: 1}\nb: *x\n', (o) => (o.c = 1), 'a: &x {k: 1}\nb: *x\nc: 1\n'],
  [
    'a change under an alias stays there',
    'a: &x {k: 1}\nb: *x\nc: *x\n',
    (o) => (o.b.k = 2),
    'a: &x {k: 1}\nb:\n  k: 2\nc: *x\n',
  ],
  ['a change under an anchor stays there', 'a: &x {k: 1}\nb: *x\n', (o) => (o.a.k = 2), 'a: &x {k: 2}\nb:\n  k: 1\n'],
  [
    'the same change to both keeps the alias',
    'a: &x {k: 1}\nb: *x\n',
    (o) => (o.a.k = o.b.k = 2),
    'a: &x {k: 2}\nb: *x\n',
  ],
  [
    'a merged key is overridden',
    'a: &x {k: 1}\nb:\n  <<: *x\n',
    (o) => (o.b.k = 2),
    'a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n',
  ],
  [
    'a merged key can go',
    'a: &x {k: 1, l: 2}\nb:\n  <<: *x\n  m: 3\n',
    (o) => delete o.b.k,
    'a: &x {k: 1, l: 2}\nb:\n  m: 3\n  l: 2\n',
  ],
  [
    'JSON stays JSON',
    '{\n\t"a": 1\n}\n',
    (o) => (o.b = { c: ['no'] }),
    '{\n\t"a": 1,\n\t"b": {\n\t\t"c": [\n\t\t\t"no"\n\t\t]\n\t}\n}\n',
  ],
  ['an empty JSON map is filled', '{"a":{}}{"a":{}}', (o, index) => index && (o.a.b = 'c'), '{"a":{}}{"a":{"b": "c"}}'],
  [
    'documents of only comments, and separators, stay',
    '# Source: a\n--- # one\na: 1\n...\n---\n# Source: b\n---\na: 2',
    (o, index) => index && (o.b = 3),
    '# Source: a\n--- # one\na: 1\n...\n---\n# Source: b\n---\na: 2\nb: 3',
  ],
  [
    'a List stays a List, without what reading filled in',
    'apiVersion: v1\nkind: PodList\nitems:\n- &p\n  metadata: {labels: {a: ~}}\n- *p\n',
    (o, index) => index || (o.spec = { a: 1 }),
    'apiVersion: v1\nkind: PodList\nitems:\n- &p\n  metadata: {labels: {a: ~}}\n  spec:\n    a: 1\n- metadata:\n    labels:\n      a: null\n',
  ],
];

for (const [name, input, change, expected] of EDITS) test(name, (t) => t.is(printed(input, change).after, expected));

test('a document that cannot be edited in place is printed afresh', (t) => {
  t.is(printed('a: |+\n  x\nb: 1\n\nc: 2\n', (o) => delete o.b).after, 'a: |\n  x\nc: 2\n');
});

test('files are joined into one stream, whatever their form', (t) => {
  const json = JSON.stringify(configMap('j'));
  const documents = [...read(json + json, 'a'), ...read(HEAD.trimEnd(), 'b'), documentOf(configMap('c'), 'cluster')];
  const joined = joinFiles(printDocuments(documents.map((document) => ({ document, value: document.value }))));
  t.is(joined, `---\n${json}\n---\n${json}\n---\n${HEAD}---\n${toYaml(configMap('c'))}`);
});

test('the diff shows only the change', (t) => {
  const diff = unifiedDiff(printed('a: 1\nb: 2\nc: 3\nd: 4\ne: 5\n', (o) => (o.e = 6)));
  t.is(diff, '--- f.yaml\n+++ f.yaml\n@@ -2,4 +2,4 @@\n b: 2\n c: 3\n d: 4\n-e: 5\n+e: 6\n');
  t.is(unifiedDiff(printed('a: 1\n', () => {})), '');
});

test('toYaml reads back as its value', (t) => {
  const survives = (x) => jsonEquals(read(toYaml({ x }))[0].value, { x });
  t.notThrows(() => fc.assert(fc.property(value, survives), { seed: 1, numRuns: 1000 }));
  t.true(survives({ ['k'.repeat(2000)]: [1] }));
});

const MESSY = `# head
keep: 1 # kept
base: &base
  name: 'a' # name
  mode: 0644
  empty:
  list: &list [1, "two", {three: 3}, four: 4, ]
items:
  - *base
  - <<: [*base, {z: 1}]
    name: &name b
  -
  - - nested
    -   deep: !!str 1
        script: | # header
          one

          two

  # between
  - ? explicit
    : *list
    *name : >-
      folded
      text
flow: {
  a: plain
    text, # comment
  b, c: ,
  d: []
}
twice: 1
twice: {}
`;

const INPUTS = [MESSY, MESSY.replaceAll('\n', '\r\n'), JSON.stringify(read(MESSY)[0].value, null, 2)];
const operation = fc.record({
  where: fc.nat(),
  which: fc.nat(),
  how: fc.constantFrom('set', 'add', 'remove'),
  text,
  value,
});

function apply(root, { where, which, how, text: key, value: item }) {
  const containers = [root];
  for (const each of containers)
    containers.push(...Object.values(each).filter((inner) => inner && typeof inner === 'object'));
  const target = containers[where % containers.length];
  const keys = Object.keys(target).filter((name) => name !== 'keep');
  const index = which % (keys.length + Number(how === 'add') || 1);
  if (Array.isArray(target)) target.splice(index, Number(how !== 'add'), ...(how === 'remove' ? [] : [copy(item)]));
  else if (how === 'remove') Reflect.deleteProperty(target, keys[index]);
  else setKey(target, how === 'add' ? key : (keys[index] ?? key), copy(item));
}

test('any changes are made in place, and read back as the changed value', (t) => {
  const documents = INPUTS.map((input) => read(input)[0]);
  const editsInPlace = (which, operations) => {
    const wanted = copy(documents[which].value);
    for (const each of operations) apply(wanted, each);
    const edited = editSection(documents[which].origin.tree, wanted);
    if (!jsonEquals(read(edited)[0]?.value, wanted)) throw new Error(`${edited}\nis not\n${toYaml(wanted)}`);
    return which === 2 ? jsonEquals(parseJson(edited), wanted) : /^# head\s+keep: 1 # kept/.test(edited);
  };
  const property = fc.property(fc.nat(2), fc.array(operation, { maxLength: 5 }), editsInPlace);
  t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 1500 }));
});
