// The tables with which the runtime rules groups out by a request's kind, resource, operation, namespace and labels.
import type { Expr } from '../cel/ast.js';
import { call, constant, identifier } from '../cel/build.js';
import type { RuleGroup } from '../formats/rules.js';
import type { Constants } from './constants.js';
import { LONGEST_PREFIX, Lookup } from './layout.js';
import { requestField } from './review.js';
import type { Scope } from './scope.js';

interface Dimension {
  lookup: Lookup;
  probe: Expr;
  /** The keys under which a group can match, each a path through nested maps. Undefined stands for all. */
  keysOf: (group: RuleGroup) => (readonly string[])[] | undefined;
}

type GroupsByKey = Map<string, GroupsByKey | Set<number>>;

const exactly = (names: readonly string[] | undefined): string[][] | undefined =>
  names?.includes('*') ? undefined : names?.map((name) => [name]);

/** Labels come last, since finding them takes work and may take a fact. */
function dimensionsOf(groups: readonly RuleGroup[]): Dimension[] {
  const namespace = call('@try', requestField('namespace'), constant(''));
  const exact = (probe: Expr, namesOf: (group: RuleGroup) => readonly string[] | undefined): Dimension => ({
    lookup: Lookup.Exact,
    probe,
    keysOf: (group) => exactly(namesOf(group)),
  });
  const byLabel = (among: string): Dimension => ({
    lookup: Lookup.Labels,
    probe: identifier(among),
    keysOf: ({ label }) => (label?.among === among ? label.values.map((value) => [label.key, value]) : undefined),
  });
  return [
    exact(requestField('kind', 'kind'), ({ reach }) => reach.kinds?.map(({ kind }) => kind)),
    exact(requestField('resource', 'resource'), ({ reach }) =>
      reach.resources?.flatMap(({ resources }) => resources.map((name) => name.replace(/\/.*/, ''))),
    ),
    exact(requestField('operation'), ({ reach }) => reach.operations),
    exact(namespace, ({ reach }) => reach.namespaces),
    {
      lookup: Lookup.Prefix,
      probe: namespace,
      // A prefix is cut short where it leaves ASCII, so that its length is the same in bytes.
      keysOf: ({ reach }) =>
        reach.namespacePrefixes?.map((prefix) => [prefix.replace(/[^ -~].*/s, '').slice(0, LONGEST_PREFIX)]),
    },
    ...[...new Set(groups.flatMap(({ label }) => label?.among ?? []))].map(byLabel),
  ];
}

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
  const layOut = (entry: GroupsByKey | Set<number>): number =>
    entry instanceof Set
      ? constants.array([...entry])
      : constants.map([...entry].map(([key, inner]) => [key, layOut(inner)]));

  return dimensionsOf(groups).flatMap(({ lookup, probe, keysOf }) => {
    const groupsByKey: GroupsByKey = new Map();
    const open = new Set<RuleGroup>();
    groups.forEach((group, id) => {
      const keys = keysOf(group);
      if (!keys) open.add(group);
      for (const key of keys ?? []) file(groupsByKey, key, id);
    });
    if (open.size === groups.length) return [];
    const openMask = maskOf(constants, groups, (group) => open.has(group));
    return constants.record([lookup, scope.compile(probe), openMask, layOut(groupsByKey)]);
  });
}

function file(groupsByKey: GroupsByKey, [key = '', ...rest]: readonly string[], id: number): void {
  const entry = groupsByKey.get(key) ?? (rest.length > 0 ? (new Map() as GroupsByKey) : new Set<number>());
  groupsByKey.set(key, entry);
  if (entry instanceof Set) entry.add(id);
  else file(entry, rest, id);
}
