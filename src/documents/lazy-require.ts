import { createRequire } from 'node:module';
import { packageFile } from './package-file.js';

/** Loads a dependency from synchronous code, on the rare path that needs it, so that start-up does not pay for it. */
export function lazyRequire<Module>(name: string): () => Module {
  let loaded: Module | undefined;
  return () => (loaded ??= createRequire(packageFile('package.json'))(name) as Module);
}
