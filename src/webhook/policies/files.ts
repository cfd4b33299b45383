// The policies that come from files.
import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { InputError, throwIfErrors, type Diagnostic } from '../../documents/diagnostic.js';
import { walk } from '../../documents/reading/files.js';
import { stringifyJson } from '../../documents/json.js';
import { STANDARD_INPUT } from '../../documents/read.js';
import { compilePolicies } from '../../engine/load.js';
import { isModule, readPolicyDocuments } from '../../formats/rego/files.js';
import { errorsOf, takeChanges, type Selection } from './changes.js';
import { policyNames, type Build, type Built, type Version } from './version.js';

export interface FileSelection extends Selection<Version, Built> {
  /** From reading the files, as opposed to compiling them. */
  warnings: Diagnostic[];
}

/** Polling sees what inotify misses: a ConfigMap's symlink swap, a network file system, a folder that is replaced. */
export function fingerprintOf(paths: readonly string[]): string {
  const describe = (path: string): string => {
    try {
      const stats = statSync(path);
      if (!stats.isDirectory()) return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : 'stream';
      const files = [...walk(path)].map((found) => found.path).filter((file) => POLICY_FILE.test(file));
      return files.map((file) => `${file} ${describe(file)}`).join('\n');
    } catch (error) {
      return String((error as NodeJS.ErrnoException).code);
    }
  };
  return paths.map(describe).join('\n');
}

const POLICY_FILE = /\.(ya?ml|json|rego|tar\.gz)$/i;

/** At the start there is no good version to fall back on, so any mistake is an InputError. */
export async function loadFiles(paths: readonly string[], build: Build): Promise<FileSelection> {
  const { versions, diagnostics, brokenModules } = await readVersions(paths);
  throwIfErrors([...diagnostics, ...[...brokenModules.values()].flat()]);
  const built = await build([...versions.values()]);
  if (paths.length > 0) requirePolicy(built, paths);
  return { inForce: versions, built, rejected: new Map(), warnings: diagnostics };
}

/**
 * A file with a mistake keeps its last good version, as does a given path that is gone.
 * Throws when the whole of `previous` has to stay.
 */
export async function reloadFiles(
  paths: readonly string[],
  previous: FileSelection,
  build: Build,
): Promise<FileSelection> {
  const missing = paths.filter((path) => !isStream(path) && !existsSync(path));
  const readable = paths.filter((path) => !isStream(path) && !missing.includes(path));
  const { versions, diagnostics, brokenModules } = await readVersions(readable);
  for (const [file, version] of previous.inForce) {
    if (isStream(file) || missing.some((path) => isWithin(file, path))) versions.set(file, version);
  }
  throwIfErrors(diagnostics.filter(({ position }) => !position));
  const unreadable = new Map(brokenModules);
  for (const path of missing) unreadable.set(path, [{ severity: 'error', message: `${path} does not exist` }]);
  for (const diagnostic of diagnostics.filter(({ severity }) => severity === 'error')) {
    const file = diagnostic.position?.file ?? '';
    unreadable.set(file, [...(unreadable.get(file) ?? []), diagnostic]);
  }
  for (const file of previous.inForce.keys()) {
    if (versions.has(file) || unreadable.has(file) || !existsSync(file)) continue;
    const message = `${file} no longer holds a Kubernetes object`;
    unreadable.set(file, [{ severity: 'error', message, help: 'to withdraw its policies, delete the file' }]);
  }

  const base = [...previous.inForce].filter(([file]) => versions.has(file) || unreadable.has(file));
  const changes = [...versions].filter(
    ([file, { content }]) => !unreadable.has(file) && content !== previous.inForce.get(file)?.content,
  );
  const { inForce, built, rejected } = await takeChanges(new Map(base), new Map(changes), build);
  for (const [file, errors] of unreadable) rejected.set(file, errors);

  // A policy that vanishes just as a file breaks may have been moved into that file.
  const newlyRejected = [...rejected].filter(([file]) => !previous.rejected.has(file));
  const kept = policyNames(built);
  if (newlyRejected.length > 0 && [...policyNames(previous.built)].some((name) => !kept.has(name))) {
    throw new InputError(newlyRejected.flatMap(([, errors]) => errors));
  }
  requirePolicy(built, paths);
  return { inForce, built, rejected, warnings: diagnostics.filter(({ severity }) => severity === 'warning') };
}

function isWithin(file: string, path: string): boolean {
  return `${resolve(file)}${sep}`.startsWith(`${resolve(path)}${sep}`);
}

/** Standard input or a pipe, which can be read only once. */
function isStream(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return path === '-' || path === STANDARD_INPUT || (!!stats && !stats.isFile() && !stats.isDirectory());
}

function requirePolicy({ engine, warnings }: Built, paths: readonly string[]): void {
  // A warning explains a policy that is there but inert, such as one without a binding.
  if (engine.groups.length === 0 && warnings.length === 0) {
    throw new InputError(`no policy found in ${paths.join(', ')}`);
  }
}

async function readVersions(paths: readonly string[]) {
  const { documents, diagnostics } = readPolicyDocuments(paths);
  const versions = new Map<string, Version>();
  for (const document of documents) {
    const version = versions.get(document.file) ?? { content: '', documents: [], modules: [] };
    version.content = digestOf([version.content, stringifyJson(document.value)]);
    version.documents.push(document);
    versions.set(document.file, version);
  }
  const brokenModules = new Map<string, Diagnostic[]>();
  for (const file of paths.filter(isModule)) {
    try {
      const { modules, warnings } = await compilePolicies([file], { mode: 'serve' });
      versions.set(file, { content: digestOf(modules), documents: [], modules, warnings });
    } catch (error) {
      brokenModules.set(file, errorsOf(error));
    }
  }
  return { versions, diagnostics, brokenModules };
}

function digestOf(parts: readonly (string | Uint8Array)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}
