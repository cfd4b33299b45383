// PolicyException. One lifts a policy, or else hands it `exceptions.allowedImages` and `exceptions.allowedValues`.
import type { Expr } from '../../cel/ast.js';
import { allOf, balanced, call, constant, record } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { conversionProblem } from '../../cel/literal-arguments.js';
import { listType, objectType, STRING } from '../../cel/types.js';
import { didYouMean } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import type { Root } from '../admission/roots.js';
import { Scope } from '../admission/scope.js';
import { lowerMatchConditions } from '../admission/validations.js';
import type { Report } from '../format.js';
import type { Condition } from '../rules.js';
import { asSent } from './controllers.js';
import { kyvernoDialect } from './dialect.js';
import { kindOf, nameOf, namespaceOf, type ExceptionSpec, type PolicySpec } from './spec.js';

const specOf = ({ value }: SourceDocument): ExceptionSpec => value.spec as unknown as ExceptionSpec;

function refersTo({ kind, name }: ExceptionSpec['policyRefs'][number], policy: SourceDocument): boolean {
  return kind === kindOf(policy) && name === nameOf(policy);
}

/** Why a policy that the exception lifts did not run. */
export function liftedBy(exception: SourceDocument): string {
  return `the PolicyException ${nameOf(exception)} applies`;
}

/** Reports the mistakes that do not depend on a policy. */
export function checkException(exception: SourceDocument, policies: readonly SourceDocument[], report: Report): void {
  const { policyRefs, expiresAt } = specOf(exception);
  if (expiresAt !== undefined && conversionProblem('timestamp', expiresAt)) {
    const position = exception.locate(['spec', 'expiresAt']);
    report({
      severity: 'error',
      message: `\`${expiresAt}\` is not a time`,
      position,
      help: 'write `2027-01-31T18:00:00Z`',
    });
  }
  for (const [index, ref] of policyRefs.entries()) {
    if (policies.some((policy) => refersTo(ref, policy))) continue;
    const namesake = policies.find((policy) => nameOf(policy) === ref.name);
    report({
      severity: 'warning',
      message: `the PolicyException \`${nameOf(exception)}\` names the ${ref.kind} \`${ref.name}\`, which is not among the policies`,
      position: exception.locate(['spec', 'policyRefs', index]),
      help: namesake ? `it is a ${kindOf(namesake)}` : didYouMean(ref.name, policies.map(nameOf)),
    });
  }
}

/** Its conditions see the object that was sent, never a controller's template. */
function appliesTest(exception: SourceDocument, policy: SourceDocument, report: Report): Expr {
  const { expiresAt } = specOf(exception);
  const scope = new Scope(exception, report, kyvernoDialect(namespaceOf(policy)));
  const test = asSent(
    allOf([
      ...(expiresAt ? [internalCel('now() <= timestamp(expiresAt)', { expiresAt: constant(expiresAt) })] : []),
      ...lowerMatchConditions(scope, ['spec', 'matchConditions']).map((condition) => condition.test),
    ]),
  );
  // An ignored error would lift the policy.
  const ignoresErrors = (policy.value.spec as unknown as PolicySpec).failurePolicy === 'Ignore';
  return ignoresErrors ? call('@try', test, constant(false)) : test;
}

/** The conditions under which no exception lifts the policy, and its variable `exceptions`. */
export function lowerExceptions(
  policy: SourceDocument,
  exceptions: readonly SourceDocument[],
  report: Report,
): { conditions: Condition[]; root: Root } {
  const own = exceptions
    .filter((exception) => specOf(exception).policyRefs.some((ref) => refersTo(ref, policy)))
    .map((exception) => ({ exception, ...specOf(exception), applies: appliesTest(exception, policy, report) }));
  const allowed = (field: 'images' | 'allowedValues'): Expr => {
    const lists = own.flatMap(({ applies, [field]: values }) =>
      values?.length ? [call('_?_:_', applies, constant(values), constant([]))] : [],
    );
    return balanced('_+_', lists) ?? constant([]);
  };
  return {
    conditions: own
      .filter(({ images, allowedValues }) => !images?.length && !allowedValues?.length)
      .map(({ exception, applies }) => ({ unmet: liftedBy(exception), test: call('!_', applies) })),
    root: {
      type: objectType('exceptions', { allowedImages: listType(STRING), allowedValues: listType(STRING) }),
      value: record({ allowedImages: allowed('images'), allowedValues: allowed('allowedValues') }),
    },
  };
}
