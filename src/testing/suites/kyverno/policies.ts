// Kyverno's CLI has no API server to convert objects, or to refuse a policy that lacks a required field.
import { withValue, type SourceDocument } from '../../../documents/document.js';
import { setKey, type Json, type Path } from '../../../documents/json.js';
import { listAt, objectAt } from '../../../kubernetes/fields.js';
import type { SuiteTools } from '../format.js';

/** A field of the object at `path`, and the value with which it does what the CLI does without it. */
type Omission = [path: Path, field: string, value: Json];

function* omissionsOf({ value }: SourceDocument): Iterable<Omission> {
  if (value.kind === 'ValidatingAdmissionPolicyBinding') yield [['spec'], 'validationActions', ['Deny']];
  if (value.kind === 'MutatingAdmissionPolicy') yield [['spec'], 'reinvocationPolicy', 'Never'];
  yield [['spec', 'paramRef'], 'parameterNotFoundAction', 'Allow'];
  for (const match of ['matchConstraints', 'matchResources']) {
    const rules = ['spec', match, 'resourceRules'];
    for (const index of listAt(value, rules).keys()) yield [[...rules, index], 'operations', ['*']];
  }
}

export function asTheCliReads(document: SourceDocument, tools: SuiteTools): SourceDocument {
  const value = structuredClone(document.value);
  const apiVersion = String(value.apiVersion);
  const constraints = objectAt(value, ['spec', 'matchConstraints']);
  if (constraints && apiVersion.startsWith('policies.kyverno.io/')) constraints.matchPolicy = 'Exact';
  for (const [path, field, assumed] of apiVersion.startsWith('admissionregistration.') ? omissionsOf(document) : []) {
    const owner = objectAt(value, path);
    if (!owner || (owner[field] ?? null) !== null) continue;
    setKey(owner, field, assumed);
    const message = `an API server would refuse this without \`${field}\`; the test takes it for ${String(assumed)}`;
    tools.warn([{ severity: 'warning', message, position: document.locate(path) }]);
  }
  return withValue(document, value);
}
