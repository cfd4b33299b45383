import { join } from 'node:path';

/** The path of a file that ships in the package. The library and the bundled command are both two folders deep. */
export function packageFile(...segments: string[]): string {
  return join(import.meta.dirname, '..', '..', ...segments);
}
