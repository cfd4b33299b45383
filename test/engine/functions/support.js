import { tollgateFunctions } from '#src/cel/declarations/index.js';
import { checkExpression, internalCel } from '#src/cel/expression.js';
import { AUTHORIZER, DYN } from '#src/cel/types.js';
import { evaluate } from '../../support/cel.js';

const environment = { functions: tollgateFunctions, variables: { object: DYN, authorizer: AUTHORIZER } };

/** The value of `source` through compiled Wasm. */
export function run(source, { object = {}, userInfo = { username: 'ada' }, ...options } = {}) {
  const { expr, problems } = checkExpression(source, environment);
  if (problems.length > 0) throw new Error(problems[0].message);
  const bindings = { authorizer: internalCel('@authorizer(@request.userInfo)') };
  return evaluate(expr, bindings, { request: { object, userInfo }, ...options });
}
