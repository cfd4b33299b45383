import { statSync } from 'node:fs';
import type { ReadResult } from './document.js';
import { readDescriptor, readLimited, walk, type Found } from './reading/files.js';
import { parseFile, TOO_LARGE, type ReadOptions } from './reading/parse.js';

export { documentOf } from './reading/locate.js';
export { parseDocuments, type ReadOptions } from './reading/parse.js';

/** The `file` of what was read from `-`. */
export const STANDARD_INPUT = '<stdin>';

/** Reads files, folders and `-`, in the order given. It reports what it cannot read, and goes on. */
export function readDocuments(paths: readonly string[], options: ReadOptions = {}): ReadResult {
  const result: ReadResult = { documents: [], diagnostics: [], skipped: [] };
  const cannotRead = (path: string, cause: string): void => {
    result.diagnostics.push({ severity: 'error', message: `cannot read ${path}: ${cause}` });
  };

  const read = (path: string, found?: Found & { type: 'manifest' }): void => {
    const file = path === '-' ? STANDARD_INPUT : path;
    let content;
    try {
      content = path === '-' ? readDescriptor(0) : readLimited(path);
    } catch (error) {
      return cannotRead(file, causeOf(error));
    }
    if (!content) return cannotRead(file, TOO_LARGE);
    options.onRead?.(content.length);
    const parsed = found?.inChartTemplates && content.includes('{{') ? undefined : parseFile(content, file, options);
    if (!parsed || (found && parsed.foreign)) return void result.skipped.push(file);
    for (const document of parsed.documents) result.documents.push(document);
    result.diagnostics.push(...parsed.diagnostics);
  };

  for (const path of paths) {
    if (path === '-' || !isFolder(path)) {
      read(path);
      continue;
    }
    for (const found of walk(path)) {
      if (found.type === 'manifest') read(found.path, found);
      else if (found.type === 'other') result.skipped.push(found.path);
      else cannotRead(found.path, causeOf(found.error));
    }
  }
  return result;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    // Reading it as a file reports the cause.
    return false;
  }
}

/** "no such file or directory", from "ENOENT: no such file or directory, open 'x'". */
export function causeOf(error: unknown): string {
  const { message } = error as Error;
  return /^E[A-Z]+: ([^,]+)/.exec(message)?.[1] ?? message;
}
