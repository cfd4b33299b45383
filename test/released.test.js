// What users stored with a release must open in every later one. Never change or rebuild these fixtures.
import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { FORMAT_VERSION } from '#src/compiler/manifest.js';
import { folderWith, policy } from './support/cli.js';

const RELEASED = join(import.meta.dirname, 'fixtures', 'released');

test('the current format has its fixtures', (t) => {
  t.true(readdirSync(RELEASED).includes(`format-${FORMAT_VERSION}`));
});

for (const format of readdirSync(RELEASED)) {
  for (const stored of ['policies.wasm', 'policies.yaml']) {
    test(`${stored} of ${format} passes the suite that was stored with it`, async (t) => {
      const at = folderWith(t, {});
      cpSync(join(RELEASED, format), at(''), { recursive: true });
      writeFileSync(at('test.yaml'), readFileSync(at('test.yaml'), 'utf8').replace('policies.wasm', stored));
      const { code, stdout, stderr } = await policy(['test', at('test.yaml')]);
      t.deepEqual({ code, stderr }, { code: 0, stderr: '' });
      t.regex(stdout, /^[1-9]\d* passed, 0 failed\n$/m);
    });
  }
}
