import { diffArrays } from 'diff';
import type { Tree } from '../reading/compose.js';
import { getKey, isObject, jsonEquals, stringAt, stringifyJson, type Json, type JsonObject } from '../json.js';
import type { Collection } from './layout.js';
import { entryOf, type Entry, type ListNode, type MapNode, type Node } from '../reading/nodes.js';
import { doubleQuoted } from './render.js';
import { Splicer } from './splice.js';

/** The text of a section, changed as little as possible to hold `wanted`. Undefined if nothing of it can stay. */
export function editSection(tree: Tree, wanted: Json): string | undefined {
  const splicer = new Splicer(tree);
  return new Editor(splicer).adapt(tree.root, wanted) ? splicer.result() : undefined;
}

/** Visits nodes in the order of the text, so that each alias knows what has become of its anchor. */
class Editor {
  /** The nodes that are still in the text, and their values there. */
  readonly #kept = new Map<Node, Json>();

  constructor(private readonly splicer: Splicer) {}

  /** Changes a node from within. False, with nothing changed, if it has to be written afresh. */
  adapt(node: Node, wanted: Json): boolean {
    let adapted;
    if (node.kind === 'alias') adapted = jsonEquals(this.#kept.get(node.target), wanted);
    else if (node.kind === 'scalar') adapted = node.value === wanted;
    else if (node.kind === 'map') adapted = isObject(wanted) && this.#map(node, wanted);
    else adapted = Array.isArray(wanted) && this.#list(node, wanted);
    if (adapted) this.#kept.set(node, wanted);
    return adapted;
  }

  #set(parent: Collection, index: number, node: Node, wanted: Json): void {
    if (!this.adapt(node, wanted)) this.splicer.replace(parent, index, node, wanted);
  }

  #map(map: MapNode, wanted: JsonObject): boolean {
    const names = Object.keys(wanted);
    if (map.entries.length === 0) return names.length === 0;
    const stays = (entry: Entry): boolean =>
      entry.merged ? this.#mergeStays(entry, wanted) : Object.hasOwn(wanted, entry.name);
    if (!map.entries.some(stays)) return false;
    const sameKeys = names.length === 1 && map.entries[0]?.merged === undefined;
    if (map.flow && !this.splicer.layout.hasBrackets(map) && !sameKeys) return false;

    const written = new Map<string, Json>();
    const removed = new Set<number>();
    for (const [index, entry] of map.entries.entries()) {
      const { name, key, node, merged } = entry;
      if (!stays(entry)) {
        removed.add(index);
        continue;
      }
      if (!this.adapt(key, key.value) && key.kind === 'alias')
        this.splicer.edit(key.start, key.end, doubleQuoted(name));
      const value = !merged && entryOf(map, name) === entry ? (wanted[name] as Json) : node.value;
      this.#set(map, index, node, value);
      if (!merged) written.set(name, value);
      for (const source of merged ?? []) for (const field of Object.entries(source.value)) written.set(...field);
    }
    this.splicer.remove(map, removed);
    const missing = names.filter((key) => !jsonEquals(written.get(key), wanted[key]));
    const additions = missing.map((key) => ({ key, value: wanted[key] as Json }));
    this.splicer.insert(map, map.entries.length - 1, additions);
    return true;
  }

  /** A merge stays if its anchors are as they were and it brings in no key that is to go. */
  #mergeStays({ node, merged = [] }: Entry, wanted: JsonObject): boolean {
    const sources = node.kind === 'list' ? node.items : [node];
    const local = (source: Node): boolean => source.kind !== 'alias' || source.target.start > node.start;
    return (
      sources.every((source) => local(source) || this.adapt(source, source.value)) &&
      merged.every(({ value }) => Object.keys(value).every((key) => getKey(wanted, key) !== undefined))
    );
  }

  #list(list: ListNode, wanted: Json[]): boolean {
    if (list.items.length === 0 || wanted.length === 0) return list.items.length === wanted.length;
    const removed = new Set<number>();
    let [from, to] = [0, 0];
    for (const [oldCount, newCount] of runsOf(list.value, wanted)) {
      const paired = Math.min(oldCount, newCount);
      for (let step = 0; step < oldCount; step++) {
        if (step < paired) this.#set(list, from + step, list.items[from + step] as Node, wanted[to + step] as Json);
        else removed.add(from + step);
      }
      const additions = wanted.slice(to + paired, to + newCount).map((value) => ({ value }));
      this.splicer.insert(list, from + oldCount - 1, additions);
      [from, to] = [from + oldCount, to + newCount];
    }
    this.splicer.remove(list, removed);
    return true;
  }
}

/** Past this many differences, items are paired by position: aligning them takes quadratic time. */
const MAX_ALIGNED_EDITS = 500;

/** Cuts two lists into corresponding runs, as pairs of lengths. Where the lengths differ, items correspond by `name` or by value. */
function runsOf(before: Json[], after: Json[]): [number, number][] {
  const identity = (item: Json): string => stringAt(item, ['name']) ?? stringifyJson([item]);
  const changes =
    before.length === after.length
      ? undefined
      : diffArrays(before.map(identity), after.map(identity), { maxEditLength: MAX_ALIGNED_EDITS });
  if (!changes) return [[before.length, after.length]];
  const runs: [number, number][] = [];
  let differing: [number, number] | undefined;
  for (const { added, removed, count } of changes) {
    if (added || removed) {
      if (!differing) runs.push((differing = [0, 0]));
      differing[added ? 1 : 0] += count;
    } else {
      runs.push([count, count]);
      differing = undefined;
    }
  }
  return runs;
}
