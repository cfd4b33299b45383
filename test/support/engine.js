import { throwIfErrors } from '#src/documents/diagnostic.js';
import { parseDocuments } from '#src/documents/read.js';
import { Engine } from '#src/engine/engine.js';
import { FileFacts } from '#src/engine/file-facts.js';
import { compilePolicies } from '#src/engine/load.js';

function documentsOf(text, file) {
  const { documents, diagnostics } = parseDocuments(text, file);
  throwIfErrors(diagnostics);
  return documents;
}

export async function engineOf(policyYaml, contextYaml = '', { mode = 'offline', ...options } = {}) {
  const { modules } = await compilePolicies(documentsOf(policyYaml, 'policy.yaml'), { mode });
  const context = documentsOf(contextYaml, 'context.yaml').map(({ value }) => value);
  return new Engine(modules, { facts: new FileFacts({ context }), ...options });
}
