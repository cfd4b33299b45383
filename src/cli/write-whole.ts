import { realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '../documents/diagnostic.js';
import { makeFolder } from './make-folder.js';

/** Replaces a file in one step: whoever reads it never sees half, and a failure leaves the old one. */
export function writeWhole(file: string, content: Uint8Array | string): void {
  let draft: string | undefined;
  try {
    const existing = statSync(file, { throwIfNoEntry: false });
    // A rename would put a file in the place of a device or a pipe.
    if (existing && !existing.isFile()) return writeFileSync(file, content);
    const target = existing ? realpathSync(file) : file;
    makeFolder(dirname(target));
    draft = `${target}.${process.pid}.tmp`;
    writeFileSync(draft, content, { mode: existing?.mode });
    renameSync(draft, target);
  } catch (error) {
    if (draft && statSync(draft, { throwIfNoEntry: false })) rmSync(draft);
    throw new InputError(`cannot write ${file}: ${(error as Error).message}`);
  }
}
