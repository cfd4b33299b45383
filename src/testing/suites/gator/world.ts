// What gator gives a constraint to judge. Unlike a cluster it adds nothing: no namespace, no user and no defaults.
import { InputError } from '../../../documents/diagnostic.js';
import { withValue, type SourceDocument } from '../../../documents/document.js';
import { documentOf } from '../../../documents/read.js';
import { isObject, stringAt, valueAt, type JsonObject } from '../../../documents/json.js';
import type { FactSource } from '../../../engine/facts.js';
import { withoutNulls } from '../../../formats/admission/nulls.js';
import { actionsAt, type ConstraintSpec } from '../../../formats/gatekeeper/constraint.js';
import { ENFORCEMENT_POINTS } from '../../../formats/gatekeeper/schemas.js';
import { TARGET } from '../../../formats/gatekeeper/template.js';
import type { AdmissionRequest } from '../../../kubernetes/admission.js';
import { objectAt } from '../../../kubernetes/fields.js';
import { parseApiVersion, resourceOf } from '../../../kubernetes/resources.js';

const typeOf = (object: JsonObject): { group: string; version: string; kind: string } => ({
  ...parseApiVersion(stringAt(object, ['apiVersion']) ?? ''),
  kind: stringAt(object, ['kind']) ?? '',
});

/** A case's object is what to create, or a whole AdmissionReview, which may leave out much. */
export function requestOf(document: SourceDocument): AdmissionRequest {
  const { value } = document;
  const isReview = value.kind === 'AdmissionReview' && typeOf(value).group === 'admission.k8s.io';
  const written = isReview ? (objectAt(value, ['request']) ?? {}) : { object: value };
  const subject = [written.object, written.oldObject].find(isObject);
  if (!subject) {
    const message = 'the AdmissionReview has neither `request.object` nor `request.oldObject`';
    throw new InputError([{ severity: 'error', message, position: document.locate(['request']) }]);
  }
  const { group, version, kind } = typeOf(subject);
  const { resource } = resourceOf(stringAt(subject, ['apiVersion']) ?? '', kind);
  const [name, namespace] = ['name', 'namespace'].map((field) => stringAt(subject, ['metadata', field]));
  return {
    uid: 'gator',
    kind: { group, version, kind },
    resource: { group, version, resource },
    operation: 'CREATE',
    userInfo: {},
    object: null,
    // Suites often leave it out of an UPDATE, which the engine would take for a malformed request.
    oldObject: written.operation === 'UPDATE' ? {} : null,
    ...(!isReview && { name, namespace }),
    ...written,
  };
}

/** Every object of a kind, whatever its version, and nothing that is not listed. */
export function factsOf(inventory: readonly JsonObject[]): FactSource {
  return {
    answer(question) {
      if (!('kind' in question)) throw new Error('a gator suite has only its inventory');
      const objects = inventory.filter(({ kind }) => kind === question.kind);
      if (question.type === 'list') return objects;
      return objects.find((object) => stringAt(object, ['metadata', 'name']) === question.name) ?? null;
    },
  };
}

/** gator has no webhook configuration to keep DELETE and CONNECT from a template. */
function forEveryOperation(template: SourceDocument): SourceDocument {
  const target = valueAt(template.value, TARGET);
  if (!isObject(target) || target.operations) return template;
  const spec = objectAt(template.value, ['spec']) ?? {};
  const targets = (spec.targets as JsonObject[]).with(0, { ...target, operations: ['*'] });
  return withValue(template, { ...template.value, spec: { ...spec, targets } });
}

/** gator has all of a case's inventory at hand, whichever kinds the template says that it needs. */
function syncSetOf(inventory: readonly JsonObject[], file: string): SourceDocument {
  const spec = { gvks: inventory.map(typeOf) };
  return documentOf({ apiVersion: 'syncset.gatekeeper.sh/v1alpha1', kind: 'SyncSet', spec }, file);
}

export function policiesOf(
  template: SourceDocument,
  constraint: SourceDocument,
  inventory: JsonObject[],
): SourceDocument[] {
  return [forEveryOperation(template), constraint, syncSetOf(inventory, template.file)];
}

/** A constraint can be scoped to other enforcement points, and then gator passes over it. */
export function isEnforcedByGator(constraint: SourceDocument): boolean {
  const { value } = withoutNulls(constraint);
  return actionsAt((value.spec ?? {}) as ConstraintSpec, ENFORCEMENT_POINTS.gator).length > 0;
}
