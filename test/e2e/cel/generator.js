import fc from 'fast-check';
import { branches, leaves } from './grammar.js';
import { literal, texts } from './texts.js';

const MAX_DEPTH = 3;

/** `count` different expressions. Every form in the grammar comes at the root of about as many as any other. */
export function generateExpressions(count, seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 100 * count });
  const pick = (options) => options[numbers.pop() % options.length];
  const fill = (template, depth) =>
    template.replace(/«(")?(\w+)»/g, (_, isText, type) => {
      if (isText) return literal(pick(texts[type]));
      const deeper = depth < MAX_DEPTH && branches[type] && pick([true, false]);
      return fill(pick(deeper ? branches[type] : leaves[type]), depth + 1);
    });
  const roots = Object.values(branches).flat();
  const expressions = new Set();
  for (let turn = 0; expressions.size < count; turn++) expressions.add(fill(roots[turn % roots.length], 1));
  return [...expressions];
}
