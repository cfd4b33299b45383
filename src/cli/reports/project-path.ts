import { isAbsolute, relative, resolve, sep } from 'node:path';
import { STANDARD_INPUT } from '../../documents/read.js';

/** A file as CI knows it: from the working folder, with forward slashes. Nothing for a file that lies elsewhere. */
export function projectPath(file: string): string | undefined {
  if (file === STANDARD_INPUT) return undefined;
  const path = relative(process.cwd(), resolve(file));
  const steps = path.split(sep);
  return isAbsolute(path) || steps[0] === '..' ? undefined : steps.join('/');
}
