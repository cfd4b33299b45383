import type { Json, JsonObject } from '../../../documents/json.js';
import { fields } from '../../../documents/schema/build.js';
import type { Operation } from '../../../kubernetes/admission.js';

export interface Expectations {
  allowed?: boolean;
  matched?: boolean;
  policy?: string;
  rule?: string;
  message?: string;
  warnings?: string[];
  error?: string;
  patched?: boolean;
  values?: Record<string, Json[]>;
}

export interface TestCase {
  name: string;
  user?: string;
  groups?: string[];
  namespace?: string;
  operation?: Operation;
  resource?: string;
  now?: string;
  object?: unknown;
  oldObject?: unknown;
  context?: unknown[];
  expect: Expectations;
}

export interface PolicyTestSpec {
  policies: unknown[];
  context?: unknown[];
  now?: string;
  cases: TestCase[];
}

const text = (description: string): JsonObject => ({ type: 'string', minLength: 1, description });
const flag = (description: string): JsonObject => ({ type: 'boolean', description });
const texts = (description: string): JsonObject => ({
  type: 'array',
  items: { type: 'string', minLength: 1 },
  description,
});
const source = (description: string): JsonObject => ({ type: ['string', 'object'], description });
const sources = (description: string): JsonObject => ({
  type: 'array',
  items: { type: ['string', 'object'] },
  description,
});

export function policyTestSchema(): JsonObject {
  const now = text('The time that policies and Exceptions see: 2027-01-31, or 2027-01-31T12:00:00Z.');
  const expect = fields({
    allowed: flag('`true` also holds when nothing matched. `false` needs a violation, not an error.'),
    matched: flag('Whether any policy matched or, with `policy`, whether that one did.'),
    policy: text('The policy that must fire.'),
    rule: text('The rule that must fire.'),
    message: text('A part of the message of the violation.'),
    warnings: texts('A part of each warning. An empty list means that there is none.'),
    error: text('A part of the message of a rule that must err.'),
    patched: flag('Whether the policies change the object.'),
    values: {
      type: 'object',
      additionalProperties: { type: 'array' },
      description: 'JSONPaths into the object as the cluster would store it, each with the list of all its matches.',
    },
  });
  const testCase = fields(
    {
      name: text('What the case shows.'),
      user: text('Who makes the request. The default is an authenticated user without grants.'),
      groups: texts('Groups beyond those that Kubernetes gives the user.'),
      namespace: text('The namespace of an object that names none.'),
      operation: {
        type: 'string',
        enum: ['CREATE', 'UPDATE', 'DELETE', 'CONNECT'],
        description: 'The default is CREATE, or UPDATE when there is an oldObject.',
      },
      resource: text('The resource and subresource, such as pods/binding, when the kind does not imply them.'),
      now,
      object: source('The object, or the path of a file that holds it.'),
      oldObject: source('The object before an UPDATE, or the path of a file that holds it.'),
      context: sources("Objects for this case alone, beside the suite's."),
      expect,
    },
    ['name', 'expect'],
  );
  const spec = {
    policies: { ...sources('Paths, or policies in place.'), minItems: 1 },
    context: sources('Paths, or objects in place: RBAC, namespaces, nodes, whatever a policy looks up.'),
    now,
    cases: { type: 'array', minItems: 1, items: testCase },
  };
  return fields(
    {
      apiVersion: { type: 'string', enum: ['tollgate.dev/v1'] },
      kind: { type: 'string', enum: ['PolicyTest'] },
      metadata: { type: 'object', properties: { name: text('The name of the suite.') } },
      spec: fields(spec, ['policies', 'cases']),
    },
    ['apiVersion', 'kind', 'spec'],
  );
}
