// What a document holds once it has passed its schema.
import type { Json, JsonObject } from '../../documents/json.js';
import type { Operation } from '../../kubernetes/admission.js';
import type { Action } from '../rules.js';

export type OneOrMore<T> = T | T[];

export type SelectorSpec = {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
};

export type Criteria = {
  kinds?: string[];
  operations?: Operation[];
  namespaces?: string[];
  namespaceSelector?: SelectorSpec;
  selector?: SelectorSpec;
  names?: string[];
  users?: string[];
  groups?: string[];
};

export type MatchSpec = Criteria & { exclude?: OneOrMore<Criteria> };

export type MutationSpec = {
  target?: 'subject' | 'item' | 'object';
  remove?: OneOrMore<string>;
  set?: Json;
  default?: Json;
  append?: Json;
  patch?: Json;
};

export type VariablesSpec = Record<string, string> | { name: string; expression: string }[];

export type RuleSpec = {
  name: string;
  action?: Action;
  match?: MatchSpec;
  forEach?: string;
  variables?: VariablesSpec;
  when?: OneOrMore<string>;
  validate?: string | boolean;
  message?: string;
  at?: string;
  mutate?: MutationSpec;
  onIdleUpdate?: boolean;
};

export type PolicySpec = {
  description?: string;
  use?: string;
  action?: Action;
  failurePolicy?: 'Fail' | 'Ignore';
  match?: MatchSpec;
  params?: JsonObject;
  paramsSchema?: JsonObject;
  variables?: VariablesSpec;
  functions?: Record<string, string>;
  when?: OneOrMore<string>;
  rules?: RuleSpec[];
};

export type PodSiteSpec = {
  spec: string;
  metadata?: string;
  serviceAccount?: OneOrMore<string>;
  whenever?: OneOrMore<string>;
  versions?: string[];
  containers?: (string | ContainerSiteSpec)[];
  inherits?: OneOrMore<string>;
  fields?: string[];
  ignoredFields?: string[];
};

export type ContainerSiteSpec = { path: string; inherits?: OneOrMore<string>; resources?: string; fields?: string[] };

export type WorkloadSpec = { group: string; kind: string; pods: PodSiteSpec[] };

export type ExceptionSpec = { policy: string; rules?: string[]; match: MatchSpec; expires?: string };
