// Follows docs/tutorial.md from an empty folder: saves its files, runs its commands and compares what they print.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import test from 'ava';
import { folderWith, POLICY_BIN } from '../support/cli.js';

const STEP = /Save this as\s+`(?<file>[^`]+)`:\n\n```yaml\n(?<content>[^]*?)```|```console\n(?<session>[^]*?)```/g;

/** In the page, `…` stands for the rest of a line or, alone on one, for any lines. */
function patternOf(shown) {
  const literal = shown.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^…\n/gm, '(?:.*\\n)*').replaceAll('…', '.*')}$`);
}

test('the tutorial does what it says', (t) => {
  const at = folderWith(t);
  const page = readFileSync('docs/tutorial.md', 'utf8');
  const steps = [...page.matchAll(STEP)].map(({ groups }) => groups);
  t.is(steps.length, page.match(/^```\w/gm).length, 'every block of the page is a step');

  const env = { PATH: process.env.PATH, NODE: process.execPath, POLICY_BIN };
  for (const { file, content, session } of steps) {
    if (file) {
      mkdirSync(dirname(at(file)), { recursive: true });
      writeFileSync(at(file), content);
      continue;
    }
    for (const exchange of session.split(/^\$ /m).slice(1)) {
      const [, command, shown] = /^(.*)\n([^]*)$/.exec(exchange);
      const script = `policy() { "$NODE" "$POLICY_BIN" "$@"; }; exec 2>&1; ${command}`;
      const { stdout } = spawnSync('sh', ['-c', script], { cwd: at(), env, encoding: 'utf8' });
      t.regex(stdout, patternOf(shown), command);
    }
  }
});
