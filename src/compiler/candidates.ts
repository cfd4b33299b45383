// The tables with which the runtime rules groups out by a request's kind, resource, namespace and operation.
import type { Expr } from '../cel/ast.js';
import { call, constant } from '../cel/build.js';
import type { Reach, RuleGroup } from '../formats/rules.js';
import type { Constants } from './constants.js';
import { requestField } from './review.js';
import type { Scope } from './scope.js';

interface Dimension {
  key: () => Expr;
  /** The keys for which a group can match. Undefined, or a `*` among them, stands for all. */
  keysOf: (reach: Reach) => readonly string[] | undefined;
}

const DIMENSIONS: Dimension[] = [
  { key: () => requestField('kind', 'kind'), keysOf: ({ kinds }) => kinds?.map(({ kind }) => kind) },
  {
    key: () => requestField('resource', 'resource'),
    keysOf: ({ resources }) => resources?.flatMap((rule) => rule.resources.map((name) => name.replace(/\/.*/, ''))),
  },
  { key: () => call('@try', requestField('namespace'), constant('')), keysOf: ({ namespaces }) => namespaces },
  { key: () => requestField('operation'), keysOf: ({ operations }) => operations },
];

/** One bit a group, in whole 32-bit words. */
export function maskOf(
  constants: Constants,
  groups: readonly RuleGroup[],
  test: (group: RuleGroup) => boolean,
): number {
  const words = new Int32Array(Math.ceil(groups.length / 32));
  groups.forEach((group, id) => {
    if (test(group)) words[id >> 5] = (words[id >> 5] ?? 0) | (1 << (id & 31));
  });
  return constants.record([...words]);
}

/** Records of `DimensionField`. */
export function compileDimensions(scope: Scope, groups: readonly RuleGroup[]): number[] {
  const { constants } = scope.assembly;
  return DIMENSIONS.flatMap(({ key, keysOf }) => {
    const groupsByKey = new Map<string, Set<number>>();
    const open = new Set<RuleGroup>();
    groups.forEach((group, id) => {
      const keys = keysOf(group.reach);
      if (!keys || keys.includes('*')) open.add(group);
      else for (const each of keys) groupsByKey.set(each, (groupsByKey.get(each) ?? new Set<number>()).add(id));
    });
    if (open.size === groups.length) return [];
    return constants.record([
      scope.compile(key()),
      maskOf(constants, groups, (group) => open.has(group)),
      constants.map([...groupsByKey].map(([each, ids]) => [each, constants.array([...ids])])),
    ]);
  });
}
