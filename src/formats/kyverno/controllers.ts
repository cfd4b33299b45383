// A policy for pods also covers their controllers ("autogen"). Kyverno rewrites the text of its expressions for that.
// Here they stay as they are, and `object` shows the controller's pod template where a pod has its own fields.
import type { Expr } from '../../cel/ast.js';
import { constant, identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import { didYouMean } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import { resourceOf } from '../../kubernetes/resources.js';
import { KUBERNETES_WORKLOADS } from '../../kubernetes/workloads.js';
import { selectsAll } from '../admission/match.js';
import type { MatchResources, ResourceRule } from '../admission/spec.js';
import type { LoweringContext } from '../format.js';
import type { Condition, Definition, Phase } from '../rules.js';
import type { PolicySpec } from './spec.js';

/** Kyverno covers the workloads of `apps` and `batch`, and so not ReplicationControllers. */
const controllers = () =>
  KUBERNETES_WORKLOADS.filter(({ group }) => group === 'apps' || group === 'batch').map(({ group, kind, pods }) => ({
    ...resourceOf(`${group}/v1`, kind),
    template: pods[0]?.spec.slice(0, -1) ?? [],
  }));

/** For the rule set: the objects as they were sent, and the path to the template, which is empty for a pod. */
export function controllerDefinitions(): Definition[] {
  const templates = constant(Object.fromEntries(controllers().map(({ kind, template }) => [kind, template])));
  return [
    { name: '@kyverno.template', value: internalCel('templates[?@request.kind.kind].orValue([])', { templates }) },
    { name: '@kyverno.object', value: identifier('object') },
    { name: '@kyverno.oldObject', value: identifier('oldObject') },
  ];
}

const TEMPLATE_PATH = identifier('@kyverno.template');
export const SENT_OBJECT = identifier('@kyverno.object');

/** Lets an expression in a group that covers controllers see the controller itself. */
export function asSent(body: Expr): Expr {
  return ['object', 'oldObject']
    .flatMap((name) => [name, `request.${name}`].map((bound) => [bound, identifier(`@kyverno.${name}`)] as const))
    .reduce((inner, [name, value]): Expr => ({ kind: 'bind', name, value, body: inner, offset: 0 }), body);
}

/** Of `metadata`, a validation sees all but the namespace from the template, and a mutation only what a pod inherits. */
const METADATA: Readonly<Record<Phase, string>> = {
  validate: `@metadata.without(['namespace']).merge({?'namespace': sent.?metadata.?namespace})`,
  mutate: `sent.?metadata.orValue({}).without(['labels', 'annotations'])
    .merge({?'labels': @metadata.?labels, ?'annotations': @metadata.?annotations})`,
};

function viewOf(sent: Expr, phase: Phase): Expr {
  return internalCel(
    `sent == null || size(path) == 0 ? sent : cel.bind(@metadata, @at(sent, path + ['metadata']).orValue({}),
      sent.without(['spec']).merge({'metadata': ${METADATA[phase]}, ?'spec': @at(sent, path + ['spec'])}))`,
    { sent, path: TEMPLATE_PATH },
  );
}

/** Changing these would make a Deployment replace its ReplicaSet without end, or make the API server refuse a Job. */
function changeableTemplate(): Condition {
  return {
    unmet: 'the template belongs to the controller of the ReplicaSet, or to a Job that exists',
    test: internalCel(`!(@request.kind.kind == 'Job' && @request.operation == 'UPDATE' ||
      @request.kind.kind == 'ReplicaSet' &&
        @at(object, ['metadata', 'ownerReferences']).orValue([]).exists(@owner, @owner.?controller.orValue(false)))`),
  };
}

/** The only rule of a policy that matches pods, all of them, and nothing else. */
function podRuleOf({ resourceRules = [], excludeResourceRules, objectSelector }: MatchResources) {
  const [rule, ...others] = resourceRules;
  if (!rule || others.length > 0 || excludeResourceRules?.length || rule.resourceNames?.length) return undefined;
  const isPods = JSON.stringify([rule.apiGroups, rule.apiVersions, rule.resources]) === '[[""],["v1"],["pods"]]';
  return isPods && selectsAll(objectSelector ?? {}) ? rule : undefined;
}

export interface Coverage {
  resourceRules: ResourceRule[];
  match: Condition[];
  /** The path to the template in the object. */
  template: Expr;
  /** What expressions see in place of a pod or a controller. */
  viewOf(sent: Expr): Expr;
}

/** What a policy's group needs to cover controllers, if it covers any. */
export function coverControllers(
  policy: SourceDocument,
  phase: Phase,
  report: LoweringContext['report'],
): Coverage | undefined {
  const { matchConstraints, autogen } = policy.value.spec as unknown as PolicySpec;
  const podRule = podRuleOf(matchConstraints);
  if (!podRule) return undefined;
  const known = controllers();
  const resources = known.map(({ resource }) => resource);
  const named = autogen?.podControllers?.controllers ?? resources;
  for (const [index, name] of named.entries()) {
    if (name === 'none' || resources.includes(name)) continue;
    report({
      severity: 'warning',
      message: `\`${name}\` is not a pod controller that Kyverno covers`,
      position: policy.locate(['spec', 'autogen', 'podControllers', 'controllers', index]),
      help: didYouMean(name, resources) ?? `they are ${resources.join(', ')}`,
    });
  }
  const rules = ['apps', 'batch'].flatMap((group) => {
    const own = known.filter((type) => type.group === group && named.includes(type.resource));
    const rule = { apiGroups: [group], apiVersions: ['v1'], operations: podRule.operations };
    return own.length > 0 ? [{ ...rule, resources: own.map(({ resource }) => resource) }] : [];
  });
  if (rules.length === 0) return undefined;
  return {
    resourceRules: [podRule, ...rules],
    match: phase === 'mutate' ? [changeableTemplate()] : [],
    template: TEMPLATE_PATH,
    viewOf: (sent) => viewOf(sent, phase),
  };
}
