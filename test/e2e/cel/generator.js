import fc from 'fast-check';
import { branches, leaves } from './grammar.js';
import { literal, texts } from './texts.js';

const MAX_DEPTH = 3;

/**
 * `count` different expressions. Every form in the grammar comes at the root of about as many as any other.
 * With `mistyped`, one operand in three is of a type taken at random.
 */
export function generateExpressions(count, seed, { mistyped = false } = {}) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 100 * count });
  const pick = (options) => options[numbers.pop() % options.length];
  const fill = (template, depth) =>
    template.replace(/«(")?(\w+)»/g, (_, isText, wanted) => {
      if (isText) return literal(pick(texts[wanted]));
      const type = mistyped && depth === 1 && pick([true, false, false]) ? pick(Object.keys(leaves)) : wanted;
      const deeper = depth < MAX_DEPTH && branches[type] && pick([true, false]);
      return fill(pick(deeper ? branches[type] : leaves[type]), depth + 1);
    });
  const roots = Object.values(branches).flat();
  const expressions = new Set();
  for (let turn = 0; expressions.size < count; turn++) expressions.add(fill(roots[turn % roots.length], 1));
  return [...expressions];
}
