import fc from 'fast-check';

const TRICKY_TEXT = [
  ...['no', 'y', 'On', '0644', '1e3', '1_000', '0x1F', '.5', '.inf', '~', 'null', '', '<<', '=', '1:30', '2024-01-01'],
  ...[
    'a: b',
    'a #b',
    '- a',
    '-',
    '---',
    '...',
    '?',
    'a?',
    '[a]',
    'a, b',
    '*a',
    '!a',
    '%',
    "it's",
    '"',
    '\\',
    '--flag=1',
  ],
  ...[
    ' a',
    'a ',
    'a\nb',
    'a\n',
    'a\n\n',
    '\na',
    'a\n b\n\n#c\n',
    'a\n---\nb',
    'a\r\nb',
    '\t',
    'é😀',
    '\u0085',
    '\u2028',
    '\0',
  ],
  ...['__proto__', 'constructor', 'name', '$&'],
];

export const text = fc.oneof(
  fc.constantFrom(...TRICKY_TEXT),
  fc.string({ maxLength: 6 }),
  fc.string({ unit: 'binary', maxLength: 3 }),
  fc.string({ unit: fc.constantFrom(...'0189._-+exob'), maxLength: 6 }),
);

const scalar = fc.oneof(
  { weight: 4, arbitrary: text },
  fc.constantFrom(null, true, false, 1.5, 1e-7, 1e21, 9007199254740993n, -(2n ** 63n)),
  fc.integer(),
);

/** Any value that a manifest can hold. */
export const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    { weight: 2, arbitrary: scalar },
    fc.array(tie('value'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));
