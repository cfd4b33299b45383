// The fields of Gatekeeper's kinds. A misspelt one would widen or narrow a policy unseen, so it is an error.
import { fields, listOf } from '../../documents/schema/build.js';
import { labelSelector } from '../admission/schemas.js';

const TEXT = { type: 'string' };
const ANYTHING = {};
const TEXTS = listOf(TEXT);

const ACTIONS = ['deny', 'warn', 'dryrun'];
export const ENFORCEMENT_POINTS = {
  webhook: 'validation.gatekeeper.sh',
  admissionPolicy: 'vap.k8s.io',
  audit: 'audit.gatekeeper.sh',
  gator: 'gator.gatekeeper.sh',
};

export const CONSTRAINT_SPEC = fields({
  match: fields({
    kinds: listOf(fields({ apiGroups: TEXTS, kinds: TEXTS })),
    scope: { enum: ['*', 'Cluster', 'Namespaced'] },
    namespaces: TEXTS,
    excludedNamespaces: TEXTS,
    labelSelector,
    namespaceSelector: labelSelector,
    name: TEXT,
    source: { enum: ['All', 'Original', 'Generated'] },
  }),
  parameters: ANYTHING,
  enforcementAction: { enum: [...ACTIONS, 'scoped'] },
  scopedEnforcementActions: listOf(
    fields(
      {
        action: { enum: ACTIONS },
        enforcementPoints: listOf(fields({ name: { enum: ['*', ...Object.values(ENFORCEMENT_POINTS)] } }, ['name'])),
      },
      ['action', 'enforcementPoints'],
    ),
  ),
});

const TARGET = fields(
  {
    target: { enum: ['admission.k8s.gatekeeper.sh'] },
    rego: TEXT,
    libs: TEXTS,
    code: listOf(fields({ engine: TEXT, source: { type: 'object' } }, ['engine', 'source'])),
    operations: listOf({ enum: ['*', 'CREATE', 'UPDATE', 'DELETE', 'CONNECT'] }),
  },
  ['target'],
);

const CRD_SPEC = {
  type: 'object',
  required: ['names'],
  properties: {
    names: { type: 'object', required: ['kind'], properties: { kind: TEXT } },
    validation: fields({ openAPIV3Schema: { type: 'object' }, legacySchema: { type: 'boolean' } }),
  },
};

export const TEMPLATE = {
  type: 'object',
  required: ['spec'],
  properties: {
    spec: fields({ crd: fields({ spec: CRD_SPEC }, ['spec']), targets: listOf(TARGET, { minItems: 1, maxItems: 1 }) }, [
      'crd',
      'targets',
    ]),
  },
};

export const REGO_SOURCE = fields({ rego: TEXT, libs: TEXTS, version: { enum: ['', 'v0', 'v1'] } }, ['rego']);

const NAMED_EXPRESSIONS = listOf(fields({ name: TEXT, expression: TEXT }, ['name', 'expression']));
export const CEL_SOURCE = fields(
  {
    validations: listOf(fields({ expression: TEXT, message: TEXT, messageExpression: TEXT }, ['expression']), {
      minItems: 1,
    }),
    variables: NAMED_EXPRESSIONS,
    // Gatekeeper reads the singular, where Kubernetes has the plural.
    matchCondition: NAMED_EXPRESSIONS,
    matchConditions: NAMED_EXPRESSIONS,
    failurePolicy: { enum: ['Fail', 'Ignore'] },
    generateVAP: { type: 'boolean' },
  },
  ['validations'],
);

const SYNCED_KINDS = listOf(fields({ group: TEXT, version: TEXT, kind: TEXT }, ['version', 'kind']));
export const SYNC_SET_SPEC = fields({ gvks: SYNCED_KINDS });
export const CONFIG_SPEC = fields({
  sync: fields({ syncOnly: SYNCED_KINDS }),
  match: listOf(fields({ excludedNamespaces: TEXTS, processes: TEXTS })),
  validation: ANYTHING,
  readiness: ANYTHING,
});
