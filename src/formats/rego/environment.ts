// All that the environment decides about Rego, apart from which `opa` is on PATH.
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

export function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  const platformDefault = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const base = [XDG_CACHE_HOME, LOCALAPPDATA].find((folder) => folder && isAbsolute(folder));
  return join(base ?? join(homedir(), platformDefault), 'tollgate', 'rego');
}

export const ENGINE_VARIABLE = 'TOLLGATE_GATEKEEPER_ENGINE';

/** Which code to run, of a Gatekeeper template that has both Rego and CEL. */
export const preferredEngine = (): string | undefined => process.env[ENGINE_VARIABLE] || undefined;
