import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

/** `mkdir -p`. Node's own never returns when the system refuses a folder with ENOENT although its parent is there. */
export function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  if (!existsSync(folder)) mkdirSync(folder);
}
