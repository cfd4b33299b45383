// Policies that Kubernetes 1.34 accepts or refuses. A refusal comes with a part of Tollgate's message for it.
import { apply, jsonPatch, mutating, rule, validating } from './builders.js';

const testing = (expression, spec = {}) => validating({ validations: [{ expression }], ...spec });
const variables = (...expressions) => ({
  variables: expressions.map((expression, index) => ({ name: `v${index}`, expression })),
});
const conditions = (...names) => validating({ matchConditions: names.map((name) => ({ name, expression: 'true' })) });
const annotating = (key, valueExpression) => validating({ auditAnnotations: [{ key, valueExpression }] });
const rules = (...resourceRules) => validating({ matchConstraints: { resourceRules } });
const selecting = (objectSelector) => validating({}, { matchResources: { objectSelector } });
const nested = (depth) => `${'('.repeat(depth - 1)}true${')'.repeat(depth - 1)}`;
const chained = (depth) => `1${'+1'.repeat(depth - 1)} > 0`;
const mutation = apply('Object{}');

export default [
  ['a dyn result', testing('object.spec.paused'), 'requires exactly bool'],
  ['a dyn result of orValue', testing('object.?paused.orValue(false)'), 'requires exactly bool'],
  ['a blank message', validating({ validations: [{ expression: 'true', message: ' ' }] }), 'blank'],
  ['a blank messageExpression', validating({ validations: [{ expression: 'true', messageExpression: ' ' }] }), 'blank'],
  ['a converted result', testing('bool(object.spec.paused)')],
  ['a mixed list', testing("'a' in ['a', object.kind]"), 'a literal holds one type'],
  ['cel.bind', testing('cel.bind(x, true, x)'), 'unknown function `cel.bind`'],
  ['a quoted field name', testing('has(object.`a-b`)'), 'unexpected character'],
  ['a field of request that is not declared', testing("request.uid != ''"), 'unknown field `uid`'],
  ['a field of namespaceObject that is not declared', testing("namespaceObject.kind != ''"), 'unknown field `kind`'],
  ['params without paramKind', testing('params == null'), 'unknown variable `params`'],
  ['escapeKey in a validation', testing("jsonpatch.escapeKey('a') == 'a'"), 'escapeKey'],
  ['a bad pattern for find', testing("'a'.find('(') == ''"), 'not a valid regular expression'],
  ['brackets at the limit', testing(nested(250))],
  ['brackets past the limit', testing(nested(251)), 'nested more than 250'],
  ['operators at the limit', testing(chained(250))],
  ['operators past the limit', testing(chained(251)), 'nested more than 250'],
  ['a variable that reads a later one', testing('true', variables('variables.v1', '1')), 'unknown field `v1`'],
  ['a variable of the wrong type', testing("variables.v0[0] == 'a'", variables('[1]')), 'wrong argument types'],
  ['a variable that loses its type', testing("variables.v0 == 'a'", variables('optional.of(1)'))],
  ['a bad name for a variable', validating({ variables: [{ name: 'a-b', expression: '1' }] }), '`a-b`'],
  [
    'a reserved name for a variable',
    validating({ variables: [{ name: 'namespace', expression: '1' }] }),
    '`namespace`',
  ],
  ['a variable twice', validating({ variables: ['1', '2'].map((expression) => ({ name: 'a', expression })) })],
  [
    'variables in a match condition',
    validating({ ...variables('true'), matchConditions: [{ name: 'a', expression: 'variables.v0' }] }),
    'unknown variable `variables`',
  ],
  [
    'variables in the match condition of a mutation',
    mutating({
      mutations: [mutation],
      ...variables('true'),
      matchConditions: [{ name: 'a', expression: 'variables.v0' }],
    }),
    'unknown variable `variables`',
  ],
  ['a match condition twice', conditions('a', 'a'), '`a` twice'],
  ['a bad name for a match condition', conditions('not a name'), 'not a name'],
  ['65 match conditions', conditions(...Array.from({ length: 65 }, (_, index) => `c${index}`)), '64'],
  [
    'the authorizer in a message',
    validating({
      validations: [{ expression: 'true', messageExpression: "authorizer.path('/').check('get').reason()" }],
    }),
    'unknown variable `authorizer`',
  ],
  ['a message of two lines', validating({ validations: [{ expression: 'true', message: 'a\nb' }] }), 'one line'],
  ['a message that ends in a line break', validating({ validations: [{ expression: 'true', message: 'a\n' }] })],
  ['the reason Unauthorized', validating({ validations: [{ expression: 'true', reason: 'Unauthorized' }] }), 'reason'],
  ['no validations', validating({ validations: [] }), 'needs `validations`'],
  ['an annotation that is dyn', annotating('a', 'object.kind'), 'requires exactly string'],
  ['a bad key for an annotation', annotating('a/b', "'a'"), 'a/b'],
  ['null fields', validating({ variables: null, paramKind: null }, { matchResources: null, paramRef: null })],
  ['an unknown field', validating({ failurePolcy: 'Ignore' }), 'did you mean `failurePolicy`?'],
  ['no resource rules', rules(), 'resourceRules'],
  ['a wildcard among groups', rules(rule(['pods'], { apiGroups: ['*', ''] })), 'stand alone'],
  ['a wildcard among resources', rules(rule(['*', 'pods'])), 'pods'],
  ['a wildcard after a resource', rules(rule(['pods', '*']))],
  ['a wildcard between two resources', rules(rule(['nodes', '*', 'pods', 'pods/exec'])), 'pods'],
  ['a wildcard before a subresource', rules(rule(['*', 'pods/exec']))],
  ['a subresource twice', rules(rule(['pods/*', 'pods/exec'])), 'pods/exec'],
  ['In without values', selecting({ matchExpressions: [{ key: 'a', operator: 'In' }] }), 'needs `values`'],
  ['a bad label in a selector', selecting({ matchLabels: { a: 'team-*' } }), 'team-*'],
  ['Deny with Warn', validating({}, { validationActions: ['Deny', 'Warn'] }), 'cannot be combined'],
  ['no actions', validating({}, { validationActions: undefined }), 'validationActions'],
  ['no parameterNotFoundAction', validating({}, { paramRef: { name: 'a' } }), 'parameterNotFoundAction'],
  [
    'no parameterNotFoundAction for a mutation',
    mutating({ mutations: [mutation] }, { paramRef: { name: 'a' } }),
    'parameterNotFoundAction',
  ],
  [
    'a name and a selector',
    validating({}, { paramRef: { name: 'a', selector: {}, parameterNotFoundAction: 'Deny' } }),
    'either `name` or `selector`',
  ],
  ['no reinvocationPolicy', mutating({ mutations: [mutation], reinvocationPolicy: undefined }), 'reinvocationPolicy'],
  [
    'mutating a DELETE',
    mutating({
      mutations: [mutation],
      matchConstraints: { resourceRules: [rule(['pods'], { operations: ['DELETE'] })] },
    }),
    'no object to mutate',
  ],
  ['a patch of the other type', mutating({ mutations: [{ ...mutation, patchType: 'JSONPatch' }] }), 'has `jsonPatch`'],
  ['a map as an ApplyConfiguration', mutating({ mutations: [apply("{'a': 1}")] }), 'expected Object'],
  ['an empty JSONPatch', mutating({ mutations: [jsonPatch('[]')] }), 'requires exactly list(JSONPatch)'],
  [
    'a JSONPatch that may be empty',
    mutating({ mutations: [jsonPatch("true ? [] : [JSONPatch{op: 'remove', path: '/a'}]")] }),
  ],
  ['Object in a variable', mutating({ mutations: [mutation], ...variables('Object{}') }), 'unknown type `Object`'],
  [
    'escapeKey in a variable',
    mutating({ mutations: [mutation], ...variables("jsonpatch.escapeKey('a')") }),
    'escapeKey',
  ],
];
