// Each scenario is a title, its policies, and requests with what Kubernetes 1.34 answers to each.
import {
  ALLOWED,
  configMap,
  create,
  DENIED,
  ERROR,
  FAILED,
  object,
  remove,
  rule,
  STORED,
  update,
  validating,
} from './builders.js';

const BROKEN = 'object.missing == 1';
const WARN = { validationActions: ['Warn'] };
const anyMap = create(configMap());
const sized = (size, namespace = 'prod') =>
  create(configMap({ namespace }, Object.fromEntries([...'abcd'.slice(0, size)].map((key) => [key, '']))));
const clusterRole = create(object('rbac.authorization.k8s.io/v1', 'ClusterRole'));
const everything = { matchConstraints: { resourceRules: [rule(['*'])] } };

const named = (...expressions) => expressions.map((expression, index) => ({ name: `n${index}`, expression }));
const saying = (messageExpression, spec = {}) =>
  validating({ validations: [{ expression: 'false', message: 'no', messageExpression }], ...spec });
const limited = (paramRef, spec = {}, binding = {}) =>
  validating(
    {
      paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
      validations: [
        {
          expression: 'size(object.?data.orValue({})) <= int(params.data.max)',
          messageExpression: "'at most ' + params.data.max",
        },
      ],
      ...spec,
    },
    { paramRef: { parameterNotFoundAction: 'Deny', ...paramRef }, ...binding },
  );
const quota = {
  paramKind: { apiVersion: 'example.com/v1', kind: 'Quota' },
  validations: [{ expression: 'size(object.?data.orValue({})) <= params.spec.max', message: 'no' }],
};

