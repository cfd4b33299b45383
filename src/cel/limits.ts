import type { Expr } from './ast.js';
import { SyntaxProblem, wording } from './problems.js';
import { childrenOf } from './walk.js';

/** As in Kubernetes. */
const MAX_CODE_POINTS = 100_000;
/** As in Kubernetes, which applies it twice: to brackets inside brackets, and to operators on operators' results. */
export const MAX_NESTING = 250;
/** Those two limits multiply. This one bounds the recursion of every later stage. */
export const MAX_TREE_DEPTH = 1000;

export function checkLength(source: string): void {
  if (source.length <= MAX_CODE_POINTS) return;
  const codePoints = source.replace(/[\ud800-\udbff][\udc00-\udfff]/g, ' ').length;
  if (codePoints > MAX_CODE_POINTS) throw new SyntaxProblem(0, wording.tooLong(codePoints, MAX_CODE_POINTS));
}

export function checkTreeDepth(expr: Expr): void {
  let level = [expr];
  for (let depth = 1; level[0]; depth++) {
    if (depth > MAX_TREE_DEPTH) throw new SyntaxProblem(level[0].offset, wording.tooDeep(MAX_TREE_DEPTH));
    level = level.flatMap(childrenOf);
  }
}
