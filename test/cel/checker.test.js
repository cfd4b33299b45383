import test from 'ava';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { declare, kubernetesFunctions, tollgateFunctions } from '#src/cel/declarations/index.js';
import { overloadsOf } from '#src/cel/declarations/signature.js';
import { checkExpression } from '#src/cel/expression.js';
import { regularExpressionProblem } from '#src/cel/literal-arguments.js';
import { BOOL, DYN, formatType, typeOfSchema } from '#src/cel/types.js';

const params = typeOfSchema(
  {
    type: 'object',
    properties: {
      pattern: { type: 'string' },
      patterns: { type: 'array', items: { type: 'string' } },
      limit: { type: 'integer' },
      labels: { type: 'object', additionalProperties: { type: 'string' } },
    },
  },
  'params',
);
const kubernetes = { variables: { object: DYN, params }, functions: kubernetesFunctions };
const relaxed = {
  ...kubernetes,
  functions: tollgateFunctions,
  celBind: true,
  mixedLiterals: true,
  objectsAreMaps: true,
};

/** The type or, for each problem, the text from its offset on, its message and its help. */
function outcome(source, environment = kubernetes, expected) {
  const { type, problems } = checkExpression(source, environment, expected);
  const lines = problems.map(({ offset, message, help }) =>
    [`^${source.slice(offset, offset + 6)}`, message, help].filter(Boolean).join(' | '),
  );
  return lines.join('\n') || formatType(type);
}

const OUTCOMES = {
  'object.a.b[0]': 'dyn',
  'object.?a.b': 'optional(dyn)',
  'object.?a.orValue(false)': 'dyn',
  'object.a + [1]': 'list(int)',
  'params.labels.transformMapEntry(k, v, {size(v): k})': 'map(int, string)',
  'params.?limit.optMap(n, string(n))': 'optional(string)',
  'params.patterns.sortBy(p, size(p))': 'list(string)',
  '[[], [1]]': 'list(list(int))',
  '1 < 1.5 && 2u >= 1': 'bool',
  "'%s %d'.format(['a', 1])": 'string',
  '[1].map(int, int + 1)': 'list(int)',
  "type(ip('::1')) == net.IP": 'bool',
  "duration('-1.5h30m') + timestamp('2024-02-29T23:59:59.5+01:00')": 'timestamp',

  'objct.spec': '^objct. | unknown variable `objct` | did you mean `object`?',
  somethingElse: '^someth | unknown variable `somethingElse` | the variables here are object, params',
  'params.limt > 1': '^limt > | unknown field `limt` in params | did you mean `limit`?',
  'params.constructor':
    '^constr | unknown field `constructor` in params | its fields are pattern, patterns, limit, labels',
  'params.pattern.size': '^size | string has no field `size` | did you mean `size()`?',
  "object.a.startWith('x')": '^startW | unknown function `startWith` | did you mean `startsWith`?',
  'object.a.exist(x, x)': '^exist( | unknown function `exist` | did you mean `exists`?',
  'sets.contain([], [])': '^contai | unknown function `sets.contain` | did you mean `sets.contains`?',
  'len(object)': '^len(ob | unknown function `len` | did you mean `size`?',
  'object.all(x)': '^all(x) | wrong arguments for all() | write list.all(x, test)',
  'object.existsOne(x, x)':
    '^exists | wrong arguments for existsOne() | write list.existsOne(i, x, test) or list.exists_one(x, test)',
  'params.limit.optMap(n, n)':
    '^optMap | expected an optional, but this is int | select with `.?`, or wrap it in optional.of(…)',
  'params.patterns.sortBy(p, [p])':
    '^sortBy | cannot sort list(string) by list(string) | sortBy() takes a list, and a key that `<` can compare',
  "'a'.startsWith(1)":
    '^starts | wrong argument types in `string.startsWith(int)` | it takes `string.startsWith(string)`',
  '1 == 1.0': '^== 1.0 | wrong argument types in `int == double` | it takes `A == A`',
  'true && 1': '^1 | expected bool, but this is int',
  'object.?a.all(x, x)': '^object | cannot loop over optional(dyn) | unwrap it with `.orValue([])`',
  "['a', object.b]":
    '^object | a literal holds one type, but this is dyn after string | convert it, or wrap each value in dyn(…)',
  '[?1]': '^1] | expected optional(dyn), but this is int',
  'Object{}': "^Object | unknown type `Object` | a map is written without a name, as {'key': value}",
  "'a'.matches('a(?=b)')":
    "^'a(?=b | `a(?=b)` is not a valid regular expression: invalid or unsupported Perl syntax: `(?=` | the syntax is RE2, which has no look-around or back-references",
  "duration('1d')": "^'1d') | `1d` is not a valid duration | the units are h, m, s, ms, us and ns, as in 1h30m",
  "timestamp('2023-02-29T00:00:00Z')":
    "^'2023- | `2023-02-29T00:00:00Z` is not a valid timestamp | write it as 2030-01-31T12:00:00Z",
  "'%d'.format(['a'])": "^'%d'.f | `%d` cannot format string",
  "'%s%s'.format([1])": "^'%s%s' | the format takes 2 values, but the list has 1",
  'a.b.c.d() + params.x + [nope, 1]':
    '^a.b.c. | unknown variable `a` | the variables here are object, params\n^d() +  | unknown function `d` | did you mean `dyn`?\n' +
    '^x + [n | unknown field `x` in params | its fields are pattern, patterns, limit, labels\n^nope,  | unknown variable `nope` | the variables here are object, params',

  '': '^ | expected a value, but the expression ends',
  'a = b': '^= b | unexpected character `=` | compare with `==`',
  'a\u00a0b': '^\u00a0b | unexpected character U+00A0 | it is invisible: delete it, or type a plain space',
  '“a”': '^“a” | unexpected character `“` | strings take straight quotes',
  'a and b': '^and b | expected an operator, but found `and` | did you mean `&&`?',
  '(a + b\n': '^\n | expected `)`, but the expression ends',
  '@request': '^@reque | unexpected character `@`',
  'a.`b-c`': "^`b-c` | unexpected character ``` | Kubernetes has no quoted field names: write `x['a-b']`",
  "'\\d'": "^\\d' | `\\d` is not a valid escape | double the backslash, or use a raw string such as r'\\d+'",
  "1 + 'a": "^'a | the string has no closing quote | only a triple-quoted string may span lines",
  '9223372036854775808': '^922337 | `9223372036854775808` is out of range for int',
  namespace: '^namesp | `namespace` is a reserved word | choose another name',
  "has(a['b'])": "^a['b'] | has() takes a field selection, such as `has(a.b)` | for a map key, write `'key' in a`",
};