export default [
  [
    'the default message, and a reason',
    [
      validating({
        validations: [
          { expression: ' !has(object.data)\n' },
          { expression: 'false', message: ' no ', reason: 'Forbidden' },
        ],
      }),
    ],
    [sized(1), { denial: 'failed expression: !has(object.data)' }],
    [anyMap, { denial: 'no', reason: 'Forbidden' }],
  ],
  [
    'messageExpression',
    [saying('string(object.data.text)')],
    ...Object.entries({
      ' said\n': 'said',
      'two\nlines': 'no',
      ' ': 'no',
      ['é'.repeat(2560)]: 'é'.repeat(2560),
      ['é'.repeat(2561)]: 'no',
    }).map(([text, denial]) => [create(configMap({}, { text })), { denial }]),
    [anyMap, DENIED],
  ],
  [
    'Warn, Audit and several bindings',
    [
      validating({ validations: ['a', 'b'].map((message) => ({ expression: 'false', message })) }, WARN, {
        validationActions: ['Audit'],
      }),
    ],
    [anyMap, { warnings: ['a', 'b'] }],
  ],
  ['an error under Fail', [validating({ validations: [{ expression: BROKEN }] })], [anyMap, FAILED]],
  [
    'an error under Warn',
    [validating({ validations: [{ expression: BROKEN }] }, WARN)],
    [anyMap, { warnings: [ERROR] }],
  ],
  [
    'an error under Ignore spares only its own validation',
    [
      validating({
        failurePolicy: 'Ignore',
        validations: [{ expression: BROKEN }, { expression: '!has(object.data)', message: 'no' }],
      }),
    ],
    [anyMap, ALLOWED],
    [sized(1), DENIED],
  ],
  [
    'a false match condition wins over one that errs',
    [validating({ matchConditions: named(BROKEN, 'has(object.data)') })],
    [anyMap, ALLOWED],
    [sized(1), FAILED],
  ],
  [
    'a match condition that errs under Ignore',
    [validating({ failurePolicy: 'Ignore', matchConditions: named(BROKEN) })],
    [anyMap, ALLOWED],
  ],
  [
    'a match condition that errs under Warn',
    [validating({ matchConditions: named(BROKEN) }, WARN)],
    [anyMap, { warnings: [ERROR] }],
  ],
  [
    'match conditions get no namespaceObject',
    [validating({ matchConditions: named('namespaceObject == null') })],
    [anyMap, DENIED],
  ],
  [
    'variables are lazy, so a DELETE does not trip on the null object (kyverno/kyverno#4374)',
    [
      validating({
        variables: named('object.metadata.name', "variables.n0 + '!'"),
        validations: [{ expression: "object == null || variables.n1 == 'plain!'", message: 'no' }],
      }),
    ],
    [remove(STORED.plain), ALLOWED],
    [update(STORED.plain), ALLOWED],
    [anyMap, DENIED],
  ],
  [
    'the last definition of a variable holds everywhere',
    [
      saying('variables.b', {
        variables: [
          ['a', "'first'"],
          ['b', 'variables.a'],
          ['a', "'last'"],
        ].map(([name, expression]) => ({ name, expression })),
      }),
    ],
    [anyMap, { denial: 'last' }],
  ],
  [
    'has() evaluates a variable',
    [
      validating({
        variables: named('object.data'),
        validations: [{ expression: 'has(variables.n0) && variables.?n0.hasValue()' }],
      }),
    ],
    [sized(1), ALLOWED],
    [anyMap, FAILED],
  ],
  [
    'request',
    [
      saying(
        "[request.operation, request.kind.kind, request.requestResource.resource, request.name, request.?namespace.orValue('-'), request.?subResource.orValue('-'), string(request.options.kind)].join(' ')",
        everything,
      ),
    ],
    [anyMap, { denial: 'CREATE ConfigMap configmaps new prod - CreateOptions' }],
    [clusterRole, { denial: 'CREATE ClusterRole clusterroles new - - CreateOptions' }],
    [remove(STORED.prod), { denial: 'DELETE Namespace namespaces prod prod - DeleteOptions' }],
  ],
  [
    'namespaceObject',
    [saying("namespaceObject == null ? 'null' : namespaceObject.metadata.labels.tier", everything)],
    [anyMap, { denial: 'prod' }],
    [clusterRole, { denial: 'null' }],
    [update(STORED.prod), { denial: 'null' }],
  ],
  [
    'authorizer',
    [
      validating({
        validations: [
          { expression: "authorizer.requestResource.check('escalate').allowed()" },
          {
            expression:
              "authorizer.serviceAccount('prod', 'default').group('').resource('secrets').check('list').allowed()",
            message: 'no',
          },
        ],
      }),
    ],
    [anyMap, DENIED],
  ],
  [
    'a message cannot reach the authorizer through a variable',
    [saying('string(variables.n0)', { variables: named("authorizer.path('/').check('get').allowed()") })],
    [anyMap, DENIED],
  ],
  [
    'an audit annotation that errs denies, even under Warn',
    [
      validating(
        {
          validations: [],
          auditAnnotations: [
            { key: 'a', valueExpression: 'string(object.data.a)' },
            { key: 'b', valueExpression: 'null' },
          ],
        },
        WARN,
      ),
    ],
    [sized(1), ALLOWED],
    [anyMap, FAILED],
  ],

  [
    'params by name and namespace',
    [limited({ name: 'limit', namespace: 'dev' })],
    [sized(3), ALLOWED],
    [sized(4), { denial: 'at most 3' }],
  ],
  [
    "params from the request's namespace",
    [limited({ name: 'limit' }, everything)],
    [sized(2), { denial: 'at most 1' }],
    [sized(2, 'dev'), ALLOWED],
    [sized(0, 'bare'), FAILED],
    [clusterRole, FAILED],
  ],
  [
    'params by selector',
    [limited({ selector: { matchLabels: { role: 'limit' } } }, {}, WARN)],
    [sized(1), ALLOWED],
    [sized(2), { warnings: ['at most 1'] }],
    [sized(3), { warnings: ['at most 1', 'at most 2'] }],
    [sized(0, 'dev'), FAILED],
  ],
  [
    'missing params under Allow',
    [limited({ name: 'limit', parameterNotFoundAction: 'Allow' }, everything)],
    [sized(4, 'bare'), ALLOWED],
    [sized(4), { denial: 'at most 1' }],
    [clusterRole, FAILED],
  ],
  ['missing params under Ignore', [limited({ name: 'absent' }, { failurePolicy: 'Ignore' })], [sized(4), ALLOWED]],
  [
    'params in match conditions',
    [limited({ name: 'limit' }, { matchConditions: named("params.data.max == '3'") })],
    [sized(4), ALLOWED],
    [sized(4, 'dev'), { denial: 'at most 3' }],
  ],
  [
    'cluster-scoped params',
    [limited({ name: 'global' }, { ...quota, ...everything })],
    [sized(2), DENIED],
    [sized(1), ALLOWED],
    [clusterRole, ALLOWED],
  ],
  ['a namespace for cluster-scoped params', [limited({ name: 'global', namespace: 'prod' }, quota)], [anyMap, FAILED]],
  [
    'paramKind without paramRef',
    [saying("params == null ? 'null' : 'set'", { paramKind: quota.paramKind })],
    [anyMap, { denial: 'null' }],
  ],
  [
    'paramRef without paramKind',
    [validating({}, { paramRef: { name: 'absent', parameterNotFoundAction: 'Allow' } })],
    [anyMap, DENIED],
  ],
];
