// A manifest, a policy and a suite, as people really save them.
import test from 'ava';
import { parseDocuments } from '#src/documents/read.js';
import { folderWith, policy } from '../support/cli.js';
import { lastLine } from '../support/manifests.js';

const CLEAN = {
  'policy.yaml': `apiVersion: tollgate.dev/v1
kind: Policy
metadata:
  name: images
spec:
  match:
    kinds: ["Pod"]
  rules:
    - name: registry
      forEach: containers
      validate: |
        item.image
          .startsWith('registry.example.com/')
      message: "{{ item.image }} is not trusted, café"
`,
  'pod.yaml': `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: "redis:7"
`,
  'test.yaml': `apiVersion: tollgate.dev/v1
kind: PolicyTest
metadata:
  name: images
spec:
  policies: ["policy.yaml"]
  cases:
    - name: redis is denied
      object: pod.yaml
      expect:
        allowed: false
        message: "redis:7 is not trusted, café"
`,
};

const utf16 = (text) => Buffer.from(text, 'utf16le');
const asJson = (text) => JSON.stringify(parseDocuments(text, 'clean').documents[0].value, null, '\t');

const SAME = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'a UTF-8 BOM': (text) => `\ufeff${text}`,
  'UTF-16 LE and CRLF': (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16 BE': (text) => utf16(`\ufeff${text}`).swap16(),
  'no last line end': (text) => text.trimEnd(),
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'blank lines': (text) => `\n\n${text.replaceAll('\n', '\n\n')}`,
  'wider indentation': (text) => text.replace(/^(?= )/gm, '  '),
  'spaces around colons': (text) => text.replace(/^( *\w+): /gm, '$1 :   '),
  'single quotes': (text) => text.replaceAll('"', "'"),
  'quoted keys': (text) => text.replace(/^([ -]*)(\w+):/gm, '$1"$2":'),
  'comments and separators': (text) => `# Title\n--- # first\n${text.replace('spec:', 'spec: # why')}...\n---\n# End\n`,
  'JSON with tabs': asJson,
};

const REFUSED = {
  'tabs for indentation': [(text) => text.replaceAll('  ', '\t'), /tab/i],
  'UTF-16 without a BOM': [utf16, /UTF-16/],
};

async function resultsWith(t, name, save) {
  const at = folderWith(t, { ...CLEAN, [name]: save(CLEAN[name]) });
  const manifests = await policy(['test', '-p', at('policy.yaml'), at('pod.yaml')]);
  return { manifests, suite: await policy(['test', at('test.yaml')]) };
}

for (const [title, save] of Object.entries(SAME)) {
  test(`${title}: the same result as the clean file`, async (t) => {
    for (const name of Object.keys(CLEAN)) {
      const { manifests, suite } = await resultsWith(t, name, save);
      t.like(manifests, { code: 1, stderr: '' }, name);
      t.regex(manifests.stdout, /deny images\/registry: redis:7 is not trusted, café\n/, name);
      t.deepEqual([suite.code, lastLine(suite.stdout)], [0, '1 passed, 0 failed'], name);
    }
  });
}

for (const [title, [save, cause]] of Object.entries(REFUSED)) {
  test(`${title}: a message that names the file and the cause`, async (t) => {
    for (const name of Object.keys(CLEAN)) {
      const { code, stderr } = (await resultsWith(t, name, save)).suite;
      t.is(code, 2);
      t.true(stderr.includes(`${name}:`));
      t.regex(stderr, cause);
    }
  });
}
