import test from 'ava';
import { constant } from '#src/cel/build.js';
import { kubernetesFunctions as functions } from '#src/cel/declarations/index.js';
import { internalCel } from '#src/cel/expression.js';
import { parse } from '#src/cel/parser.js';
import { freeNames } from '#src/cel/walk.js';

/** The tree, with every call in prefix form. */
function show(expr) {
  const mark = ({ optional }) => (optional ? '?' : '');
  switch (expr.kind) {
    case 'literal':
      return expr.literal.type === 'type' ? `<${expr.literal.value}>` : String(expr.literal.value ?? null);
    case 'constant':
      return JSON.stringify(expr.value);
    case 'identifier':
      return expr.name;
    case 'select':
      return `${show(expr.operand)}.${mark(expr)}${expr.field}`;
    case 'has':
      return `(has ${show(expr.operand)} ${expr.field})`;
    case 'call':
      return `(${[expr.name, ...expr.args.map(show)].join(' ')})`;
    case 'list':
      return `[${expr.elements.map((element) => mark(element) + show(element.value)).join(' ')}]`;
    case 'map':
      return `{${expr.entries.map((entry) => `${mark(entry)}${show(entry.key)}:${show(entry.value)}`).join(' ')}}`;
    case 'message':
      return `${expr.typeName}{${expr.fields.map((field) => `${mark(field)}${field.name}:${show(field.value)}`).join(' ')}}`;
    case 'bind':
      return `(let ${expr.name} ${show(expr.value)} ${show(expr.body)})`;
    case 'comprehension': {
      const filter = expr.filter ? ` if ${show(expr.filter)}` : '';
      const variables = [expr.variable, expr.secondVariable].filter(Boolean);
      return `(${expr.result} ${show(expr.body)} for ${variables} in ${show(expr.range)}${filter})`;
    }
  }
}

const TREES = {
  '1 + 2 * 3 - 4': '(_-_ (_+_ 1 (_*_ 2 3)) 4)',
  'a < b == c in d': '(@in (_==_ (_<_ a b) c) d)',
  'a || b && c || d': '(_||_ (_||_ a (_&&_ b c)) d)',
  'a && b && c && d': '(_&&_ (_&&_ a b) (_&&_ c d))',
  'a ? b : c ? d : e': '(_?_:_ a b (_?_:_ c d e))',
  '!a.b': '(!_ a.b)',
  '!!a': 'a',
  '---a': '(-_ a)',
  '1 -1': '(_-_ 1 1)',
  '-1.f()': '(f -1)',
  'a.?b[?0][1].namespace': '(_[_] (_[?_] a.?b 0) 1).namespace',
  'a ?.5 : 1': '(_?_:_ a 0.5 1)',
  '[?a, b,]': '[?a b]',
  '{?a: b, c: d,}': '{?a:b c:d}',
  'Object.spec{?a: 1, b: .Object{}}': 'Object.spec{?a:1 b:Object{}}',
  'a // comment\r\n + b': '(_+_ a b)',
  'sets.contains(a, b)': '(sets.contains a b)',
  'sets.contains.f(a)': '(f sets.contains a)',
  'has(a.?b.c)': '(has a.?b c)',
  'l.all(x, p)': '(all p for x in l)',
  'l.exists(i, x, p)': '(exists p for i,x in l)',
  'l.exists_one(x, p)': '(existsOne p for x in l)',
  'l.filter(x, p)': '(list x for x in l if p)',
  'l.map(x, p, y)': '(list y for x in l if p)',
  'l.transformList(i, x, y)': '(list y for i,x in l)',
  'm.transformMap(k, v, p, y)': '(map y for k,v in m if p)',
  'm.transformMapEntry(k, v, y)': '(entries y for k,v in m)',
  'l.sortBy(x, y)': '(let @unsorted l (@sortByAssociatedKeys @unsorted (list y for x in @unsorted)))',
  'o.optFlatMap(x, y)': '(let @optional o (_?_:_ (hasValue @optional) (let x (value @optional) y) (optional.none)))',
  'cel.bind(x, 1, x)': '(bind cel x 1 x)',
};

for (const [source, tree] of Object.entries(TREES)) {
  test(`parses ${JSON.stringify(source)}`, (t) => t.is(show(parse(source, { functions })), tree));
}

const LITERALS = [
  ['-9223372036854775808', 'int', -(2n ** 63n)],
  ['-0x10', 'int', -16n],
  ['007', 'int', 7n],
  ['18446744073709551615u', 'uint', 2n ** 64n - 1n],
  ['1e3', 'double', 1000],
  ['-0.0', 'double', -0],
  [String.raw`'\a\x41\101\u00e9\U0001F600\`\?'`, 'string', '\x07AAé😀`?'],
  [String.raw`r'\d\'`, 'string', '\\d\\'],
  [`'''it's\r\n"two"\rlines'''`, 'string', `it's\n"two"\nlines`],
  [String.raw`b'\xffé\377'`, 'bytes', Uint8Array.of(255, 0xc3, 0xa9, 255)],
  [String.raw`BR"\n"`, 'bytes', Uint8Array.of(92, 110)],
];

for (const [source, type, value] of LITERALS) {
  test(`reads the literal ${JSON.stringify(source)}`, (t) =>
    t.deepEqual(parse(source, { functions }).literal, { type, value }));
}

test('internal text has @names, cel.bind, type names and holes', (t) => {
  const expr = internalCel('cel.bind(@a, hole, [@a, int].map(hole, @try(hole, other)))', { hole: constant('x') });
  t.is(show(expr), '(let @a "x" (list (@try hole other) for hole in [@a <int>]))');
});

test('free names leave out what a macro binds, and tell variables apart', (t) => {
  const expr = internalCel('x.all(x, y, x + y + variables.a) || has(variables.b) || l.exists(variables, variables.c)');
  t.deepEqual([...freeNames(expr)].sort(), ['l', 'variables', 'variables.a', 'variables.b', 'x']);
});
