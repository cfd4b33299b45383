import { createTwoFilesPatch } from 'diff';
import { printable } from './diagnostic.js';
import type { PrintedFile } from './print.js';

/** The change to a file in the form of `diff -u`, or nothing if there is none. */
export function unifiedDiff({ file, before, after }: PrintedFile): string {
  if (before === after) return '';
  const patch = createTwoFilesPatch('', '', before, after, undefined, undefined, { context: 3 });
  return `--- ${printable(file)}\n+++ ${printable(file)}\n${patch.slice(patch.indexOf('\n@@') + 1)}`;
}
