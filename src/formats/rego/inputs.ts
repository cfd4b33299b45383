// The three shapes of `input` that Rego for Kubernetes is written against.
import type { Json } from '../../documents/json.js';
import { mentions, type Outline } from './outline.js';
import type { InputPart } from './settings.js';

/** conftest's: the object itself. */
export const OBJECT_INPUT: InputPart[] = [{ to: [], from: ['request', 'object'] }];

/** An OPA webhook's: the whole AdmissionReview. */
export const REVIEW_INPUT: InputPart[] = [{ to: [], from: [] }];

/** What only an AdmissionRequest has. */
export const REQUEST_FIELDS = ['object', 'oldObject', 'operation', 'userInfo'];

/** Gatekeeper's, in which `review.object` is the old object on DELETE. */
export function constraintInput(parameters: Json, outlines: readonly Outline[]): InputPart[] {
  return [
    { to: ['parameters'], value: parameters ?? {} },
    { to: ['review'], from: ['request'] },
    { to: ['review', 'object'], from: ['request', 'oldObject'] },
    ...(mentions(outlines, 'namespaceObject')
      ? [{ to: ['review', 'namespaceObject'], fact: 'namespace' as const }]
      : []),
  ];
}
