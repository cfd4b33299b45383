import { spawnSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { relative } from 'node:path';
import test from 'ava';
import { readDocuments } from '#src/documents/read.js';
import { folderWith } from '../support/cli.js';
import { HEAD } from '../support/yaml-forms.js';

function read(path, names = [''], options) {
  const { documents, diagnostics, skipped } = readDocuments(names.map(path), options);
  const short = (file) => relative(path(), file);
  return {
    files: documents.map(({ file }) => short(file)),
    skipped: skipped.map(short),
    problems: diagnostics.map(({ position, message }) =>
      position ? `${short(position.file)}:${position.line}` : message.replace(`${path()}/`, ''),
    ),
  };
}

test('a folder is read in order of name, and what is no manifest is counted', (t) => {
  const path = folderWith(t, {
    'b.yml': HEAD,
    'a/z.YAML': HEAD,
    'B.json': { apiVersion: 'v1', kind: 'Pod' },
    '.dot.yaml': HEAD,
    '.github/ci.yaml': HEAD,
    'README.md': HEAD,
    'comments.yaml': '# nothing\n',
    'kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n',
    'node_modules/a.yaml': HEAD,
    'patch.yaml': '- op: add\n',
    'values.yaml': 'kind: Deployment\na: 1\na: 2\n',
  });
  t.deepEqual(read(path), {
    files: ['.dot.yaml', 'B.json', 'a/z.YAML', 'b.yml'],
    skipped: [
      '.github',
      'README.md',
      'comments.yaml',
      'kustomization.yaml',
      'node_modules',
      'patch.yaml',
      'values.yaml',
    ],
    problems: [],
  });
  t.deepEqual(read(path, ['README.md', '.github']).files, ['README.md', '.github/ci.yaml']);
  t.deepEqual(read(path, ['patch.yaml']).problems, ['patch.yaml:1']);
  t.true(read(path, [''], { anyMap: true }).files.includes('values.yaml'));
});

test("a chart's templates are skipped, and its plain manifests are read", (t) => {
  const template = `${HEAD}{{- if .Values.a }}\n`;
  const path = folderWith(t, {
    'chart/Chart.yaml': 'apiVersion: v2\nname: chart\n',
    'chart/templates/plain.yaml': HEAD,
    'chart/templates/sub/a.yaml': template,
    'templates/a.yaml': template,
  });
  t.deepEqual(read(path), {
    files: ['chart/templates/plain.yaml'],
    skipped: ['chart/Chart.yaml', 'chart/templates/sub/a.yaml'],
    problems: ['templates/a.yaml:4'],
  });
});

test('a broken file is an error, and the rest are still read', (t) => {
  const path = folderWith(t, {
    'a.yaml': 'a: [1\n',
    'b.yaml': 'kind: Pod\nmetadata: {name: a}\n',
    'c.json': [{ apiVersion: 'v1', kind: 'Pod' }],
    'd.yaml': `${HEAD}---\nstray: 1\n`,
    'huge.yaml': '',
  });
  truncateSync(path('huge.yaml'), 2 ** 30);
  symlinkSync('nowhere', path('link.yaml'));
  t.deepEqual(read(path, ['absent.yaml', '']), {
    files: ['d.yaml'],
    skipped: [],
    problems: [
      'cannot read absent.yaml: no such file or directory',
      ...['a.yaml:1', 'b.yaml:1', 'c.json:1', 'd.yaml:5'],
      'cannot read huge.yaml: the file is larger than the limit of 64 MiB',
      'cannot read link.yaml: no such file or directory',
    ],
  });
});

test('a List cannot pass for a kustomization', (t) => {
  const list = { apiVersion: 'kustomize.config.k8s.io/v1', kind: 'List', items: [{ apiVersion: 'v1', kind: 'Pod' }] };
  t.deepEqual(read(folderWith(t, { 'a.json': list })).files, ['a.json']);
});

test('links are followed, but not round a loop', (t) => {
  const path = folderWith(t, { 'in/a.yaml': HEAD, 'out/b.yaml': HEAD });
  symlinkSync('.', path('in/loop'));
  symlinkSync('../out', path('in/out'));
  t.deepEqual(read(path, ['in']).files, ['in/a.yaml', 'in/out/b.yaml']);
});

test('a mounted ConfigMap is read once', (t) => {
  const path = folderWith(t, { '..2026_01_01/a.yaml': HEAD });
  symlinkSync('..2026_01_01', path('..data'));
  symlinkSync('..data/a.yaml', path('a.yaml'));
  t.deepEqual(read(path).files, ['a.yaml']);
});

test('- is standard input, however long', (t) => {
  const script = `import { readDocuments } from '#src/documents/read.js';
    const { documents } = readDocuments(['-']);
    console.log(documents.length, documents[0].file);`;
  const options = { input: `${HEAD}---\n`.repeat(3000), encoding: 'utf8', cwd: import.meta.dirname };
  t.is(spawnSync(process.execPath, ['--input-type=module', '-e', script], options).stdout, '3000 <stdin>\n');
});
