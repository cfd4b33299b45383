// Compares what a case expects with what happened.
import { didYouMean, type Position } from '../../../documents/diagnostic.js';
import type { Path } from '../../../documents/json.js';
import type { Engine } from '../../../engine/engine.js';
import type { Admission, Finding, Outcome } from '../../admission.js';
import { describeFinding, ruleName } from '../../findings.js';
import type { Mismatch } from '../format.js';
import type { Expectations } from './schema.js';

/** A mismatch, by the path of its expectation under `expect`. */
export type Unmet = Omit<Mismatch, 'about' | 'position'> & { field: Path };
type Groups = Engine['groups'];

const OUTCOMES: Record<Outcome, string> = {
  allowed: 'allowed',
  denied: 'denied',
  notMatched: 'not matched by any policy',
  error: 'an error in a rule',
};

export async function mismatchesOf(
  expect: Expectations,
  admission: Admission,
  groups: Groups,
  locate: (...field: Path) => Position,
): Promise<Mismatch[]> {
  // Each of these, when wrong, makes the ones after it wrong too.
  const cause =
    unknownName(expect, groups) ??
    checkErrors(expect, admission, groups) ??
    checkAllowed(expect, admission) ??
    checkMatched(expect, admission) ??
    checkFired(expect, admission);
  const values = expect.values && (await import('./values.js')).checkValues(expect.values, admission.stored());
  const unmet = cause
    ? [cause]
    : [checkWarnings(expect, admission), checkPatched(expect, admission), ...(values ?? [])];
  return unmet
    .filter((entry) => entry !== undefined)
    .map(({ field, ...rest }) => ({ about: String(field.at(-1) ?? 'outcome'), position: locate(...field), ...rest }));
}

function whatHappened({ outcome, violations }: Admission): string[] {
  return [OUTCOMES[outcome], ...violations.map(describeFinding)];
}

function unknownName({ policy, rule }: Expectations, groups: Groups): Unmet | undefined {
  const check = (field: string, name: string | undefined, known: string[]): Unmet | undefined => {
    if (name === undefined || known.includes(name)) return undefined;
    const hint = didYouMean(name, known) ?? `there are: ${[...new Set(known)].join(', ')}`;
    return { field: [field], expected: name, actual: [`there is no such ${field}; ${hint}`] };
  };
  const named = groups.filter((group) => policy === undefined || group.policy === policy);
  const policies = groups.map((group) => group.policy);
  const rules = named.flatMap((group) => group.rules.map(({ name }) => name));
  return check('policy', policy, policies) ?? check('rule', rule, rules);
}

function isNamed({ policy, rule }: Expectations, candidate: { policy: string; rule: string }): boolean {
  return (policy ?? candidate.policy) === candidate.policy && (rule ?? candidate.rule) === candidate.rule;
}

/** A rule that errs proves nothing, unless that is what the case is about or its policy says to ignore errors. */
function checkErrors(expect: Expectations, admission: Admission, groups: Groups): Unmet | undefined {
  const { error } = expect;
  const errors = admission.violations.filter(({ cause }) => cause === 'error');
  if (error !== undefined) {
    if (errors.some((found) => isNamed(expect, found) && found.message.includes(error))) return undefined;
    return { field: ['error'], expected: `an error that says "${error}"`, actual: whatHappened(admission) };
  }
  const isIgnored = ({ policy, action }: Finding): boolean =>
    action !== 'Deny' && groups.some((group) => group.policy === policy && group.failurePolicy === 'Ignore');
  if (errors.every(isIgnored)) return undefined;
  return {
    field: [],
    expected: 'no rule to err',
    actual: [OUTCOMES.error, ...admission.violations.map(describeFinding)],
  };
}

function checkAllowed({ allowed }: Expectations, admission: Admission): Unmet | undefined {
  if (allowed === undefined || allowed === admission.allowed) return undefined;
  return { field: ['allowed'], expected: allowed ? 'allowed' : 'denied', actual: whatHappened(admission) };
}

function checkMatched({ matched, policy }: Expectations, admission: Admission): Unmet | undefined {
  const didMatch = policy === undefined ? admission.matched.length > 0 : admission.matched.includes(policy);
  if (matched === undefined || matched === didMatch) return undefined;
  const expected = `${matched ? 'matched' : 'not matched'} by ${policy ?? (matched ? 'a policy' : 'any policy')}`;
  const actual = admission.matched.length > 0 ? `matched by ${admission.matched.join(', ')}` : OUTCOMES.notMatched;
  return { field: ['matched'], expected, actual: [actual] };
}

/** `policy`, `rule` and `message` describe one violation together or, without a message, one change. */
function checkFired(expect: Expectations, admission: Admission): Unmet | undefined {
  const { allowed, matched, policy, rule, message, error } = expect;
  const namesWereUsed = error !== undefined || (matched !== undefined && rule === undefined && allowed !== false);
  if (message === undefined && (namesWereUsed || (policy ?? rule) === undefined)) return undefined;

  const violations = admission.violations.filter(
    ({ cause, action }) => (cause !== 'error' || error !== undefined) && (allowed !== false || action === 'Deny'),
  );
  if (violations.some((found) => isNamed(expect, found) && found.message.includes(message ?? ''))) return undefined;
  const changes = changesOf(admission);
  if (allowed !== false && message === undefined && changes.some((change) => isNamed(expect, change))) return undefined;

  const subject = [policy && `policy ${policy}`, rule && `rule ${rule}`].filter(Boolean).join(', ') || 'a rule';
  const saying = message === undefined ? '' : ` and say "${message}"`;
  return {
    field: [message !== undefined ? 'message' : rule !== undefined ? 'rule' : 'policy'],
    expected: `${subject} to ${allowed === false ? 'deny' : 'fire'}${saying}`,
    actual: [...whatHappened(admission), ...changes.map((change) => `changed by ${ruleName(change)}`)],
  };
}

function checkWarnings({ warnings }: Expectations, admission: Admission): Unmet | undefined {
  const given = admission.violations.filter(({ action }) => action === 'Warn');
  if (warnings === undefined) return undefined;
  const allGiven = warnings.every((part) => given.some(({ message }) => message.includes(part)));
  if (allGiven && (warnings.length > 0 || given.length === 0)) return undefined;
  return {
    field: ['warnings'],
    expected: warnings.map((part) => `"${part}"`).join(', ') || 'none',
    actual: given.length > 0 ? given.map(describeFinding) : ['none'],
  };
}

function checkPatched({ patched }: Expectations, admission: Admission): Unmet | undefined {
  const changes = changesOf(admission);
  if (patched === undefined || patched === changes.length > 0) return undefined;
  const actual = changes.flatMap((change) => change.patch.map(({ op, path }) => `${ruleName(change)}: ${op} ${path}`));
  return { field: ['patched'], expected: patched ? 'a change' : 'no change', actual: patched ? ['no change'] : actual };
}

/** The changes to the object itself, not to the pods that it makes. */
function changesOf({ steps: [first] }: Admission) {
  return first?.decision.patch.length ? first.decision.changes : [];
}
