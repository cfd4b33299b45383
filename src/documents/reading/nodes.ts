import type { ScalarEvent } from 'js-yaml';
import type { Json, JsonObject } from '../json.js';
import type { Scalar } from './scalars.js';

/** A value as it was written. Offsets are into the file's text; `start` is past any anchor or tag. */
export type Node = ScalarNode | ListNode | MapNode | AliasNode;

export interface ScalarNode {
  kind: 'scalar';
  value: Scalar;
  /** At the opening quote, or at a block's first line. For a value left out, the end of what precedes it. */
  start: number;
  /** The parser's record, whose offsets count from the start of the section. */
  event: ScalarEvent;
}

export interface ListNode {
  kind: 'list';
  value: Json[];
  start: number;
  flow: boolean;
  items: Node[];
}

export interface MapNode {
  kind: 'map';
  value: JsonObject;
  start: number;
  flow: boolean;
  /** As written, with duplicates and merge keys. */
  entries: Entry[];
  /** Filled in by `entryOf`. */
  winners?: Map<string, Entry>;
}

export interface AliasNode {
  kind: 'alias';
  value: Json;
  start: number;
  end: number;
  target: Exclude<Node, AliasNode>;
}

export interface Entry {
  name: string;
  key: Node;
  node: Node;
  /** For a merge key, the maps that it brings in. A later one overwrites an earlier one. */
  merged?: MapNode[];
}

export function followAlias(node: Node): Exclude<Node, AliasNode> {
  return node.kind === 'alias' ? node.target : node;
}

/** The entry that gives `name` its value, which may lie in a merged map. */
export function entryOf(map: MapNode, name: string): Entry | undefined {
  const { entries } = map;
  if (entries.length > 16) return winnersOf(map).get(name);
  for (let index = entries.length - 1; index >= 0; index--) {
    const entry = entries[index] as Entry;
    if (entry.merged) return winnersOf(map).get(name);
    if (entry.name === name) return entry;
  }
  return undefined;
}

function winnersOf(map: MapNode): Map<string, Entry> {
  if (map.winners) return map.winners;
  const winners = new Map<string, Entry>();
  for (const entry of map.entries) {
    if (!entry.merged) winners.set(entry.name, entry);
    for (const merged of entry.merged ?? []) for (const [name, from] of winnersOf(merged)) winners.set(name, from);
  }
  return (map.winners = winners);
}
