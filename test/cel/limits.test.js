import test from 'ava';
import fc from 'fast-check';
import { tollgateFunctions as functions } from '#src/cel/declarations/index.js';
import { checkExpression } from '#src/cel/expression.js';
import { DYN } from '#src/cel/types.js';
import { freeNames } from '#src/cel/walk.js';

const environment = { variables: { a: DYN }, functions, celBind: true };
const messages = (source) => checkExpression(source, environment).problems.map(({ message }) => message);

test('an expression may have 100,000 code points', (t) => {
  t.deepEqual(messages(`'${'😀'.repeat(99_998)}'`), []);
  t.deepEqual(messages(`'${'😀'.repeat(99_999)}'`), ['the expression has 100001 characters, and the limit is 100000']);
});

const NESTINGS = {
  parentheses: (depth) => `${'('.repeat(depth - 1)}a${')'.repeat(depth - 1)}`,
  lists: (depth) => `${'['.repeat(depth - 1)}a${']'.repeat(depth - 1)}`,
  calls: (depth) => `${'dyn('.repeat(depth - 1)}a${')'.repeat(depth - 1)}`,
  macros: (depth) => `${'a.all(a,'.repeat(depth - 1)}a${')'.repeat(depth - 1)}`,
  conditionals: (depth) => `${'a?a:'.repeat(depth - 1)}a`,
  sums: (depth) => `a${'+a'.repeat(depth)}`,
  selections: (depth) => `a${'.b'.repeat(depth)}`,
  indexes: (depth) => `a${'[0]'.repeat(depth)}`,
  methods: (depth) => `a${'.trim()'.repeat(depth)}`,
};

for (const [name, nest] of Object.entries(NESTINGS)) {
  test(`${name} nest 250 deep`, (t) => {
    t.deepEqual(messages(nest(250)), []);
    for (const depth of [251, 10_000])
      t.deepEqual(messages(nest(depth)), ['the expression is nested more than 250 levels deep']);
  });
}

test('chains of && and || are as long as the text allows', (t) => {
  t.deepEqual(messages(`a${'&&a'.repeat(16_000)}${'||a'.repeat(16_000)}`), []);
});

test('the whole tree is at most 1,000 levels deep', (t) => {
  const nest = (leaf) => `${'!dyn(a || a && '.repeat(249)}${leaf}${')'.repeat(249)}`;
  t.deepEqual(messages(nest('!a.b.c')), []);
  t.deepEqual(messages(nest('!a.b.c.d')), ['the expression is nested more than 1000 levels deep']);
});

test('types that double at each step stay small', (t) => {
  t.deepEqual(messages(`[1]${'.map(x, {x: x})'.repeat(100)}`), []);
});

const PIECES = [
  ...`a b 1 -1 2u 1e9 .5 0x null true 'x' r"\\" b'\\x' ''' " \\ ( ) [ ] { } . .? [? , : ? ! - + * % == < && || in // @ \` 😀 \ud800`.split(
    ' ',
  ),
  ...'has( .all(x, .map(x, .optMap(x, .sortBy(x, .transformMap(k,v, cel.bind(x, optional.of( .matches( .format([ T{ x [] {}'.split(
    ' ',
  ),
  ...['\n', ' ', '__proto__', 'constructor', '.constructor(', 'duration(', 'timestamp('],
];

const { expression } = fc.letrec((tie) => {
  const shapes =
    '_+_ _==_ _&&_ _?_:_ _[_] _[?_] (_).b (_).?b [_,_] [?_] {_:_} (_).map(x,_) (_).all(i,x,_) (_).optMap(x,_) (_).orValue(_) type(_) (_).flatten() (_).transformMapEntry(i,x,_) cel.bind(x,_,_) (_).format(_)';
  const composite = fc
    .tuple(fc.constantFrom(...shapes.split(' ')), tie('expression'), tie('expression'), tie('expression'))
    .map(([shape, ...parts]) => shape.replaceAll('_', () => parts.pop()));
  const leaf = fc.constantFrom('a', 'x', '1', "'%s'", 'true', 'null', '[]', '{}', 'optional.none()');
  return { expression: fc.oneof({ maxDepth: 4 }, leaf, composite, composite) };
});

for (const [name, text] of Object.entries({
  'pieces of syntax': fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join('')),
  'any text': fc.string({ unit: 'binary' }),
  'well-formed expressions': expression,
})) {
  test(`fuzzing with ${name} gives an expression, and problems inside the text`, (t) => {
    const property = fc.property(text, (source) => {
      const { expr, problems } = checkExpression(source, environment);
      const isLocated = ({ offset, message }) => offset >= 0 && offset <= source.length && message !== '';
      return problems.every(isLocated) && [...freeNames(expr)].every((free) => free === 'a');
    });
    t.notThrows(() => fc.assert(property, { seed: 7, numRuns: 3000 }));
  });
}
