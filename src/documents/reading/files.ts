import { closeSync, fstatSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { MAX_FILE_BYTES } from '../limits.js';

/** Something met in a folder. */
export type Found =
  | { type: 'manifest'; path: string; inChartTemplates: boolean }
  | { type: 'other'; path: string }
  | { type: 'unreadable'; path: string; error: unknown };

/** A file up to this size is read without asking how large it is. */
const USUAL_FILE_BYTES = 2048;

const MANIFEST_NAME = /\.(ya?ml|json)$/i;

/** Everything under a folder, sorted by name. Links are followed, and no folder is entered twice. */
export function* walk(folder: string, entered = new Set<string>(), inChartTemplates = false): Generator<Found> {
  let entries;
  try {
    const real = realpathSync.native(folder);
    if (entered.has(real)) return;
    entered.add(real);
    entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch (error) {
    yield { type: 'unreadable', path: folder, error };
    return;
  }
  const isChart = entries.some(({ name }) => name === 'Chart.yaml');
  const prefix = join(folder, '_').slice(0, -1);
  for (const entry of entries) {
    const { name } = entry;
    const path = prefix + name;
    let target;
    try {
      target = entry.isSymbolicLink() ? statSync(path) : entry;
    } catch (error) {
      yield MANIFEST_NAME.test(name) ? { type: 'unreadable', path, error } : { type: 'other', path };
      continue;
    }
    if (target.isFile() && MANIFEST_NAME.test(name)) yield { type: 'manifest', path, inChartTemplates };
    else if (!target.isDirectory()) yield { type: 'other', path };
    else if (name.startsWith('.') || name === 'node_modules') yield { type: 'other', path: path + sep };
    else yield* walk(path, entered, inChartTemplates || (isChart && name === 'templates'));
  }
}

/** A file's bytes, or undefined if there are more than the limit. It may be a pipe. */
export function readLimited(path: string): Buffer | undefined {
  const descriptor = openSync(path, 'r');
  try {
    return readDescriptor(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export function readDescriptor(descriptor: number): Buffer | undefined {
  let buffer = Buffer.allocUnsafe(USUAL_FILE_BYTES);
  for (let length = 0; length <= MAX_FILE_BYTES;) {
    if (length === buffer.length) {
      const { size } = fstatSync(descriptor);
      if (size > MAX_FILE_BYTES) return undefined;
      buffer = Buffer.concat([buffer], Math.min(Math.max(2 * length, size + 1), MAX_FILE_BYTES + 1));
    }
    const count = readWhenReady(descriptor, buffer, length);
    if (count === 0) return buffer.subarray(0, length);
    length += count;
  }
  return undefined;
}

/** A pipe that another process left non-blocking answers EAGAIN until its writer catches up. */
function readWhenReady(descriptor: number, buffer: Buffer, offset: number): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer, offset, buffer.length - offset, null);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'EOF') return 0;
      if (code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
