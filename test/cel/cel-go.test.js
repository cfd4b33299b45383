// @bufbuild/cel-spec records what cel-go's parser and checker make of some thousands of expressions.
import { tests as checking } from '@bufbuild/cel-spec/testdata/checking.js';
import { tests as comprehension } from '@bufbuild/cel-spec/testdata/comprehension.js';
import { tests as conformance } from '@bufbuild/cel-spec/testdata/conformance.js';
import { tests as parsing } from '@bufbuild/cel-spec/testdata/parsing.js';
import test from 'ava';
import { kubernetesFunctions as functions } from '#src/cel/declarations/index.js';
import { checkExpression } from '#src/cel/expression.js';
import { parse } from '#src/cel/parser.js';
import { SyntaxProblem } from '#src/cel/problems.js';
import { formatType } from '#src/cel/types.js';

const casesOf = (suite) => [...(suite.tests ?? []), ...(suite.suites ?? []).flatMap(casesOf)];
const cases = [parsing, checking, comprehension, conformance].flatMap(casesOf);

function parses(source) {
  try {
    return Boolean(parse(source, { functions }));
  } catch (error) {
    if (error instanceof SyntaxProblem) return false;
    throw error;
  }
}

test('the parser accepts what cel-go accepts', (t) => {
  // Kubernetes leaves quoted field names off. The recording had no optional syntax, no two-variable macros, a lower
  // limit on depth, and a name for the accumulator that clashes with nothing here.
  const comparable = cases.filter(
    ({ original: { expr }, ast, error = '' }) =>
      !/\.\??`|`:|__result__/.test(expr) &&
      !/unsupported syntax|recursion/.test(error) &&
      !(ast && /\((i, i|i\.j, k|j, i\.k),/.test(expr)),
  );
  const differences = comparable.filter(({ original, ast }) => parses(original.expr) !== Boolean(ast));
  t.true(comparable.length > 2500);
  t.deepEqual(
    differences.map(({ original }) => original.expr),
    [],
  );
});

const NOT_IN_KUBERNETES =
  /Test[AR]|google\.protobuf|cel\.expr|GlobalEnum|Value\{|NullValue|`|\}\[null\]|\b(math|cel|base64|proto)\.|['"]\.reverse\(|"%d"\.format\(\[double/;
/** The recording was made without two-variable macros and cross-type comparison, and with variables such as `ii`. */
const RECORDED_OTHERWISE =
  /undeclared reference to '(all|exists|transform)|overload for '_[<>]=?_' applied to '\(int, double/;
const RECORDED_VARIABLES = /\b(i[siuzdxb]|fg_s)\b/;

test('the checker infers the types that cel-go infers, and refuses what it refuses', (t) => {
  const comparable = cases.filter(
    ({ original: { expr, typeEnv }, ast, error = '' }) =>
      ast &&
      !typeEnv &&
      !NOT_IN_KUBERNETES.test(expr) &&
      !RECORDED_VARIABLES.test(expr) &&
      !RECORDED_OTHERWISE.test(error),
  );
  const differences = comparable.flatMap(({ original: { expr }, type: theirs }) => {
    const { type, problems } = checkExpression(expr, { variables: {}, functions, mixedLiterals: true });
    // Nor did it validate literals.
    const refused = problems.some(({ message }) => !/is not a valid/.test(message));
    const ours = refused
      ? undefined
      : formatType(type)
          .replaceAll('optional', 'optional_type')
          .replaceAll('null_type', 'null')
          .replaceAll('(type(dyn))', '(type)');
    return ours === theirs ? [] : [{ expr, ours, theirs }];
  });
  t.true(comparable.length > 1400);
  t.deepEqual(differences, []);
});
