import { InputError } from '../../documents/diagnostic.js';
import { missingBuiltins, readModule, refusalOfBuiltin, type RegoModule } from '../../formats/rego/module.js';
import { repaired } from './repairs.js';

/** Throws InputError for bytes that are not a Rego module, or that need a built-in which is not supplied. */
export function runnableModule(bytes: Uint8Array): RegoModule {
  const module = readModule(bytes);
  const missing = missingBuiltins(module);
  if (missing.length > 0) {
    throw new InputError(missing.map((name) => ({ severity: 'error', message: refusalOfBuiltin(name) })));
  }
  return { ...module, compiled: repaired(bytes, module.compiled) };
}
