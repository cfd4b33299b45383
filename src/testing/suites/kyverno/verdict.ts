// A decision, told in Kyverno's words.
import type { SourceDocument } from '../../../documents/document.js';
import { stringAt } from '../../../documents/json.js';
import type { Decision } from '../../../engine/decision.js';
import { unmetCondition } from '../../../formats/admission/validations.js';
import { liftedBy } from '../../../formats/kyverno/exceptions.js';
import { listAt } from '../../../kubernetes/fields.js';
import { describeFinding } from '../../findings.js';
import type { Status } from './schema.js';

export interface Verdict {
  /** `excluded` is no result at all: the policy's `matchConstraints` leave the resource out. */
  status: Status | 'excluded';
  why?: string;
}

/** The result for each reason that the documents can give for not running a policy whose constraints match. */
export function reasonsToSkip(documents: readonly SourceDocument[]): Map<string, Status> {
  return new Map(
    documents.flatMap((document): [string, Status][] => {
      const { kind, spec } = document.value;
      if (kind !== 'PolicyException')
        return listAt(spec, ['matchConditions']).map((one) => [unmetCondition(one), 'skip']);
      return [[liftedBy(document), stringAt(spec, ['reportResult']) === 'pass' ? 'pass' : 'skip']];
    }),
  );
}

/** `decision` has a trace. The first rule that does not pass settles it. */
export function verdictOf(
  decision: Decision,
  { policy, phase, failurePolicy }: { policy: string; phase: string; failurePolicy: string },
  reasons: ReadonlyMap<string, Status>,
): Verdict {
  const finding = decision.violations.find((violation) => violation.policy === policy);
  if (finding) {
    const isIgnoredCondition = finding.rule === '' && phase === 'validate' && failurePolicy === 'Ignore';
    const status = finding.cause !== 'error' ? 'fail' : isIgnoredCondition ? 'skip' : 'error';
    return { status, why: describeFinding(finding) };
  }
  if (decision.matched.includes(policy)) return { status: 'pass' };
  const miss = decision.trace?.find((event) => event.policy === policy && event.type === 'notMatched');
  const why = miss?.type === 'notMatched' ? miss.why : 'the policy is for other resources or operations';
  return { status: reasons.get(why) ?? 'excluded', why };
}

/** Kyverno's CLI accepts anything of a resource that no rule answered. Here that cannot be a failure. */
export function meets({ status }: Verdict, expected: Status): boolean {
  return status === 'excluded' ? expected === 'pass' || expected === 'skip' : status === expected;
}
