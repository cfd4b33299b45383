// Finds the rules that would load, and then never judge what their author meant them to.
import { builtInTypes } from '../../kubernetes/resources.js';
import { fieldsOf } from '../../kubernetes/schema.js';
import type { Audience } from './audience.js';
import type { Field } from './field.js';
import { isConnection, type Target } from './kinds.js';
import type { Match } from './match.js';
import type { RuleSpec } from './specs.js';

interface Reach {
  matches: readonly Match[];
  audiences: readonly Audience[];
  readsPod: boolean;
  reads: ReadonlySet<string>;
}

export function checkReach(rule: Field<RuleSpec>, reach: Reach): void {
  const why = whyNever(rule.value, reach);
  if (why) return rule.child('name').error(`rule \`${rule.value.name}\` can never run`, why);
  warnOfOperations(rule, reach.audiences);
  warnOfPodFields(rule, reach.reads, reach.audiences);
}

function whyNever(rule: RuleSpec, { matches, audiences, readsPod }: Reach): string | undefined {
  if (audiences.length === 0) {
    return readsPod
      ? 'it reads the pod, so it needs a kind that holds pods: Pod, a workload, or one that a Workload describes'
      : `no ${rule.mutate ? 'CREATE or UPDATE' : 'request'} meets both the policy's match and the rule's`;
  }
  const obstacles = audiences.flatMap(
    (audience) => audience.kinds?.map((target) => obstacleTo(target, audience, matches)) ?? [undefined],
  );
  return obstacles.includes(undefined) ? undefined : obstacles[0];
}

function obstacleTo(target: Target, { operations }: Audience, matches: readonly Match[]): string | undefined {
  const isIt = ({ group, kind }: { group: string; kind: string }): boolean =>
    group === target.group && kind === target.kind;
  if (isConnection(target) && !operations.includes('CONNECT')) return `a ${target.kind} comes only with CONNECT`;
  if (target.perPod && operations.every((operation) => operation === 'CONNECT')) {
    return 'a CONNECT carries no pod; its kind is PodExecOptions, PodAttachOptions or PodPortForwardOptions';
  }
  const excluded = matches.flatMap(({ exclude }) => exclude);
  if (excluded.some((filter) => Object.keys(filter).length === 1 && filter.kinds?.some(isIt))) {
    return '`exclude` leaves out every kind that it matches';
  }
  const needsNamespace = matches.some(({ namespaces, namespaceSelector }) => namespaces ?? namespaceSelector);
  if (needsNamespace && target.kind !== 'Namespace' && builtInTypes().find(isIt)?.namespaced === false) {
    return `a ${target.kind} is in no namespace`;
  }
  return undefined;
}

/** DELETE is easily asked for in an expression and forgotten in the match. */
function warnOfOperations(rule: Field<RuleSpec>, audiences: readonly Audience[]): void {
  const tests = [...(rule.get('when')?.items() ?? []), rule.child<unknown>('validate')];
  for (const test of tests) {
    const asked =
      test.path.at(-1) === 'validate'
        ? /^request\.operation *!= *['"]DELETE['"]\s*(\|\||$)/
        : /^request\.operation *== *['"]DELETE['"]\s*$/;
    if (!asked.test(String(test.value)) || audiences.some(({ operations }) => operations.includes('DELETE'))) continue;
    test.warn(`rule \`${rule.value.name}\` never sees a DELETE`, 'add it to `match.operations`');
  }
}

/** A habit from Kubernetes' own policies. On a Deployment it errs or, behind `has()`, lets everything through. */
function warnOfPodFields(rule: Field<RuleSpec>, reads: ReadonlySet<string>, audiences: readonly Audience[]): void {
  const forEveryPod = audiences.some(({ kinds = [] }) => kinds.some(({ kind, perPod }) => perPod && kind === 'Pod'));
  if (!forEveryPod || !reads.has('object') || reads.has('request.kind') || reads.has('object.kind')) return;
  const field = [...fieldsOf('PodSpec').keys()].find((name) => reads.has(`object.spec.${name}`));
  if (field === undefined) return;
  const message = `rule \`${rule.value.name}\` also runs for workloads, which have no \`object.spec.${field}\``;
  rule.child('name').warn(message, `write \`pod.spec.${field}\``);
}
