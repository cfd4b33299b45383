// The built-in policies: files under policies/, in the language that users write.
import { readdirSync, readFileSync } from 'node:fs';
import type { CheckedExpression } from '../../cel/expression.js';
import { throwIfErrors } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { isObject, stringAt, valueAt, type JsonObject } from '../../documents/json.js';
import { packageFile } from '../../documents/package-file.js';
import { parseDocuments } from '../../documents/read.js';
import { closed } from './params.js';

export interface Builtin {
  name: string;
  description: string;
  paramsSchema: JsonObject;
  document: SourceDocument;
  checked: Map<string, CheckedExpression>;
}

const loaded = new Map<string, Builtin>();

export function builtinNames(): string[] {
  const entries = readdirSync(packageFile('policies'), { withFileTypes: true });
  return entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).sort();
}

export function findBuiltin(name: string): Builtin | undefined {
  if (!loaded.has(name) && builtinNames().includes(name)) loaded.set(name, readBuiltin(name));
  return loaded.get(name);
}

export function listBuiltins(): Builtin[] {
  return builtinNames().flatMap((name) => findBuiltin(name) ?? []);
}

function readBuiltin(name: string): Builtin {
  const content = readFileSync(packageFile('policies', name, 'policy.yaml'));
  // Named without the folder of installation, so that a built module is the same on every machine.
  const { documents, diagnostics } = parseDocuments(content, `policies/${name}/policy.yaml`);
  throwIfErrors(diagnostics);
  const [document] = documents;
  if (!document) throw new Error(`the built-in policy ${name} is empty`);
  const schema = valueAt(document.value, ['spec', 'paramsSchema']);
  return {
    name,
    description: stringAt(document.value, ['spec', 'description'])?.trim() ?? '',
    paramsSchema: closed(isObject(schema) ? schema : { type: 'object', properties: {} }),
    document,
    checked: new Map(),
  };
}
