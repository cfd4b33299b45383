// Puts a trace into words. Of a fact it says only whether it was there, never what it holds.
import { stringAt, valueAt } from '../documents/json.js';
import type { TraceEvent } from '../engine/decision.js';
import type { Question } from '../engine/facts.js';
import { whatItMakes } from './findings.js';
import type { Step } from './judge.js';
import { ruleOutcomes, type RuleOutcome } from './rule-outcomes.js';
import { concealer } from '../engine/secrets.js';

export interface Explanation {
  policy: string;
  /** What was judged: "mutating the Deployment", "validating its pods, made by …". */
  stage: string;
  matched: boolean;
  events: string[];
}

export function explain(steps: readonly Step[]): Explanation[] {
  const conceal = concealer(steps);
  const all = steps.flatMap(({ phase, request, decision }) => {
    const { kind } = request.kind;
    const creator = request.userInfo.username?.split(':').at(-1);
    const subject = kind === steps[0]?.request.kind.kind ? `the ${kind}` : `${whatItMakes(kind)}, made by ${creator}`;
    const stage = `${phase === 'mutate' ? 'mutating' : 'validating'} ${subject}`;
    const trace = decision.trace ?? [];
    return [...new Set(trace.map(({ policy }) => policy))].map((policy) => {
      const own = trace.filter((event) => event.policy === policy);
      const matched = decision.matched.includes(policy);
      const changes = decision.changes.filter((change) => change.policy === policy);
      const events = [
        ...own.flatMap((event) => (event.type === 'notMatched' && !matched ? [event.why] : [])),
        ...own.flatMap((event) => (event.type === 'fact' ? [describeFact(event)] : [])),
        ...ruleOutcomes(own).map((outcome) => `rule ${outcome.rule}: ${describeRule(outcome, phase === 'mutate')}`),
        ...changes.flatMap(({ rule, patch }) => patch.map(({ op, path }) => `rule ${rule}: ${op} ${path}`)),
      ];
      return { policy, stage, matched, events: [...new Set(events)].map(conceal) };
    });
  });
  // What keeps a policy from matching a workload mostly keeps it from matching the pods, too.
  const reasons = all.map(({ policy, matched, events }) => (matched ? undefined : JSON.stringify([policy, events])));
  const firstWith = new Map([...reasons.entries()].reverse().map(([index, reason]) => [reason, index]));
  return all.filter(({ matched }, index) => matched || firstWith.get(reasons[index]) === index);
}

function describeRule({ counts: { passed, failed, error }, reasons }: RuleOutcome, mutating: boolean): string {
  if (error > 0) return `erred (${reasons.error})`;
  if (passed + failed === 0) return `skipped (${reasons.skipped})`;
  if (mutating) return failed > 0 ? 'has a change' : 'nothing to change';
  if (failed === 0) return 'passed';
  return passed > 0 ? `failed for ${failed} of ${passed + failed} items` : 'failed';
}

function describeFact(event: TraceEvent & { type: 'fact' }): string {
  return `asked ${describeQuestion(event.question)}: ${describeAnswer(event)}`;
}

function describeQuestion(question: Question): string {
  const within = (namespace?: string): string => (namespace ? ` in ${namespace}` : '');
  if (question.type !== 'access') {
    const type = 'kind' in question ? question.kind : question.resource;
    return `for ${question.type === 'list' ? `every ${type}` : `${type} ${question.name}`}${within(question.namespace)}`;
  }
  const { user, resourceAttributes: wanted, nonResourceAttributes: other } = question;
  if (!wanted) return `whether ${user.username} may ${other?.verb} ${other?.path}`;
  const resource = [wanted.resource, wanted.group].filter(Boolean).join('.');
  const target = [[resource, wanted.subresource].filter(Boolean).join('/'), wanted.name].filter(Boolean).join(' ');
  return `whether ${user.username} may ${wanted.verb} ${target}${within(wanted.namespace)}`;
}

function describeAnswer({ question, answer, error }: TraceEvent & { type: 'fact' }): string {
  if (error !== undefined) return `no answer (${error})`;
  if (Array.isArray(answer)) return `${answer.length} found`;
  if (question.type !== 'access') return answer ? 'found' : 'not found';
  const reason = stringAt(answer, ['reason']);
  return `${valueAt(answer, ['allowed']) === true ? 'yes' : 'no'}${reason ? ` (${reason})` : ''}`;
}
