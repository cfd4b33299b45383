// What Kyverno's definitions accept in a policy and an exception, as JSON Schema.
import type { JsonObject } from '../../documents/json.js';
import { fields, listOf } from '../../documents/schema/build.js';
import { fieldSchemas, kindWith } from '../admission/schemas.js';

const text = { type: 'string' };
const flag = { type: 'boolean' };
const feature = fields({ enabled: flag });
const VERSIONS = ['v1', 'v1beta1', 'v1alpha1'].map((version) => `policies.kyverno.io/${version}`);

const { matchConstraints, matchConditions, variables, failurePolicy, auditAnnotations } = fieldSchemas;
const { validations, validationActions, mutations, reinvocationPolicy } = fieldSchemas;

function policyWith(own: JsonObject, autogen: JsonObject, evaluation: JsonObject): JsonObject {
  const spec = {
    ...{ matchConstraints, matchConditions, variables, failurePolicy, auditAnnotations, ...own },
    autogen: fields({ podControllers: fields({ controllers: listOf(text) }), ...autogen }),
    evaluation: fields({ admission: feature, background: feature, mode: text, ...evaluation }),
    webhookConfiguration: fields({ timeoutSeconds: { type: 'integer' } }),
  };
  return kindWith(fields(spec, ['matchConstraints']), VERSIONS);
}

const validating = policyWith(
  { validations, validationActions: { ...validationActions, minItems: 0 } },
  { validatingAdmissionPolicy: feature },
  {},
);

const mutating = policyWith(
  { mutations, reinvocationPolicy, targetMatchConstraints: {}, targetMatchConditions: {} },
  { mutatingAdmissionPolicy: feature },
  { mutateExisting: feature, skipBackgroundRequests: flag, useServerSideApply: flag },
);

const exception = fields(
  {
    policyRefs: listOf(fields({ name: text, kind: text }, ['name', 'kind']), { minItems: 1 }),
    matchConditions,
    images: listOf(text),
    allowedValues: listOf(text),
    expiresAt: text,
    reportResult: { enum: ['skip', 'pass'] },
    evaluationMode: text,
    properties: { type: 'object', additionalProperties: text },
  },
  ['policyRefs'],
);

export const kindSchemas: Readonly<Record<string, JsonObject>> = {
  ValidatingPolicy: validating,
  NamespacedValidatingPolicy: validating,
  MutatingPolicy: mutating,
  NamespacedMutatingPolicy: mutating,
  PolicyException: kindWith(exception, VERSIONS),
};
