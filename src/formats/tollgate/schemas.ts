// The JSON Schemas of Tollgate's kinds. They check what is loaded, and serve editors and the CRDs.
import type { JsonObject } from '../../documents/json.js';

const text = (description: string): JsonObject => ({ type: 'string', minLength: 1, description });
const texts = (description: string): JsonObject => listOf({ type: 'string', minLength: 1 }, description);
const choice = (values: string[], description: string): JsonObject => ({ type: 'string', enum: values, description });

function listOf(items: JsonObject, description: string): JsonObject {
  return { type: 'array', items, description };
}

function oneOrMore(item: JsonObject, description: string): JsonObject {
  return { ...item, type: [item.type ?? null, 'array'], items: item, description };
}

function record(description: string, properties: JsonObject, required: string[] = []): JsonObject {
  return {
    type: 'object',
    description,
    properties,
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function labelSelector(description: string): JsonObject {
  const requirement = {
    key: text('A label.'),
    operator: choice(['In', 'NotIn', 'Exists', 'DoesNotExist'], 'How the label relates to the values.'),
    values: listOf({ type: 'string' }, 'For In and NotIn.'),
  };
  return record(description, {
    matchLabels: { type: 'object', additionalProperties: { type: 'string' } },
    matchExpressions: listOf(record('A requirement.', requirement, ['key', 'operator']), 'All must hold.'),
  });
}

const criteria: JsonObject = {
  kinds: texts('As Service or PipelineRun.tekton.dev. Pod also means every pod inside a workload.'),
  operations: listOf(choice(['CREATE', 'UPDATE', 'DELETE', 'CONNECT'], 'An operation.'), 'Default: CREATE and UPDATE.'),
  namespaces: texts('Names, in which * stands for any text.'),
  namespaceSelector: labelSelector("Reads the namespace's labels."),
  selector: labelSelector("Reads the labels of the pod or its template in a pod rule, and otherwise the object's."),
  names: texts("The object's name, in which * stands for any text."),
  users: texts("The requester's name, in which * stands for any text."),
  groups: texts("One of the requester's groups, in which * stands for any text."),
};

const match = (description: string): JsonObject =>
  record(description, {
    ...criteria,
    exclude: oneOrMore(record('Criteria.', criteria), 'Leaves out the requests that meet every field of an entry.'),
  });

const expression: JsonObject = { type: 'string', minLength: 1 };
const action = choice(['Deny', 'Warn', 'Audit'], 'What a violation leads to. Default: Deny.');
const when = oneOrMore(expression, 'CEL conditions, all of which must hold.');
const variables: JsonObject = {
  type: ['object', 'array'],
  additionalProperties: expression,
  items: record('A variable, as Kubernetes writes it.', { name: expression, expression }, ['name', 'expression']),
  description: 'CEL expressions by name, read as variables.NAME and computed when first needed.',
};
const partialObject = (description: string): JsonObject => ({ type: ['object', 'string'], description });

const patchOperation = record(
  'An operation of RFC 6902.',
  {
    op: choice(['add', 'remove', 'replace', 'move', 'copy', 'test'], 'What to do.'),
    path: text('A JSON Pointer.'),
    from: text('A JSON Pointer, for move and copy.'),
    value: { description: 'For add, replace and test.' },
  },
  ['op', 'path'],
);

const mutation = record('Changes, made in the order set, default, append, patch, remove. {{ }} holds CEL.', {
  target: choice(['subject', 'item', 'object'], 'What the changes are relative to. Default: the subject.'),
  set: partialObject('Fields to set.'),
  default: partialObject('Fields to set where they are absent.'),
  append: partialObject('Elements to add to lists that lack them.'),
  patch: { type: ['array', 'string'], items: patchOperation, description: 'A JSON Patch.' },
  remove: oneOrMore(expression, 'JSONPaths to remove.'),
});

const rule = record(
  'One check or one change.',
  {
    name: text('Names the rule in reports and Exceptions.'),
    description: { type: 'string' },
    action: { ...action, description: "Softens the policy's action for this rule." },
    match: match("Narrows the policy's match."),
    forEach: text('A JSONPath into the subject, or a CEL list or map. Each element or key is `item`.'),
    variables,
    when,
    validate: { ...text('A CEL condition that must hold.'), type: ['string', 'boolean'] },
    message: text('What to say when it does not. {{ }} holds CEL.'),
    at: text('A CEL expression for the field that a violation points at.'),
    mutate: mutation,
    onIdleUpdate: { type: 'boolean', description: 'Also mutates a pod template that an UPDATE left alone.' },
  },
  ['name'],
);

const policy = record('Either rules, or a built-in policy by name.', {
  description: { type: 'string' },
  use: text('The name of a built-in policy.'),
  action,
  failurePolicy: choice(['Fail', 'Ignore'], 'What a rule that cannot be evaluated leads to. Default: Fail.'),
  match: match('The requests that the policy concerns. Every field that is given must hold.'),
  params: { type: 'object', description: 'Constants, read as params.NAME.' },
  paramsSchema: { type: 'object', description: 'A JSON Schema for params, with their defaults.' },
  variables,
  functions: {
    type: 'object',
    additionalProperties: expression,
    description: 'CEL expressions with arguments, each under a key such as isTrusted(image).',
  },
  when,
  rules: { ...listOf(rule, 'Checks and changes.'), minItems: 1 },
});

const containerSite = record(
  'A JSONPath that selects containers, alone or with more about them.',
  {
    path: text('The JSONPath.'),
    inherits: oneOrMore(expression, 'JSONPaths of their defaults, nearest first.'),
    resources: text('The field that they have in place of resources.'),
    fields: texts('The fields of a container that a mutation may write. Default: all.'),
  },
  ['path'],
);

const podSite = record(
  'A place that holds pods.',
  {
    spec: text('The JSONPath of a pod spec.'),
    metadata: text("The JSONPath of its metadata. Default: beside a field named spec, or else the object's own."),
    serviceAccount: oneOrMore(expression, 'JSONPaths that may name the service account, ahead of the spec.'),
    whenever: oneOrMore(expression, 'JSONPaths, any of which shows that there is a pod. Default: spec.'),
    versions: texts('The API versions that have this place. Default: all.'),
    containers: listOf({ ...containerSite, type: ['string', 'object'] }, "Containers beyond the spec's own lists."),
    inherits: oneOrMore(expression, 'The spec of each place from which it takes what it lacks, nearest first.'),
    fields: texts('The fields of a pod spec that a mutation may write. Default: all.'),
    ignoredFields: texts('Fields of the spec, such as suspend, whose change leaves an UPDATE idle.'),
  },
  ['spec'],
);

const workload = record(
  'Where a custom resource keeps its pods.',
  {
    group: text('The API group.'),
    kind: text('The kind.'),
    pods: { ...listOf(podSite, 'The places.'), minItems: 1 },
  },
  ['group', 'kind', 'pods'],
);

const exception = record(
  'Lifts a policy, or some of its rules, for some requests.',
  {
    policy: text('The name of the policy.'),
    rules: texts('The names of its rules. Default: all.'),
    match: match('The requests that are let off. It must name namespaces or users.'),
    reason: { type: 'string', description: 'Why, for those who review it.' },
    expires: text('The last day on which it holds, in UTC, or an RFC 3339 time.'),
  },
  ['policy', 'match'],
);

function documentOf(kind: string, spec: JsonObject): JsonObject {
  const properties = {
    apiVersion: { type: 'string', enum: ['tollgate.dev/v1'] },
    kind: { type: 'string', enum: [kind] },
    metadata: { type: 'object', properties: { name: text(`Names the ${kind}.`) }, required: ['name'] },
    spec,
    status: { type: 'object' },
  };
  return record(`A Tollgate ${kind}.`, properties, ['apiVersion', 'kind', 'metadata', 'spec']);
}

export const SCHEMAS = {
  Policy: documentOf('Policy', policy),
  Workload: documentOf('Workload', workload),
  Exception: documentOf('Exception', exception),
};
