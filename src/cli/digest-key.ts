import { readFileSync } from 'node:fs';
import { InputError } from '../documents/diagnostic.js';
import type { Io } from './io.js';

/** The key of `keyedDigest()`. A file's last line end is no part of it, so both ways give the same digests. */
export function digestKeyOf(env: Io['env']): string | undefined {
  const { TOLLGATE_DIGEST_KEY: key, TOLLGATE_DIGEST_KEY_FILE: file } = env;
  if (key && file) throw new InputError('set TOLLGATE_DIGEST_KEY or TOLLGATE_DIGEST_KEY_FILE, not both');
  if (!file) return key || undefined;
  let content: string;
  try {
    content = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r?\n$/, '');
  } catch (error) {
    throw new InputError(`TOLLGATE_DIGEST_KEY_FILE: cannot read ${file} as text: ${(error as Error).message}`);
  }
  if (content === '') throw new InputError(`TOLLGATE_DIGEST_KEY_FILE: ${file} is empty`);
  return content;
}
