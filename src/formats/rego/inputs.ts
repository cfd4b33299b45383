// The three shapes of `input` that Rego for Kubernetes is written against.
import type { Json } from '../../documents/json.js';
import type { Report } from '../format.js';
import { mentions, readingsOf, type Outline } from './outline.js';
import type { RegoPackage } from './packages.js';
import type { InputPart } from './settings.js';

/** conftest's: the object itself. */
export const OBJECT_INPUT: InputPart[] = [{ to: [], from: ['request', 'object'] }];

/** An OPA webhook's: the whole AdmissionReview. */
const REVIEW_INPUT: InputPart[] = [{ to: [], from: [] }];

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

/**
 * Nothing declares which `input` a package expects, and a rule that gets the wrong one never fires. So a package gets
 * every shape that it may read, laid over one another.
 */
export function inputOf({ outlines, path, position }: RegoPackage, report: Report): InputPart[] {
  const keys = new Set(readingsOf(outlines, 'input').map(({ rest: [key] }) => (typeof key === 'string' ? key : '')));
  // Once `input` is passed on or given another name, any use of a key may be a use of its own.
  const mayRead = (key: string): boolean => keys.has(key) || (keys.has('') && mentions(outlines, key));
  const [readsRequest, readsReview] = [mayRead('request'), mayRead('review')];
  if (!readsRequest && !readsReview) return OBJECT_INPUT;

  const expectsReview = outlines.some(({ strings }) =>
    [...strings].some((text) => /^AdmissionReview$|^admission\.k8s\.io/.test(text)),
  );
  const ofEnvelopes = ['request', 'review', 'parameters', ...(expectsReview ? ['apiVersion', 'kind'] : [])];
  const readsObject = [...keys].some((key) => !ofEnvelopes.includes(key));
  if (readsReview && (keys.has('parameters') || !readsObject)) {
    const message = `package ${path.join('.')} is written for Gatekeeper, and runs here on every kind, with no parameters`;
    const help = 'if it is the source of a template, leave it out of the paths';
    report({ severity: 'warning', message, position, help });
  }
  const review = readsObject && !expectsReview ? [{ to: ['request'], from: ['request'] }] : REVIEW_INPUT;
  return [
    ...(readsRequest ? review : []),
    ...(readsReview ? constraintInput({}, outlines) : []),
    ...(readsObject ? [{ to: [], from: ['request', 'object'], merges: true }] : []),
  ];
}
