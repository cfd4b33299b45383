// What the API server accepts in an admission policy and its binding, as JSON Schema.
import type { JsonObject } from '../../documents/json.js';
import { fields, listOf } from '../../documents/schema/build.js';

const text = { type: 'string' };
const name = { type: 'string', minLength: 1 };

export const labelSelector = fields({
  matchLabels: { type: 'object', additionalProperties: text },
  matchExpressions: listOf(
    fields({ key: name, operator: { enum: ['In', 'NotIn', 'Exists', 'DoesNotExist'] }, values: listOf(text) }, [
      'key',
      'operator',
    ]),
  ),
});

const resourceRule = fields(
  {
    apiGroups: listOf(text, { minItems: 1 }),
    apiVersions: listOf(name, { minItems: 1 }),
    resources: listOf(name, { minItems: 1 }),
    operations: listOf({ enum: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT', '*'] }, { minItems: 1 }),
    resourceNames: listOf(text, { uniqueItems: true }),
    scope: { enum: ['Cluster', 'Namespaced', '*'] },
  },
  ['apiGroups', 'apiVersions', 'resources', 'operations'],
);

const matchFields = {
  resourceRules: listOf(resourceRule),
  excludeResourceRules: listOf(resourceRule),
  matchPolicy: { enum: ['Exact', 'Equivalent'] },
  namespaceSelector: labelSelector,
  objectSelector: labelSelector,
};

const patch = fields({ expression: name }, ['expression']);

/** The schema of each field that other formats have in common with Kubernetes. */
export const fieldSchemas = {
  matchConstraints: fields({ ...matchFields, resourceRules: listOf(resourceRule, { minItems: 1 }) }, ['resourceRules']),
  matchConditions: listOf(fields({ name, expression: name }, ['name', 'expression']), { maxItems: 64 }),
  variables: listOf(fields({ name, expression: name }, ['name', 'expression'])),
  validations: listOf(
    fields(
      {
        expression: name,
        message: text,
        messageExpression: text,
        reason: { enum: ['Forbidden', 'Invalid', 'RequestEntityTooLarge'] },
      },
      ['expression'],
    ),
  ),
  auditAnnotations: listOf(fields({ key: name, valueExpression: name }, ['key', 'valueExpression']), { maxItems: 20 }),
  mutations: listOf(
    fields({ patchType: { enum: ['ApplyConfiguration', 'JSONPatch'] }, applyConfiguration: patch, jsonPatch: patch }, [
      'patchType',
    ]),
    { minItems: 1 },
  ),
  failurePolicy: { enum: ['Fail', 'Ignore'] },
  reinvocationPolicy: { enum: ['Never', 'IfNeeded'] },
  validationActions: listOf({ enum: ['Deny', 'Warn', 'Audit'] }, { minItems: 1, uniqueItems: true }),
} satisfies Record<string, JsonObject>;

const { matchConstraints, matchConditions, variables, failurePolicy, validations, auditAnnotations } = fieldSchemas;
const { mutations, reinvocationPolicy, validationActions } = fieldSchemas;

const paramKind = fields({ apiVersion: name, kind: name }, ['apiVersion', 'kind']);
const policyFields = { matchConstraints, matchConditions, variables, failurePolicy, paramKind };
const bindingFields = {
  policyName: name,
  matchResources: fields(matchFields),
  paramRef: fields(
    { name: text, namespace: text, selector: labelSelector, parameterNotFoundAction: { enum: ['Allow', 'Deny'] } },
    ['parameterNotFoundAction'],
  ),
};

const VERSIONS = ['v1', 'v1beta1', 'v1alpha1'].map((version) => `admissionregistration.k8s.io/${version}`);

export function kindWith(spec: JsonObject, apiVersions = VERSIONS): JsonObject {
  const apiVersion = { enum: apiVersions };
  const metadata = { type: 'object', properties: { name }, required: ['name'] };
  return fields({ apiVersion, kind: text, metadata, spec, status: {} }, ['metadata', 'spec']);
}

export const kindSchemas: Readonly<Record<string, JsonObject>> = {
  ValidatingAdmissionPolicy: kindWith(fields({ ...policyFields, validations, auditAnnotations }, ['matchConstraints'])),
  ValidatingAdmissionPolicyBinding: kindWith(
    fields({ ...bindingFields, validationActions }, ['policyName', 'validationActions']),
  ),
  MutatingAdmissionPolicy: kindWith(
    fields({ ...policyFields, mutations, reinvocationPolicy }, ['matchConstraints', 'mutations', 'reinvocationPolicy']),
  ),
  MutatingAdmissionPolicyBinding: kindWith(fields(bindingFields, ['policyName'])),
};
