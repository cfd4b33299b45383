import test from 'ava';
import { documentOf, parseDocuments } from '#src/documents/read.js';
import { HEAD } from '../support/yaml-forms.js';

const documentsOf = (text) => parseDocuments(text, 'f.yaml', { anyMap: true }).documents;
const place = ({ line, column }) => `${line}:${column}`;

const POD = `# comment
---
base: &base
  image: nginx
  tty: true
list:
- *base
- <<: *base
  tty: "no"
empty:
twice: 1
twice: 2
`;

for (const [name, lineEnd] of Object.entries({ LF: '\n', CRLF: '\r\n' })) {
  test(`finds keys and values through aliases, merges and duplicates, with ${name}`, (t) => {
    const [document] = documentsOf(POD.replaceAll('\n', lineEnd));
    const at = (path, options) => place(document.locate(path, options));
    t.deepEqual(document.locate(['base', 'tty']), { file: 'f.yaml', line: 5, column: 8, sourceLine: '  tty: true' });
    t.is(at([]), '3:1');
    t.is(at(['base', 'tty'], { key: true }), '5:3');
    t.is(at(['list', 0]), '7:3');
    t.is(at(['list', 0, 'image']), '4:10');
    t.is(at(['list', 1, 'image']), '4:10');
    t.is(at(['list', 1, 'tty']), '9:8');
    t.is(at(['empty']), '10:1');
    t.is(at(['twice']), '12:8');
    t.is(at(['base', 'absent', 3]), '3:1');
    t.is(at(['list', 1, 'absent']), '8:3');
    t.is(place(document.child(['list', 1]).locate(['tty'], { key: true })), '9:3');
  });
}

test('finds the items of a List, and each of several JSON objects', (t) => {
  const [, item] = documentsOf('apiVersion: v1\nkind: PodList\nitems:\n- spec: {}\n- spec:\n    hostPID: true\n');
  t.is(place(item.locate(['spec', 'hostPID'])), '6:14');
  t.is(place(item.locate(['kind'])), '5:3');
  const [, second] = documentsOf('{"a": 1}\n{\n\t"a": [1, {"b": "c"}]\n}');
  t.is(place(second.locate(['a', 1, 'b'], { key: true })), '3:12');
});

test('finds a value after brackets that close under their key', (t) => {
  const [document] = documentsOf(`${HEAD}x: [\n  a,\n  b\n]\nz: 1\n`);
  t.deepEqual(
    [['x', 1], ['z']].map((path) => place(document.locate(path))),
    ['6:3', '8:4'],
  );
});

const STYLES = {
  plain: 'x: first &&\n  second\n\n    HERE || last',
  'single-quoted': "x: 'it''s ''a''\n  b HERE'",
  'double-quoted': 'x: "\\"a\\"\\n\\t\\u00e9\\U0001F600\\x41 😀 \\\n  \\ b\n\n  HERE"',
  literal: 'x: | # HER\n  a\n\n    # b\n  c HERE\n',
  folded: 'x: >-\n\n  a\n  b\n     c\n\n  d HERE e\n',
  'indented literal': 'x: |2\n     a\n  HERE\n',
  anchored: 'z: &a !!str >\n  a\n  HERE\nx: *a',
};

for (const [style, source] of Object.entries(STYLES)) {
  test(`an offset into a ${style} scalar is at its own line and column`, (t) => {
    for (const lineEnd of ['\n', '\r\n']) {
      const [, document] = documentsOf(`${HEAD}---\n${source}`.replaceAll('\n', lineEnd));
      const offset = document.value.x.indexOf('HERE');
      const { column, sourceLine } = document.locate(['x'], { offset });
      t.is(sourceLine.slice(column - 1, column + 3), 'HERE');
      t.is(document.locate(['x'], { offset: offset + 4 }).column, column + 4);
    }
  });
}

test('an offset at the end of a block is just past its last character', (t) => {
  const [document] = documentsOf('x: |\n  a &&\n\nz: 1\n');
  t.is(place(document.locate(['x'], { offset: document.value.x.length })), '2:7');
});

test('an object from no file is at line 1 throughout', (t) => {
  const child = documentOf({ spec: { a: 1 } }, 'cluster').child(['spec']);
  t.deepEqual([child.value, child.locate(['a'])], [{ a: 1 }, { file: 'cluster', line: 1, column: 1 }]);
});
