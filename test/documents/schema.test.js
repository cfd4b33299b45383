import test from 'ava';
import { renderDiagnostic } from '#src/documents/diagnostic.js';
import { parseDocuments } from '#src/documents/read.js';
import { checkSchema, checkSchemaDefinition, withDefaults } from '#src/documents/schema.js';

const read = (text) => parseDocuments(text, 'f.yaml', { anyMap: true }).documents[0];
const brief = ({ position, message, help }) =>
  `${position.line}:${position.column} ${message}${help ? ` (${help})` : ''}`;
const check = (text, schema) => checkSchema(read(text), ['x'], schema).map(brief);
const closed = (properties, required = []) => ({ type: 'object', additionalProperties: false, properties, required });
const string = { type: 'string' };

test('every mistake is reported once, in order, at its key or value', (t) => {
  const schema = closed({
    action: { type: 'string', enum: ['Deny', 'Warn'] },
    rules: { items: closed({ name: string }, ['name']) },
  });
  const text = 'x:\n  rules:\n  - nmae: a\n  - {}\n  - name: no\n  action: deny\n  unrelated: 1\n';
  t.deepEqual(check(text, schema), [
    '3:5 unknown field `nmae` in `x.rules[0]` (did you mean `name`?)',
    '4:5 `x.rules[1]` needs the field `name`',
    '5:11 `x.rules[2].name` must be a string, but is a boolean (put the value in quotes)',
    '6:11 `x.action` must be `Deny` or `Warn` (did you mean `Deny`?)',
    '7:3 unknown field `unrelated` in `x` (the fields here are `action`, `rules`)',
  ]);
  t.regex(
    renderDiagnostic(checkSchema(read(text), ['x'], schema)[0]),
    /^f.yaml:3:5: error: .*\n {2}3 \| {3}- nmae: a\n/,
  );
});

const KEYWORDS = [
  [{ type: 'integer' }, '9007199254740993', '1.5', 'must be an integer, but is a number'],
  [{ type: ['string', 'null'] }, '~', '[]', 'must be a string or null, but is a list'],
  [{ type: 'array', nullable: true }, '~', '{}', 'must be a list, but is a map'],
  [{ const: { a: 1 } }, '{a: 1}', '{a: 2}', 'must be `{"a":1}`'],
  [{ maximum: 9007199254740992n }, '9007199254740992', '9007199254740993', 'must be at most 9007199254740992'],
  [{ minimum: 1 }, '1', '0', 'must be at least 1'],
  [{ minimum: 1, exclusiveMinimum: true }, '2', '1', 'must be more than 1'],
  [{ exclusiveMaximum: 1 }, '0', '1', 'must be less than 1'],
  [{ multipleOf: 0.1 }, '0.3', '0.35', 'must be a multiple of 0.1'],
  [{ maxLength: 1 }, '😀', 'ab', 'must have at most 1 character'],
  [{ minItems: 1 }, '[1]', '[]', 'must not be empty'],
  [{ minProperties: 2 }, '{a: 1, b: 2}', '{a: 1}', 'must have at least 2 fields'],
  [{ pattern: '^a+$' }, 'aa', 'ab', 'must match `^a+$`'],
  [{ format: 'date' }, '2027-01-31', '2027-02-31', 'must be a valid date'],
  [{ uniqueItems: true }, '[1, "1"]', '[{a: 1, b: 2}, {b: 2, a: 1}]', 'repeats an earlier item'],
  [{ contains: string }, '[1, a]', '[1]', 'lacks an item that the schema requires'],
  [{ prefixItems: [string], items: false }, '[a]', '[a, b]', 'is not allowed here'],
  [{ patternProperties: { '^a': string } }, '{b: []}', '{a: []}', 'must be a string, but is a list'],
  [{ propertyNames: { maxLength: 1 } }, '{a: 1}', '{ab: 1}', 'is not a valid key: it must have at most 1 character'],
  [{ dependentRequired: { a: ['b'] } }, '{constructor: 1}', '{a: 1}', 'needs the field `b`'],
  [{ required: ['constructor'] }, '{constructor: 1}', '{}', 'needs the field `constructor`'],
  [{ not: { required: ['a', 'b'] } }, '{a: 1}', '{a: 1, b: 1}', 'must not have `a` with `b`'],
  [{ if: string, then: { minLength: 2 }, else: false }, 'ab', 'a', 'must have at least 2 characters'],
  [{ allOf: [string, string] }, 'a', '[]', 'must be a string, but is a list'],
  [{ type: 'array', items: { $ref: '#' } }, '[[[]]]', '[[1]]', 'must be a list, but is an integer'],
];

