// The wording that every report uses for a violation.
import type { Finding } from './admission.js';

export function ruleName({ policy, rule }: { policy: string; rule: string }): string {
  return rule === '' ? policy : `${policy}/${rule}`;
}

export function labelOf({ cause, action }: Finding): 'error' | 'deny' | 'warn' | 'audit' {
  return cause === 'error' && action === 'Deny'
    ? 'error'
    : ({ Deny: 'deny', Warn: 'warn', Audit: 'audit' } as const)[action];
}

export function whatItMakes(kind: string): string {
  return `its ${kind === 'Pod' ? 'pods' : `${kind}s`}`;
}

export function messageOf({ message, madeKind }: Finding): string {
  return madeKind ? `in ${whatItMakes(madeKind)}: ${message}` : message;
}

export function describeFinding(finding: Finding): string {
  return `${labelOf(finding)} ${ruleName(finding)}: ${messageOf(finding)}`;
}
