// The fields of policies.kyverno.io, as they are once their schema has been checked.
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { kindOf, nameOf, type MatchResources } from '../admission/spec.js';
import type { Action } from '../rules.js';

/** Its lists of expressions are read from the document, where their positions are. */
export interface PolicySpec {
  matchConstraints: MatchResources;
  failurePolicy?: 'Fail' | 'Ignore';
  validationActions?: Action[];
  autogen?: { podControllers?: { controllers?: string[] } };
  evaluation?: { admission?: { enabled?: boolean }; background?: { enabled?: boolean }; useServerSideApply?: boolean };
}

export interface ExceptionSpec {
  policyRefs: { name: string; kind: string }[];
  images?: string[];
  allowedValues?: string[];
  expiresAt?: string;
  reportResult?: 'skip' | 'pass';
}

export { kindOf, nameOf };

/** The one namespace to which a namespaced policy is confined. */
export function namespaceOf(policy: SourceDocument): string | undefined {
  if (!kindOf(policy).startsWith('Namespaced')) return undefined;
  return stringAt(policy.value, ['metadata', 'namespace']) || 'default';
}

/** What reports, suites and Exceptions call the policy. */
export function policyNameOf(policy: SourceDocument): string {
  const namespace = namespaceOf(policy);
  return namespace ? `${namespace}/${nameOf(policy)}` : nameOf(policy);
}
