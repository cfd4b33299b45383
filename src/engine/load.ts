// From what the user gave as policies to modules that an engine can run.
import { compile } from '../compiler/compile.js';
import { InputError, throwIfErrors, type Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import type { LoweringContext } from '../formats/format.js';
import { lowerPolicies } from '../formats/load.js';
import { isModule, readPolicyDocuments } from '../formats/rego/files.js';
import { loadDelegate } from './delegate.js';
import type { ModuleFile } from './module-files.js';

export interface CompiledPolicies {
  /** The built modules that were given, then one for all the rest. */
  modules: Uint8Array[];
  /** The documents among the policies that are not policies, such as parameter objects. */
  objects: SourceDocument[];
  warnings: Diagnostic[];
}

const moduleFiles = () => import('./module-files.js');

/**
 * Throws an InputError with every mistake. Finding no policy is one, except for a server, whose policies may yet come
 * from its cluster.
 */
export async function compilePolicies(
  sources: readonly (string | SourceDocument)[],
  { mode }: Pick<LoweringContext, 'mode'>,
): Promise<CompiledPolicies> {
  const paths = sources.filter((source) => typeof source === 'string');
  const built: ModuleFile[] = [];
  for (const file of paths.filter(isModule)) built.push(await (await moduleFiles()).readModuleFile(file));
  const modules = built.map(({ bytes }) => bytes);
  const read = readPolicyDocuments(paths);
  const documents = [...read.documents, ...sources.filter((source) => typeof source !== 'string')];

  const { ruleSet, objects, diagnostics } = await lowerPolicies(documents, { mode });
  const problems = [...read.diagnostics, ...diagnostics];
  throwIfErrors(problems);
  // What a delegate cannot run is refused now, not at the first request.
  for (const module of Object.values(ruleSet.modules)) await loadDelegate(module);

  if (built.length > 0) {
    const policies = ruleSet.groups.map(({ policy }) => policy);
    const { mixingWarnings, unboundWarnings } = await moduleFiles();
    problems.push(...mixingWarnings(built, documents, policies), ...unboundWarnings(built, mode));
  }
  if (ruleSet.groups.length > 0 || modules.length === 0) modules.push(compile(ruleSet));
  if (ruleSet.groups.length === 0 && built.length === 0 && mode === 'offline') {
    const message = paths.length > 0 ? `no policy was found in ${paths.join(', ')}` : 'no policy was given';
    throw new InputError([...problems, { severity: 'error', message }]);
  }
  return { modules, objects, warnings: problems };
}
