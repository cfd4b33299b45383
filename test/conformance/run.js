// Checks and compiles cases, many to a module, and says what is wrong with each.
import { inspect, isDeepStrictEqual } from 'node:util';
import { call, list } from '#src/cel/build.js';
import { declare, tollgateFunctions } from '#src/cel/declarations/index.js';
import { checkExpression } from '#src/cel/expression.js';
import { formatType, sameType } from '#src/cel/types.js';
import { evaluate } from '../support/cel.js';
import { expressionOf, typeOf, valueOf } from './cases.js';

const CASES_A_MODULE = 200;

function check({ expr, typeEnv = [] }) {
  const name = (type) => formatType(typeOf(type));
  const signature = ({ params = [], resultType }) => `(${params.map(name).join(', ')}) -> ${name(resultType)}`;
  const declared = (kind, read) =>
    Object.fromEntries(typeEnv.filter((entry) => entry[kind]).map((entry) => [entry.name, read(entry[kind])]));
  return checkExpression(expr, {
    variables: declared('ident', ({ type }) => typeOf(type)),
    functions: declare(
      tollgateFunctions,
      declared('function', ({ overloads }) => overloads.map(signature).join('; ')),
    ),
    celBind: true,
    mixedLiterals: true,
  });
}

/** Gives `[value]`, or `[]` for an error. */
function attempt({ bindings = {}, checkOnly }, { expr }) {
  if (checkOnly) return list([]);
  const bind = (body, [name, { value }]) => ({ kind: 'bind', name, value: expressionOf(value), body, offset: 0 });
  return call('@try', list([Object.entries(bindings).reduce(bind, expr)]), list([]));
}

const plain = (value) => (value instanceof Uint8Array ? Uint8Array.from(value) : value);

function faultOf({ value, typedResult, evalError, disableCheck, checkOnly }, { type, problems }, results) {
  const refused = problems.length > 0 && !disableCheck;
  // Kubernetes finds some errors, such as a malformed literal, before evaluation.
  if (evalError) return refused || results.length === 0 ? undefined : `gave ${inspect(results[0])} for an error`;
  if (refused) return `refused: ${problems[0].message}`;
  if (typedResult && !sameType(type, typeOf(typedResult.deducedType))) return `has the type ${formatType(type)}`;
  if (checkOnly) return undefined;
  if (results.length === 0) return 'gave an error';
  const expected = valueOf(value ?? typedResult?.result ?? { boolValue: true });
  return isDeepStrictEqual(plain(results[0]), expected)
    ? undefined
    : `gave ${inspect(results[0])} for ${inspect(expected)}`;
}

/** For each case, what is wrong, or undefined if it passes. */
export async function faultsOf(cases) {
  const faults = [];
  for (let start = 0; start < cases.length; start += CASES_A_MODULE) {
    const batch = cases.slice(start, start + CASES_A_MODULE);
    const checked = batch.map(check);
    const results = await evaluate(list(batch.map((one, index) => attempt(one, checked[index]))));
    faults.push(...batch.map((one, index) => faultOf(one, checked[index], results[index])));
  }
  return faults;
}
