// A decision as the AdmissionReview that the API server expects.
import { printable } from '../documents/diagnostic.js';
import { stringifyJson } from '../documents/json.js';
import type { AdmissionResponse, AdmissionReviewResponse } from '../kubernetes/admission.js';
import type { Decision, Violation } from './decision.js';

const LONGEST_DENIAL = 64 * 1024;
/** Past this total the API server cuts every warning short, and drops the last. */
const LONGEST_WARNINGS = 4096;
const ROOM_FOR_COUNT = 32;
const LONGEST_ANNOTATION_KEY = 63;

const STATUS_CODES = new Map([
  ['Unauthorized', 401],
  ['Forbidden', 403],
  ['RequestEntityTooLarge', 413],
  ['Invalid', 422],
]);

export function reviewOf(decision: Decision): AdmissionReviewResponse {
  const { uid, allowed, violations, patch, auditAnnotations } = decision;
  const response: AdmissionResponse = { uid, allowed };
  if (violations.length > 0) {
    const denials = violations.filter(({ action }) => action === 'Deny');
    const warnings = violations.filter(({ action }) => action === 'Warn');
    if (denials.length > 0) {
      const reason = denials[0]?.reason ?? 'Forbidden';
      response.status = {
        code: STATUS_CODES.get(reason) ?? 403,
        reason,
        message: linesOf(denials, LONGEST_DENIAL).join('\n'),
      };
    }
    if (warnings.length > 0) response.warnings = linesOf(warnings, LONGEST_WARNINGS);
  }
  if (auditAnnotations) {
    response.auditAnnotations = Object.fromEntries(
      Object.entries(auditAnnotations).map(([key, value]) => [annotationKey(key), value]),
    );
  }
  if (patch.length > 0) {
    response.patchType = 'JSONPatch';
    response.patch = Buffer.from(stringifyJson(patch)).toString('base64');
  }
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response };
}

/** One line each, since the API server drops a warning that has a line break. What does not fit is counted. */
function linesOf(violations: readonly Violation[], limit: number): string[] {
  const lines = new Set<string>();
  let room = limit - ROOM_FOR_COUNT;
  for (const [position, { policy, rule, message }] of violations.entries()) {
    const line = printable(`${rule === '' ? policy : `${policy}/${rule}`}: ${message.slice(0, limit)}`);
    if (lines.has(line)) continue;
    if (line.length > room && lines.size > 0) return [...lines, `and ${violations.length - position} more`];
    lines.add(line.length > room ? `${line.slice(0, room - 1)}…` : line);
    room -= line.length;
  }
  return [...lines];
}

/** The API server puts the webhook's name and a slash in front, and the whole must be a qualified name. */
function annotationKey(key: string): string {
  return key
    .replace(/[^\w.-]/g, '_')
    .slice(-LONGEST_ANNOTATION_KEY)
    .replace(/^[_.-]+|[_.-]+$/g, '');
}
