import test from 'ava';
import fc from 'fast-check';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { parseDocuments } from '#src/documents/read.js';
import { configMap, FORMS, HEAD, SCALARS } from '../support/yaml-forms.js';

const values = (input, options) => parseDocuments(input, 'f.yaml', options).documents.map(({ value }) => value);
const rendered = (input) => parseDocuments(input, 'f.yaml').diagnostics.map(renderDiagnostic).join('\n');

for (const { name, input, objects, warning, error } of FORMS) {
  test(`reads ${name} as kubectl does`, (t) => {
    const { diagnostics } = parseDocuments(input, 'f.yaml');
    if (error) t.regex(diagnostics.find(({ severity }) => severity === 'error').message, error);
    else {
      t.deepEqual(values(input), objects);
      t.deepEqual(
        diagnostics.map(({ severity }) => severity),
        warning ? ['warning'] : [],
      );
      if (warning) t.regex(diagnostics[0].message, warning);
    }
  });
}

test('scalars mean what they mean to kubectl (cdk8s-team/cdk8s#348, kyverno/kyverno#17526)', (t) => {
  for (const [text, value, key] of SCALARS) {
    t.is(values(`${HEAD}x: ${text}\n`)[0].x, value, text);
    if (key !== undefined) t.deepEqual(Object.keys(values(`${HEAD}x:\n  ${text}: 1\n`)[0].x), [key], text);
  }
});

test('a label or an annotation with no value is empty text', (t) => {
  const [{ metadata }] = values(HEAD.replace('a}', 'a, labels: {k: }, annotations: {l: ~}}'));
  t.deepEqual(metadata, { name: 'a', labels: { k: '' }, annotations: { l: '' } });
});

test('__proto__ is a key like any other', (t) => {
  const [{ x }] = values(`${HEAD}x: [&a {__proto__: {b: 1}, constructor: 2}, {<<: *a}]\n`);
  for (const map of x) {
    t.deepEqual(Object.keys(map), ['__proto__', 'constructor']);
    t.is(map.b, undefined);
  }
});