for (const [source, expected] of Object.entries(OUTCOMES)) {
  test(`checks ${JSON.stringify(source)}`, (t) => t.is(outcome(source), expected));
}

test('the result has to fit what is expected, which dyn does', (t) => {
  t.is(outcome('object.a', kubernetes, BOOL), 'dyn');
  t.is(
    outcome('object.?a', kubernetes, BOOL),
    '^object | expected bool, but this is optional(dyn) | unwrap it with `.orValue(…)`, or test it with `.hasValue()`',
  );
});

test("an environment can lift Kubernetes' restrictions", (t) => {
  const lifted = {
    "{'a': 1, 'b': 'c'}": 'map(string, dyn)',
    'cel.bind(n, params.limit, n + 1)': 'int',
    "'limit' in params && params.all(key, key != '')": 'bool',
    'optional.of(params).orValue({}).limit': 'int',
    'params.labels.keys()': 'list(string)',
  };
  for (const [source, type] of Object.entries(lifted)) {
    t.is(outcome(source, relaxed), type);
    t.true(outcome(source).startsWith('^'), source);
  }
});

test('cel.bind with too few arguments is not called unknown where it exists', (t) => {
  t.is(
    outcome('cel.bind(n, 1)', relaxed),
    '^bind(n | wrong arguments for cel.bind() | write cel.bind(name, value, result)',
  );
  t.regex(outcome('cel.bind(n, 1)'), /unknown function `cel.bind`/);
});

test('constants are folded, and regular expressions in them are checked', (t) => {
  const environment = { ...kubernetes, constants: { params: { pattern: '(', patterns: ['a', '['], limit: 3 } } };
  t.like(checkExpression('params.limit', environment).expr, { kind: 'constant', value: 3 });
  t.like(checkExpression('has(params.labels)', environment).expr, { kind: 'constant', value: false });
  t.like(checkExpression('[1].map(params, params)', environment).expr.body, { kind: 'identifier' });
  t.regex(outcome("'a'.matches(params.pattern)", environment), /`\(` is not a valid regular expression/);
  t.regex(
    outcome("params.patterns.exists(p, 'a'.find(p) != '')", environment),
    /`\[` is not a valid regular expression/,
  );
});

test('a pattern is valid exactly when re2js says so', (t) => {
  const piece = fc.constantFrom(...'a-|^$*+?.[]():\\', 'a-z', '0-9', '[a-z]', '[^_.-]', '\\.', '\\d', '\\-', '\\/');
  const property = fc.property(fc.array(piece, { maxLength: 6 }), (pieces) => {
    const pattern = pieces.join('');
    if (regularExpressionProblem(pattern)) t.throws(() => RE2JS.compile(pattern));
    else RE2JS.compile(pattern);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('every declaration can be read, and tables add up', (t) => {
  for (const name of Object.keys(tollgateFunctions)) t.true(overloadsOf(tollgateFunctions, name).length > 0, name);
  const functions = declare(kubernetesFunctions, { widget: '() -> acme.Widget', size: 'acme.Widget.() -> double' });
  t.is(outcome("widget().size() + double('a'.size())", { variables: {}, functions }), 'double');
});
