// A policy that lies among the suites, and that none of them loads, is the least covered of all.
import { resolve, sep } from 'node:path';
import type { SourceDocument } from '../documents/document.js';
import { lowerPolicies } from '../formats/load.js';
import type { Coverage } from './coverage.js';

/** `otherFiles` hold no Kubernetes object. `loaded` has the absolute paths of the policies that suites have loaded. */
export async function expectUntested(
  documents: SourceDocument[],
  otherFiles: string[],
  loaded: Set<string>,
  coverage: Coverage,
): Promise<void> {
  const isLoaded = (file: string): boolean => [...loaded].some((path) => file === path || file.startsWith(path + sep));
  const byFile = new Map<string, SourceDocument[]>();
  for (const document of documents) {
    if (!byFile.has(document.file)) byFile.set(document.file, []);
    byFile.get(document.file)?.push(document);
  }
  for (const [file, own] of byFile) {
    if (isLoaded(resolve(file))) continue;
    for (const group of (await lowerPolicies(own, { mode: 'offline' })).ruleSet.groups) {
      coverage.expect([{ ...group, rules: group.rules.map((rule) => ({ ...rule, type: rule.body.type })) }]);
    }
  }
  const rego = otherFiles.filter((file) => file.endsWith('.rego') && !isLoaded(resolve(file)));
  if (rego.length > 0) await expectRego(rego, coverage);
}

/** The rules are read from the text, so that this needs neither `opa` nor the files that they import. */
async function expectRego(files: string[], coverage: Coverage): Promise<void> {
  const { readPolicyDocuments } = await import('../formats/rego/files.js');
  const { outlineAt } = await import('../formats/rego/outline.js');
  const { packagesOf } = await import('../formats/rego/packages.js');
  for (const document of readPolicyDocuments(files).documents) {
    for (const { path, rules } of packagesOf([outlineAt(document, ['content'])], () => undefined)) {
      const validations = rules.map(({ name, position }) => ({ name, position, type: 'validate' }));
      coverage.expect([{ policy: path.join('.'), phase: 'validate', rules: validations }]);
    }
  }
}