test('each keyword accepts and refuses', (t) => {
  for (const [schema, good, bad, predicate] of KEYWORDS) {
    t.deepEqual(check(`x: ${good}`, schema), []);
    t.deepEqual(
      check(`x: ${bad}`, schema).map((line) => line.replace(/^\S+ `[^`]*` /, '')),
      [predicate],
    );
  }
});

test('alternatives give the mistake of the form that was meant', (t) => {
  const pathOrMap = { anyOf: [string, closed({ name: string })] };
  t.deepEqual(check('x: {nam: a}', pathOrMap), ['1:5 unknown field `nam` in `x` (did you mean `name`?)']);
  t.deepEqual(check('x: []', pathOrMap), ['1:1 `x` must be a string or a map, but is a list']);
  const tagged = { oneOf: [closed({ op: { const: 'add' }, value: string }), closed({ op: { const: 'remove' } })] };
  t.deepEqual(check('x: {op: add, value: []}', tagged), ['1:14 `x.value` must be a string, but is a list']);
  t.deepEqual(check('x: {op: remov}', tagged), ['1:9 `x.op` must be `add` or `remove` (did you mean `remove`?)']);
  const oneField = {
    ...closed({ use: string, rules: string }),
    oneOf: [{ required: ['use'] }, { required: ['rules'] }],
  };
  t.deepEqual(check('x: {}', oneField), ['1:1 `x` needs the field `use` or `rules`']);
  t.deepEqual(check('x: {use: a, rules: b}', oneField), ['1:1 `x` must have only one of `use` or `rules`']);
  t.deepEqual(check('x: {rule: b}', oneField), ['1:5 unknown field `rule` in `x` (did you mean `rules`?)']);
});

test('a pattern cannot backtrack', (t) => {
  t.deepEqual(check(`x: ${'a'.repeat(5000)}!`, { pattern: '^(a+)+$' }), ['1:4 `x` must match `^(a+)+$`']);
});

test('a malformed schema is a diagnostic, never an exception', (t) => {
  const malformed = [
    { type: 'text' },
    { required: 'a' },
    { properties: [] },
    { items: 3 },
    { pattern: '(' },
    { $ref: '#/a' },
    { anyOf: [] },
    [],
    null,
    'a',
  ];
  for (const schema of malformed) {
    t.regex(check('x: a', schema).join(), /^1:4 the schema for `x` is invalid: /);
    t.deepEqual(withDefaults({ a: [1] }, schema), { a: [1] });
  }
});

test('a schema that never ends is refused', (t) => {
  t.regex(check('x: a', { $ref: '#' }).join(), /refers to itself/);
  const $defs = Array.from({ length: 40 }, (_, i) => [i, { allOf: Array(2).fill({ $ref: `#/$defs/${i + 1}` }) }]);
  t.regex(
    check('x: a', { $ref: '#/$defs/0', $defs: { ...Object.fromEntries($defs), 40: string } }).join(),
    /too complex/,
  );
});

test("mistakes in a user's schema are at their own places", (t) => {
  const definition = (text) => checkSchemaDefinition(read(text), ['x']).map(brief);
  const [type, keyword, pattern] = definition('x:\n  type: strng\n  requird: [a]\n  pattern: (?=a)\n  x-note: 1\n');
  t.regex(type, /^2:9 `x.type` must be .*did you mean `string`/);
  t.is(keyword, '3:3 unknown field `requird` in `x` (did you mean `required`?)');
  t.regex(pattern, /^4:12 `x.pattern` is not a valid RE2 pattern/);
  t.deepEqual(definition('x: {type: integer, default: a}'), ['1:29 `x.default` must be an integer, but is a string']);
  t.deepEqual(definition('x: {properties: {type: {type: string}}}'), []);
});

test('defaults fill absent fields at any depth, and leave the input alone', (t) => {
  const port = { properties: { port: { default: 80 } } };
  const schema = {
    $defs: { port },
    properties: {
      given: { default: 1 },
      nested: { default: {}, $ref: '#/$defs/port' },
      absent: port,
      list: { items: port },
      map: { additionalProperties: port },
    },
  };
  const value = { given: false, list: [{}, { port: 1 }], map: { a: {} } };
  const before = structuredClone(value);
  t.deepEqual(withDefaults(value, schema), {
    given: false,
    nested: { port: 80 },
    list: [{ port: 80 }, { port: 1 }],
    map: { a: { port: 80 } },
  });
  t.deepEqual(value, before);
});
