import test from 'ava';
import { canonicalQuantity } from '#src/kubernetes/quantity.js';

test('a quantity takes the form that the API server stores', (t) => {
  const stored = [
    [0.5, '500m'],
    [2000, '2k'],
    [9007199254740993n, '9007199254740993'],
    ['1024Mi', '1Gi'],
    ['1.5Gi', '1536Mi'],
    ['0.5Ki', '512'],
    ['1000m', '1'],
    ['0.1n', '1n'],
    ['-0.0', '0'],
    ['15000e0', '15e3'],
    ['9Ei', '9223372036854775807'],
  ];
  t.deepEqual(
    stored.map(([written]) => [written, canonicalQuantity(written)]),
    stored,
  );
});

test('what is no quantity, or an oversized one, has no canonical form', (t) => {
  for (const text of ['', '1K', '1 Gi', '1.2.3', 'lots', '1e999999999']) t.is(canonicalQuantity(text), undefined, text);
});
