import test from 'ava';
import { matchesSelector, parseSelector } from '#src/kubernetes/selectors.js';

test('a selector needs all its labels and expressions', (t) => {
  const selects = (operator, values) =>
    [{ a: '1' }, { a: '2' }, {}].map((labels) =>
      matchesSelector({ matchExpressions: [{ key: 'a', operator, values }] }, labels),
    );
  t.deepEqual(selects('In', ['1']), [true, false, false]);
  t.deepEqual(selects('NotIn', ['1']), [false, true, true]);
  t.deepEqual(selects('Exists'), [true, true, false]);
  t.deepEqual(selects('DoesNotExist'), [false, false, true]);
  t.deepEqual(selects('NotIn', []), [false, false, false]);
  t.deepEqual(selects('Equals', ['1']), [false, false, false]);
  t.false(matchesSelector({ matchLabels: { a: '1', b: '' } }, { a: '1' }));
  t.true(matchesSelector({}, undefined));
  t.false(matchesSelector(null, {}));
});

test('text is read as kubectl reads it', (t) => {
  t.deepEqual(parseSelector(' a.io/b == c, d!=, e in ( f, g ),h notin(i), ! j ,k,l>1'), [
    { key: 'a.io/b', operator: 'In', values: ['c'] },
    { key: 'd', operator: 'NotIn', values: [''] },
    { key: 'e', operator: 'In', values: ['f', 'g'] },
    { key: 'h', operator: 'NotIn', values: ['i'] },
    { key: 'j', operator: 'DoesNotExist' },
    { key: 'k', operator: 'Exists' },
    { key: 'l', operator: 'Gt', values: ['1'] },
  ]);
  t.deepEqual(parseSelector(' '), []);
  for (const text of ['a=b,', 'a b', 'a in (b', 'a in (b c)', '=b', 'a=b=c']) {
    t.throws(() => parseSelector(text), { message: /is not a label selector/ }, text);
  }
});