test('text that kubectl and YAML 1.2 would read as different fields is refused', (t) => {
  for (const hidden of ['\u0085', '\u2028', '\u2029']) {
    t.regex(rendered(`${HEAD}# note${hidden}hostPID: true\n`), /f.yaml:4:7: error: an invisible character/);
  }
  t.regex(rendered(`${HEAD}spec: {?hostPID: true}\n`), /4:8: error: .* inside brackets/);
  t.regex(rendered(`${HEAD}spec: {hostPID:, a: 1}\n`), /4:8: error: .* inside brackets/);
  t.regex(rendered(`${HEAD}x: &a:b c\n`), /4:4: error: an anchor's name/);
  t.regex(rendered(`${HEAD}---\n${HEAD}`.replaceAll('\n', '\r')), /4:1: error: .* lone carriage return/);
});

test('a broken document is reported at its place in the file, and the others are read', (t) => {
  const input = `${HEAD}---\n${HEAD}x: a ? b : c\n---\n${HEAD}`;
  t.is(values(input).length, 2);
  t.is(
    rendered(input),
    [
      'f.yaml:8:10: error: invalid YAML: bad indentation of a mapping entry',
      '  8 | x: a ? b : c',
      '    |          ^',
      '  help: quote a value that holds `: `, or write it as a `>-` block',
    ].join('\n'),
  );
});

test('common slips name their cause', (t) => {
  t.regex(rendered(`\`\`\`yaml\n${HEAD}\`\`\`\n`), /Markdown code block/);
  t.regex(rendered(HEAD.replace('kind: ', 'kind:\u00a0')), /no-break space/);
  t.regex(rendered('// a pod\n{\n  "kind": "Pod"\n}\n'), /invalid JSON[^]*remove the comments/);
  t.regex(rendered(`${HEAD}x:\n\ty: 1\n`), /5:\d+: error[^]*indent with spaces/);
  t.regex(rendered(`${HEAD}x: {{ .Values.x }}\n`), /4:5: error[^]*helm template/);
  t.regex(rendered(`${HEAD}x: [a,\ny: 1\n`), /4:4: error: this `\[` is never closed/);
  t.regex(rendered(`${HEAD}x: !has(object.spec)\n`), /4:4: warning[^]*quote the value/);
  t.regex(
    rendered('apiversion: v1\nkind: Pod\n'),
    /1:1: error: .*`apiVersion` is missing[^]*did you mean `apiVersion`/,
  );
  t.regex(rendered('{"kind": "Pod",\n "a": 1 "b": 2}'), /2:\d+: error: invalid JSON/);
});

test("no message shows a Secret's content (kyverno/kyverno#1436)", (t) => {
  const bodies = [
    'k: hunter2: x',
    'k: *hunter2',
    'k: "hunter2',
    'k: !hunter2^ x',
    'k: !hunter2!x y',
    'k: a\n  k: hunter2',
  ];
  for (const head of ['apiVersion: v1\nkind: Secret\n', 'apiVersion: v1\nkind Secret\n', '']) {
    for (const body of bodies) {
      const text = rendered(`${head}data:\n  ${body}\n`);
      t.regex(text, /f\.yaml:\d+:\d+/);
      t.notRegex(text, /hunter2/);
    }
  }
  const secret = { apiVersion: 'v1', kind: 'Secret', data: { k: 'hunter2' } };
  const pod = configMap('a', { data: { k: 1 } });
  for (const input of [{ apiVersion: 'v1', kind: 'List', items: [secret, pod] }, [secret, pod]]) {
    const text = Array.isArray(input) ? input.map((item) => JSON.stringify(item)).join('') : JSON.stringify(input);
    t.notRegex(rendered(text), /hunter2/);
    for (const document of parseDocuments(text, 'f').documents) t.is(document.locate(['data']).sourceLine, undefined);
  }
});

test('anyMap keeps maps that are not Kubernetes objects', (t) => {
  t.deepEqual(values('name: suite\npolicies: [a.yaml]\n', { anyMap: true }), [{ name: 'suite', policies: ['a.yaml'] }]);
  t.deepEqual(values('name: suite\n'), []);
});

test('an alias bomb is refused, in one document or spread over many', (t) => {
  const bomb = (levels) =>
    `${HEAD}l0: &l0 []\n${Array.from({ length: levels }, (_, i) => `l${i + 1}: &l${i + 1} [${`*l${i},`.repeat(9)}]\n`).join('')}`;
  t.regex(rendered(bomb(30)), /aliases expand this file by more than 16 MiB/);
  t.is(rendered(bomb(5)), '');
  t.regex(rendered(`${bomb(5)}---\n`.repeat(100)), /aliases expand/);
  t.regex(rendered(`${HEAD}a: &a ${'x'.repeat(1e6)}\nb: [${'*a,'.repeat(20)}]\n`), /aliases expand/);
});

test('deep nesting is refused, also when aliases build it', (t) => {
  const nested = (depth, inner = '') => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`;
  t.is(rendered(`${HEAD}x: ${nested(199, '1')}\n`), '');
  t.regex(rendered(`${HEAD}x: ${nested(200)}\n`), /nest more than 200 deep/);
  t.regex(rendered(`{"x": ${nested(100_000)}}`), /nest more than 200 deep/);
  t.regex(rendered(`${HEAD}x: &x ${nested(150)}\nz: ${nested(150, '*x')}\n`), /nest more than 200 deep/);
});

test('too much input is refused before it is parsed', (t) => {
  t.regex(rendered(Buffer.alloc(64 * 2 ** 20 + 1)), /larger than the limit of 64 MiB/);
  t.regex(rendered(`x: [${'1,'.repeat(5e6)}]`), /limit of 5 million/);
});

test('a flood of diagnostics is cut short, and warnings do not crowd out an error', (t) => {
  const { diagnostics } = parseDocuments(`${HEAD}${'x: 1\n'.repeat(500)}---\n[\n`, 'f');
  t.is(diagnostics.length, 102);
  t.regex(diagnostics[100].message, /more than 100 warnings/);
  t.is(diagnostics[101].severity, 'error');
});

test('ordinary variants read the same as the clean file', (t) => {
  const clean = `${HEAD}data:\n  a: b c\n  script: |\n    one\n    two\n`;
  const variants = [
    clean.trimEnd(),
    `\n\n---\n${clean}\n\n---\n`,
    `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${clean.replaceAll('\n', '\r\n')}`, 'utf16le'),
    clean.replace(/^(?=.)/gm, '    '),
    clean.replace(/^ +/gm, '$&$&'),
    clean.replace(/: (?=\w)/g, ' :\t '),
    clean.replace(/(v1|b c|data:)$/gm, '$1  \t'),
    clean.replace(/(\w+): (v1|b c)/g, `"$1": '$2' # note`),
    JSON.stringify(values(clean)[0], null, '\t').replaceAll('\n', '\r\n'),
  ];
  for (const variant of variants) t.deepEqual(values(variant), values(clean), String(variant));
});

test('no input makes the reader throw', (t) => {
  const tokens = [
    ...'\n\n\n    :-?#[]{},"\'|>\\\t\r',
    ': ',
    '- ',
    'a',
    '1',
    '&a ',
    '*a',
    '<<: ',
    '!!int ',
    '---',
    '...',
    '%',
  ];
  const soup = fc.array(fc.constantFrom(...tokens), { maxLength: 25, size: 'max' }).map((parts) => parts.join(''));
  const reads = (head, text) => {
    const { documents, diagnostics } = parseDocuments(head + text, 'f', { anyMap: true });
    const positions = [
      ...documents.map((each) => each.locate(['a'], { offset: 1 })),
      ...diagnostics.map((each) => each.position),
    ];
    return positions.every(({ line, column }) => line >= 1 && column >= 1);
  };
  t.notThrows(() => fc.assert(fc.property(fc.constantFrom('', HEAD, 'a: '), soup, reads), { seed: 1, numRuns: 5000 }));
});
