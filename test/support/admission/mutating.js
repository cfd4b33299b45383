// Each scenario is a title, its policies, and requests with what Kubernetes 1.34 answers to each.
// `values` gives some fields of the resulting object. Against an API server, all of it is compared.
import {
  apply,
  configMap,
  create,
  DENIED,
  deployment,
  FAILED,
  jsonPatch,
  mutating,
  remove,
  rule,
  STORED,
  update,
  validating,
  widget,
} from './builders.js';

const POD = 'spec.template.spec';
const anything = { matchConstraints: { resourceRules: [rule(['*'])] } };
const changes = (...mutations) => mutating({ ...anything, mutations });
const data = (entries) => apply(`Object{data: ${entries}}`);
const podSpec = (fields) =>
  apply(`Object{spec: Object.spec{template: Object.spec.template{spec: Object.${POD}{${fields}}}}}`);
const appending = (letter) => data(`{'log': object.?data.log.orValue('') + '${letter}'}`);
const anyMap = create(configMap());
const filledMap = create(configMap({}, { a: '1' }));
const giving = (values) => ({ values });

export default [
  [
    'ApplyConfiguration merges maps',
    [changes(apply("Object{metadata: Object.metadata{labels: {'a/b': request.operation}}}"))],
    [anyMap, giving({ 'metadata.labels': { 'a/b': 'CREATE' } })],
    [update(STORED.marked), giving({ 'metadata.labels': { mark: 'yes', 'a/b': 'UPDATE' } })],
    [remove(STORED.plain), {}],
  ],
  [
    'ApplyConfiguration merges lists by key',
    [
      changes(
        podSpec(`containers: [Object.${POD}.containers{name: 'proxy', image: 'proxy:1'}] + object.${POD}.containers.map(c,
      Object.${POD}.containers{name: c.name, env: [Object.${POD}.containers.env{name: 'A', value: c.image}]})`),
      ),
    ],
    [
      create(deployment()),
      giving({ [`${POD}.containers.0.name`]: 'proxy', [`${POD}.containers.1.env.0.value`]: 'web:1' }),
    ],
  ],
  [
    'ApplyConfiguration refuses an atomic list',
    [changes(podSpec(`tolerations: [Object.${POD}.tolerations{operator: 'Exists'}]`))],
    [create(deployment()), FAILED],
  ],
  [
    'ApplyConfiguration refuses an atomic map',
    [changes(podSpec("nodeSelector: {'a': 'b'}"))],
    [create(deployment()), FAILED],
  ],
  ['ApplyConfiguration refuses an unknown field', [changes(podSpec('bogus: 1'))], [create(deployment()), FAILED]],
  ['ApplyConfiguration refuses a wrong type', [changes(data("{'a': 1}"))], [anyMap, FAILED]],
  [
    'a type name has to match its place',
    [changes(apply("has(object.data) ? Object{metadata: Object.spec{labels: {'a': 'b'}}} : Object{}"))],
    [filledMap, FAILED],
    [anyMap, {}],
  ],
  [
    'optional fields',
    [changes(apply('Object{metadata: Object.metadata{?labels: object.?data}}'))],
    [filledMap, giving({ 'metadata.labels.a': '1' })],
    [anyMap, giving({ 'metadata.labels': undefined })],
  ],
  [
    'a custom resource',
    [changes(apply('Object{spec: Object.spec{size: object.spec.size + 1}}'))],
    [create(widget('v1', {}, { size: 1, kept: true })), giving({ spec: { size: 2, kept: true } })],
  ],
  [
    'JSONPatch',
    [
      changes(
        jsonPatch(`[
      JSONPatch{op: 'add', path: '/data/b', value: '2'},
      JSONPatch{op: 'copy', from: '/data', path: '/metadata/labels'},
      JSONPatch{op: 'move', from: '/data/a', path: '/metadata/labels/' + jsonpatch.escapeKey('x.io/y')},
      JSONPatch{op: 'replace', path: '/data/b', value: '3'},
      JSONPatch{op: 'remove', path: '/metadata/labels/b'}]`),
      ),
    ],
    [filledMap, giving({ data: { b: '3' }, 'metadata.labels': { a: '1', 'x.io/y': '1' } })],
    [anyMap, FAILED],
  ],
  [
    'JSONPatch reaches atomic lists',
    [
      changes(
        jsonPatch(`[JSONPatch{op: 'add', path: '/spec/template/spec/tolerations', value: [{'operator': 'Exists'}]},
      JSONPatch{op: 'add', path: '/spec/template/spec/containers/0/args/-', value: '-v'}]`),
      ),
    ],
    [
      create(deployment()),
      giving({ [`${POD}.tolerations`]: [{ operator: 'Exists' }], [`${POD}.containers.0.args`]: ['serve', '-v'] }),
    ],
  ],
  [
    'a failed test undoes its patch, and no more',
    [
      changes(
        jsonPatch(
          "[JSONPatch{op: 'add', path: '/data/b', value: '2'}, JSONPatch{op: 'test', path: '/data/a', value: '0'}]",
        ),
        data("{'c': '3'}"),
      ),
    ],
    [filledMap, giving({ data: { a: '1', c: '3' } })],
  ],
  [
    'JSONPatch with a value of the wrong type',
    [changes(jsonPatch("[JSONPatch{op: 'add', path: '/data', value: 1}]"))],
    [anyMap, FAILED],
  ],
  [
    'JSONPatch with an unknown field',
    [changes(jsonPatch("[JSONPatch{op: 'add', path: '/bogus', value: 1}]"))],
    [anyMap, FAILED],
  ],
  [
    'each mutation, and its variables, see the one before',
    [
      mutating({
        variables: [{ name: 'log', expression: "object.?data.log.orValue('')" }],
        mutations: ['a', 'b'].map((letter) => data(`{'log': variables.log + '${letter}'}`)),
      }),
    ],
    [anyMap, giving({ 'data.log': 'ab' })],
  ],
  [
    'a mutation sees the defaults of what the one before added',
    [
      changes(
        podSpec(`initContainers: [Object.${POD}.initContainers{name: 'init', image: 'init'}]`),
        apply(`Object{metadata: Object.metadata{labels: {'pull': object.${POD}.initContainers[0].imagePullPolicy}}}`),
        jsonPatch(`[JSONPatch{op: 'add', path: '/spec/template/spec/initContainers/0/resources/limits', value: {'cpu': '1'}},
        JSONPatch{op: 'replace', path: '/spec/template/spec/initContainers/0/image', value: 'init:1'}]`),
      ),
    ],
    [
      create(deployment()),
      giving({ 'metadata.labels.pull': 'Always', [`${POD}.initContainers.0.imagePullPolicy`]: 'Always' }),
    ],
  ],
  [
    'match conditions are decided once',
    [
      mutating({
        matchConditions: [{ name: 'empty', expression: '!has(object.data)' }],
        mutations: [appending('a'), appending('b')],
      }),
    ],
    [anyMap, giving({ 'data.log': 'ab' })],
    [filledMap, giving({ 'data.log': undefined })],
  ],
  [
    'a failed mutation under Ignore spares the others',
    [mutating({ failurePolicy: 'Ignore', mutations: [appending('a'), data("{'x': object.missing}"), appending('b')] })],
    [anyMap, giving({ 'data.log': 'ab' })],
  ],
  [
    'IfNeeded runs a policy twice',
    [mutating({ reinvocationPolicy: 'IfNeeded', mutations: [appending('a')] })],
    [anyMap, giving({ 'data.log': 'aa' })],
  ],
  [
    'match conditions are decided again at reinvocation',
    [
      mutating({
        reinvocationPolicy: 'IfNeeded',
        matchConditions: [{ name: 'empty', expression: '!has(object.data)' }],
        mutations: [appending('a')],
      }),
    ],
    [anyMap, giving({ 'data.log': 'a' })],
  ],
  [
    "IfNeeded sees another policy's change",
    [
      mutating({ reinvocationPolicy: 'IfNeeded', mutations: [data("{'seen': object.?data.log.orValue('')}")] }),
      mutating({ mutations: [appending('b')] }),
    ],
    [anyMap, giving({ data: { seen: 'b', log: 'b' } })],
  ],
  [
    'selectors see the object as it arrived',
    [
      changes(apply("Object{metadata: Object.metadata{labels: {'mark': 'yes'}}}")),
      mutating(
        { reinvocationPolicy: 'IfNeeded', mutations: [appending('a')] },
        { matchResources: { objectSelector: { matchLabels: { mark: 'yes' } } } },
      ),
    ],
    [anyMap, giving({ 'data.log': undefined })],
  ],
  [
    'a mutation runs for each parameter object',
    [
      mutating(
        {
          paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
          mutations: [appending('a'), appending('b'), data('{params.metadata.name: params.data.max}')],
        },
        { paramRef: { selector: { matchLabels: { role: 'limit' } }, parameterNotFoundAction: 'Deny' } },
      ),
    ],
    [anyMap, giving({ data: { log: 'abab', limit: '1', looser: '2' } })],
    [create(configMap({ namespace: 'dev' })), FAILED],
  ],
  [
    'validation judges the mutated object',
    [changes(appending('a')), validating({ validations: [{ expression: 'size(object.data) == 1', message: 'no' }] })],
    [anyMap, giving({ 'data.log': 'a' })],
    [filledMap, DENIED],
  ],
];
