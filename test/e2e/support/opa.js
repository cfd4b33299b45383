import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { programPath } from './programs.js';

/** Puts opa on this test file's PATH, with a cache of its own. Gives a function that runs opa in a folder. */
export function useOpa() {
  const cache = mkdtempSync(join(tmpdir(), 'tollgate-cache-'));
  process.on('exit', () => rmSync(cache, { recursive: true, force: true }));
  process.env.XDG_CACHE_HOME = cache;
  process.env.PATH = `${dirname(programPath('opa'))}${delimiter}${process.env.PATH}`;
  return (cwd, ...args) => execFileSync('opa', args, { cwd, maxBuffer: 1 << 28 });
}
