import test from 'ava';
import { FactAllowance } from '#src/webhook/fact-allowance.js';

const TEXT = 'a'.repeat(10 * 2 ** 20);

/** A question is a name. Each name has one answer, as when requests share a call. */
function allowanceOf() {
  const answers = Object.fromEntries([...'abcde'].map((name) => [name, { TEXT }]));
  const allowance = new FactAllowance({ answer: async (name) => answers[name] ?? { allowed: true } });
  return (names, meanwhile) =>
    allowance.lend(async (facts) => {
      for (const name of names) await facts.answer(name);
      return meanwhile?.() ?? 'decided';
    });
}

test('one request may look up 32 MiB, and gives it back however it ends', async (t) => {
  const asking = allowanceOf();
  await t.throwsAsync(asking('abcd'), { message: 'one request may look up at most 32 MiB' });
  t.is(await asking('cde'), 'decided');
});

test('all requests may hold 48 MiB, in which a shared answer counts once and a small one always fits', async (t) => {
  const asking = allowanceOf();
  await asking('abc', () =>
    asking('abd', async () => {
      await t.throwsAsync(asking('e'), { message: /under way have looked up 48 MiB/ });
      t.is(await asking(['small', 'a']), 'decided');
    }),
  );
  t.is(await asking('e'), 'decided');
});
