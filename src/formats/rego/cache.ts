// Compiled modules, kept between runs. The cache only ever saves time: whatever goes wrong with it is a miss.
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from './environment.js';

const DIGEST_BYTES = 32;
const KEPT_MILLISECONDS = 30 * 24 * 3600 * 1000;

const digestOf = (key: string, module: Uint8Array): Buffer => createHash('sha256').update(key).update(module).digest();

export async function cachedModule(key: string): Promise<Uint8Array | undefined> {
  try {
    const file = join(cacheFolder(), key);
    // A module is a policy. One that another user could have put there is not to be enforced.
    const { uid, mode } = await stat(file);
    if (process.getuid && ((uid !== process.getuid() && uid !== 0) || mode & 0o022)) return undefined;
    const entry = await readFile(file);
    const module = entry.subarray(DIGEST_BYTES);
    return digestOf(key, module).equals(entry.subarray(0, DIGEST_BYTES)) ? module : undefined;
  } catch {
    return undefined;
  }
}

export async function cacheModule(key: string, module: Uint8Array): Promise<void> {
  try {
    const folder = cacheFolder();
    const draft = join(folder, randomUUID());
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await writeFile(draft, Buffer.concat([digestOf(key, module), module]), { mode: 0o644 });
    await rename(draft, join(folder, key));
    for (const name of await readdir(folder)) {
      const { mtimeMs } = await stat(join(folder, name));
      if (Date.now() - mtimeMs > KEPT_MILLISECONDS) await rm(join(folder, name));
    }
  } catch {
    // A read-only or full disk, or another process that tidied up first.
  }
}
