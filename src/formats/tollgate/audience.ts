// Decides which requests a rule runs for.
import type { Operation } from '../../kubernetes/admission.js';
import type { Workload } from '../../kubernetes/workloads.js';
import type { Phase, RuleGroup } from '../rules.js';
import { intersect, isConnection, narrow, podTargets, type Target } from './kinds.js';
import { exclusion, requestConditions, selectorConditions, subresourceCondition, type Match } from './match.js';
import { requiredLabel } from './required-label.js';
import { forEachPod } from './pods.js';
import { objectIsIdle } from './request.js';

/** The matches that a rule lies under. */
export interface Matches {
  /** The policy's and the rule's. */
  own: Match[];
  /** That of the Policy which says `use`. */
  user?: Match;
}

/** Requests whose subject is of one sort. A rule for `[Pod, Service]` has two. */
export interface Audience {
  perPod: boolean;
  /** Undefined is every kind. */
  kinds?: Target[];
  operations: Operation[];
}

export function kindsOf(own: readonly Match[]): Target[] | undefined {
  return own.reduce<Target[] | undefined>((kinds, match) => intersect(kinds, match.kinds), undefined);
}

/** Empty when the rule can never run. */
export function audiencesOf(
  { own, user }: Matches,
  rule: { phase: Phase; readsPod: boolean },
  workloads: readonly Workload[],
): Audience[] {
  const written = rule.readsPod ? intersect(kindsOf(own), podTargets(workloads)) : kindsOf(own);
  const kinds = narrow(written, user?.kinds);
  const given = own.flatMap((match) => (match.operations ? [match.operations] : []));
  const connects = written?.some(isConnection);
  const limits = [
    ...(given.length > 0 ? given : [['CREATE', 'UPDATE', ...(connects ? ['CONNECT'] : [])]]),
    ...(user?.operations ? [user.operations] : []),
    ...(rule.phase === 'mutate' ? [['CREATE', 'UPDATE']] : []),
  ];
  const operations = (['CREATE', 'UPDATE', 'DELETE', 'CONNECT'] as const).filter((operation) =>
    limits.every((limit) => limit.includes(operation)),
  );
  if (operations.length === 0) return [];
  if (!kinds) return [{ perPod: false, operations }];
  return [true, false]
    .map((perPod) => ({ perPod, operations, kinds: kinds.filter((target) => target.perPod === perPod) }))
    .filter((audience) => audience.kinds.length > 0);
}

type Matching = Pick<RuleGroup, 'reach' | 'label' | 'match' | 'conditions' | 'subjects' | 'subjectPath' | 'idle'>;

export function matchingOf({ own, user }: Matches, { perPod, kinds, operations }: Audience): Matching {
  const matches = user ? [...own, user] : own;
  const excluded = matches.flatMap(({ exclude }) => exclude);
  const byRequest = [
    ...requestConditions({ kinds, operations }),
    subresourceCondition(kinds),
    ...matches.flatMap((match) => requestConditions({ ...match, kinds: undefined, operations: undefined })),
    ...excluded.filter(({ selector }) => !selector).map((filter) => exclusion(filter, perPod)),
  ];
  const byLabels = [
    ...matches.flatMap((match) => selectorConditions(match, perPod)),
    ...excluded.filter(({ selector }) => selector).map((filter) => exclusion(filter, perPod)),
  ];
  const reach = {
    operations,
    kinds: kinds?.map(({ group, kind }) => ({ group, kind })),
    namespaces: matches.findLast(({ namespaces }) => namespaces?.every((name) => !name.includes('*')))?.namespaces,
    namespacePrefixes: matches
      .findLast(({ namespaces }) => namespaces?.some((name) => name.includes('*')))
      ?.namespaces?.map((name) => name.replace(/\*.*/s, '')),
  };
  const label = requiredLabel(matches, perPod);
  return perPod
    ? { reach, label, match: byRequest, conditions: byLabels, ...forEachPod() }
    : { reach, label, match: [...byRequest, ...byLabels], conditions: [], idle: objectIsIdle() };
}
