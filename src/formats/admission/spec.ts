// The fields of admissionregistration.k8s.io, as they are once their schema has been checked.
import type { SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { Action } from '../rules.js';

export type LabelSelector = {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
};

export interface ResourceRule {
  apiGroups: string[];
  apiVersions: string[];
  resources: string[];
  operations: (Operation | '*')[];
  resourceNames?: string[];
  scope?: 'Cluster' | 'Namespaced' | '*';
}

export interface MatchResources {
  resourceRules?: ResourceRule[];
  excludeResourceRules?: ResourceRule[];
  matchPolicy?: 'Exact' | 'Equivalent';
  namespaceSelector?: LabelSelector;
  objectSelector?: LabelSelector;
}

export interface ParamKind {
  apiVersion: string;
  kind: string;
}

export interface ParamRef {
  name?: string;
  namespace?: string;
  selector?: LabelSelector;
  parameterNotFoundAction: 'Allow' | 'Deny';
}

/** Its lists of expressions are read from the document, where their positions are. */
export interface PolicySpec {
  matchConstraints: MatchResources;
  paramKind?: ParamKind;
  failurePolicy?: 'Fail' | 'Ignore';
  reinvocationPolicy?: 'Never' | 'IfNeeded';
}

export interface BindingSpec {
  policyName: string;
  paramRef?: ParamRef;
  matchResources?: MatchResources;
  validationActions?: Action[];
}

export const kindOf = ({ value }: SourceDocument): string => stringAt(value, ['kind']) ?? '';
export const nameOf = ({ value }: SourceDocument): string => stringAt(value, ['metadata', 'name']) ?? '';
