// The library.
import { renderDiagnostic, throwIfErrors, type Diagnostic } from './documents/diagnostic.js';
import { readDocuments } from './documents/read.js';
import { Engine } from './engine/engine.js';
import { FileFacts } from './engine/file-facts.js';
import { compilePolicies } from './engine/load.js';

export { InputError, type Diagnostic, type Position } from './documents/diagnostic.js';
export { MalformedReviewError } from './engine/decision.js';
export type { Engine } from './engine/engine.js';
export type { AdmissionReviewResponse } from './kubernetes/admission.js';
export { Requirements } from './kubernetes/requirements.js';
export { admissionRouter } from './webhook/router.js';

export interface LoadOptions {
  /** Policy files, folders of them, and modules from `policy build`. */
  policies: readonly string[];
  /** Files and folders of RBAC, Namespaces, Nodes and whatever else the policies look up. */
  context?: readonly string[];
  /** The secret with which `config-checksum` digests Secrets. */
  digestKey?: string | Uint8Array;
  /** Hears of what loaded but deserves a look. The default is `process.emitWarning`. */
  onWarning?: (warning: Diagnostic) => void;
}

/** Rejects with an InputError that lists every mistake in the files. No cluster is contacted. */
export async function loadEngine({
  policies,
  context = [],
  digestKey,
  onWarning = emitWarning,
}: LoadOptions): Promise<Engine> {
  const { modules, objects, warnings } = await compilePolicies(policies, { mode: 'offline' });
  const { documents, diagnostics } = readDocuments([...context]);
  throwIfErrors(diagnostics);
  for (const warning of [...warnings, ...diagnostics]) onWarning(warning);
  const facts = new FileFacts({
    context: documents.map(({ value }) => value),
    manifests: objects.map(({ value }) => value),
  });
  return new Engine(modules, { facts, digestKey });
}

function emitWarning(warning: Diagnostic): void {
  process.emitWarning(renderDiagnostic(warning), 'TollgateWarning');
}
