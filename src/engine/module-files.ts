// Modules that `policy build` wrote, among the policies.
import { readFileSync } from 'node:fs';
import { checkModuleFile } from '../compiler/module-file.js';
import { InputError, messageOf, type Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import type { LoweringContext } from '../formats/format.js';
import { PolicyModule } from './policy-module.js';

export interface ModuleFile {
  file: string;
  bytes: Uint8Array;
  policies: string[];
  unbound: string[];
}

/** Throws an InputError for a module that this release cannot run. */
export async function readModuleFile(file: string): Promise<ModuleFile> {
  try {
    const bytes = readFileSync(file);
    const module = new PolicyModule(bytes, checkModuleFile);
    await module.loadDelegates();
    const policies = module.groups.map(({ policy }) => policy);
    return { file, bytes, policies, unbound: policies.filter((_, position) => module.groups[position]?.unbound) };
  } catch (error) {
    const cause = error instanceof InputError ? error.diagnostics[0]?.message : messageOf(error);
    throw new InputError(`${file}: ${cause}`);
  }
}

export function unboundWarnings(built: readonly ModuleFile[], mode: LoweringContext['mode']): Diagnostic[] {
  const consequence = mode === 'serve' ? 'inert' : 'judged as if bound';
  return built.flatMap(({ file, unbound }) =>
    [...new Set(unbound)].map((policy) => ({
      severity: 'warning',
      message: `${file}: \`${policy}\` has no binding, so it is ${consequence}`,
    })),
  );
}

/** A built module is closed: nothing that is given beside it replaces or extends its policies. */
export function mixingWarnings(
  built: readonly ModuleFile[],
  documents: readonly SourceDocument[],
  compiledPolicies: readonly string[],
): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  const homes = new Map(compiledPolicies.map((policy) => [policy, 'the policy files']));
  for (const { file, policies } of built) {
    for (const policy of new Set(policies)) {
      const home = homes.get(policy);
      if (home)
        warnings.push({ severity: 'warning', message: `\`${policy}\` is in ${home} and in ${file}: both apply` });
      homes.set(policy, file);
    }
  }
  const files = built.map(({ file }) => file).join(', ');
  for (const document of documents) {
    const { apiVersion, kind } = document.value;
    if (kind !== 'Workload' || apiVersion !== 'tollgate.dev/v1') continue;
    const message = `the policies in ${files} know only the Workloads that they were built with`;
    warnings.push({ severity: 'warning', message, position: document.locate(['kind']) });
  }
  return warnings;
}
