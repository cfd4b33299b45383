import test from 'ava';
import { applyPatch } from 'diff';
import fc from 'fast-check';
import { unifiedDiff } from '#src/documents/diff.js';

const diffOf = (before, after) => unifiedDiff({ file: 'f.yaml', before, after });

test('a diff turns the one text into the other', (t) => {
  const lines = fc.array(fc.constantFrom(...'abcdefghijklmnop', '---', ''), { maxLength: 40, size: 'max' });
  const edits = fc.array(fc.tuple(fc.nat(40), fc.nat(2), fc.subarray(['a', 'b', 'new'])), { maxLength: 4 });
  const applies = (start, changes) => {
    const changed = changes.reduce((text, [at, count, added]) => text.toSpliced(at, count, ...added), start);
    const [before, after] = [start.join('\n'), changed.join('\n')];
    return before === after || applyPatch(before, diffOf(before, after)) === after;
  };
  t.notThrows(() => fc.assert(fc.property(lines, edits, applies), { seed: 1, numRuns: 2000 }));
});

test('a change to each of thousands of objects shows only those changes, at their own lines', (t) => {
  const list = (more) =>
    Array.from({ length: 5000 }, (_, n) => `- name: n${n}\n${more}${'  a: b\n'.repeat(9)}`).join('');
  const diff = diffOf(list(''), list('  team: shop\n'));
  t.deepEqual(diff.match(/^[-+] .*/gm), Array(5000).fill('+  team: shop'));
  t.is(diff.match(/^@@.*/gm).at(-1), '@@ -49989,6 +54988,7 @@');
});
