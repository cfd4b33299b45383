// The label that a match cannot do without, by which a module passes over other teams' policies.
import { identifier } from '../../cel/build.js';
import { internalCel } from '../../cel/expression.js';
import type { Definition, RuleGroup } from '../rules.js';
import type { Match } from './match.js';
import { PODS } from './pods.js';
import { metadataMap } from './request.js';
import type { SelectorSpec } from './specs.js';

const OF_PODS = '@tollgatePodLabels';
const OF_OBJECT = '@tollgateObjectLabels';
const OF_NAMESPACE = '@tollgateNamespaceLabels';

export function labelDefinitions(): Definition[] {
  const labelsOf = (owners: string) =>
    internalCel(`${owners}.map(owner, labels)`, { labels: metadataMap(identifier('owner'), 'labels') });
  return [
    { name: OF_PODS, value: labelsOf(`${PODS}.map(found, found.pod)`) },
    { name: OF_OBJECT, value: labelsOf('[@tollgateObject]') },
    { name: OF_NAMESPACE, value: labelsOf('[@tollgateNamespace]') },
  ];
}

export function requiredLabel(matches: readonly Match[], perPod: boolean): RuleGroup['label'] {
  return [
    ...matches.flatMap(({ selector }) => requiredBy(selector, perPod ? OF_PODS : OF_OBJECT)),
    ...matches.flatMap(({ namespaceSelector }) => requiredBy(namespaceSelector, OF_NAMESPACE)),
  ][0];
}

function requiredBy(
  { matchLabels = {}, matchExpressions = [] }: SelectorSpec = {},
  among: string,
): RuleGroup['label'][] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({ among, key, values: [value] })),
    ...matchExpressions.flatMap(({ key, operator, values = [] }) => (operator === 'In' ? { among, key, values } : [])),
  ];
}
