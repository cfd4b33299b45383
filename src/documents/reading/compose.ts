import * as yaml from 'js-yaml';
import type { AliasEvent, Event, MappingEvent, ScalarEvent, SequenceEvent } from 'js-yaml';
import { eventsOf, RENDER_FIRST, textOf, TOO_DEEP } from './events.js';
import { setKey, type Json, type JsonObject } from '../json.js';
import { MAX_ALIAS_EXPANSION, MAX_DEPTH } from '../limits.js';
import { followAlias } from './nodes.js';
import type { AliasNode, Entry, ListNode, MapNode, Node, ScalarNode } from './nodes.js';
import { keyText, resolvePlain, type Scalar } from './scalars.js';
import { Unreadable, type Finding, type Source } from './source.js';
import type { Section } from './split.js';
import { resolveTagged, standardTag } from './tags.js';

// Bundled, each use of an import is a call to a getter, and these are read for every value.
const { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE } = yaml;

/** One parsed section of a file. */
export interface Tree {
  source: Source;
  section: Section;
  root: Node;
  warnings: Finding[];
  holdsSecret: boolean;
}

/** What aliases have added to a file so far, in characters. */
export interface Expansion {
  added: number;
}

interface Anchor {
  /** Unset until the anchored value ends. */
  node?: AliasNode['target'];
  size: number;
  height: number;
}

/** What a value weighs apart from its text, so that a bomb of empty lists counts too. */
const VALUE_SIZE = 16;
const NONE = -1;

/** A list that grew by `push` has room for 16 more items, which a tree of small maps would carry many times over. */
const trimmed = <Item>(list: Item[]): Item[] => list.slice();

/** Gives a section's values the meaning that kubectl gives them. A section of only comments has no tree. */
export function compose(source: Source, section: Section, expansion: Expansion): Tree | undefined {
  const body = source.text.slice(section.start, section.end);
  const events = eventsOf(body, section);
  const [first] = events;
  if (first?.type !== EVENT_ID.DOCUMENT) return undefined;
  if (first.directives.length > 0 || events.findLast(({ type }) => type === EVENT_ID.DOCUMENT) !== first) {
    const message = 'kubectl does not see a `---` that follows a lone carriage return or a byte order mark';
    throw new Unreadable(section.start + Math.max(0, body.search(/(?<=[\r\ufeff])---/)), message);
  }
  const composer = new Composer(body, section.start, events, expansion);
  const root = composer.node(0, false);
  return { source, section, root, warnings: composer.warnings, holdsSecret: composer.holdsSecret };
}

class Composer {
  readonly warnings: Finding[] = [];
  holdsSecret = false;
  readonly #anchors = new Map<string, Anchor>();
  #next = 1;
  #size = 0;
  #deepest = 0;
  #lastOffset = 0;

  constructor(
    private readonly body: string,
    private readonly base: number,
    private readonly events: Event[],
    private readonly expansion: Expansion,
  ) {}

  node(depth: number, inFlow: boolean, isKey = false): Node {
    const event = this.events[this.#next++] as AliasEvent | MappingEvent | ScalarEvent | SequenceEvent;
    if (event.type === EVENT_ID.ALIAS) return this.#alias(event, depth);
    if (event.anchorStart === NONE) return this.#content(event, depth, inFlow, isKey);
    const anchor: Anchor = { size: 0, height: 0 };
    this.#anchors.set(this.#anchorName(event), anchor);
    const [size, deepest] = [this.#size, this.#deepest];
    this.#deepest = depth;
    anchor.node = this.#content(event, depth, inFlow, false);
    anchor.size = this.#size - size;
    anchor.height = this.#deepest - depth;
    this.#deepest = Math.max(deepest, this.#deepest);
    return anchor.node;
  }

  #content(event: MappingEvent | ScalarEvent | SequenceEvent, depth: number, inFlow: boolean, isKey: boolean) {
    this.#size += VALUE_SIZE;
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event, inFlow, isKey);
    this.#reach(depth + 1, event.start);
    this.#lastOffset = event.start;
    return event.type === EVENT_ID.MAPPING ? this.#map(event, depth + 1) : this.#list(event, depth + 1);
  }

  #reach(depth: number, offset: number): void {
    if (depth > MAX_DEPTH) throw new Unreadable(this.base + offset, TOO_DEEP);
    if (depth > this.#deepest) this.#deepest = depth;
  }

  #anchorName({ anchorStart, anchorEnd }: Pick<AliasEvent, 'anchorStart' | 'anchorEnd'>): string {
    const name = this.body.slice(anchorStart, anchorEnd);
    if (/^[\w-]+$/.test(name)) return name;
    const message = "an anchor's name may hold only letters, digits, `_` and `-`";
    throw new Unreadable(this.base + anchorStart - 1, message, 'quote a value that starts with `*` or `&`');
  }

  #alias(event: AliasEvent, depth: number): AliasNode {
    const start = this.base + event.anchorStart - 1;
    const anchor = this.#anchors.get(this.#anchorName(event));
    if (!anchor) {
      const help = 'define the anchor earlier in the same document, or quote a value that starts with `*`';
      throw new Unreadable(start, 'unknown anchor', help);
    }
    if (!anchor.node) throw new Unreadable(start, 'this alias lies inside the value that it refers to');
    this.#reach(depth + anchor.height, event.anchorStart - 1);
    this.#size += anchor.size;
    this.expansion.added += anchor.size;
    if (this.expansion.added > MAX_ALIAS_EXPANSION) {
      throw new Unreadable(start, `aliases expand this file by more than ${MAX_ALIAS_EXPANSION / 2 ** 20} MiB`);
    }
    this.#lastOffset = event.anchorEnd;
    return { kind: 'alias', value: anchor.node.value, start, end: this.base + event.anchorEnd, target: anchor.node };
  }

  #scalar(event: ScalarEvent, inFlow: boolean, isKey: boolean): ScalarNode {
    const { style, valueStart, valueEnd } = event;
    const text = textOf(this.body, event);
    const quoted = style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED;
    const start = this.base + (valueStart === NONE ? this.#lastOffset : valueStart - Number(quoted));
    if (valueStart !== NONE) this.#lastOffset = valueEnd + Number(quoted);
    this.#size += text.length;
    let value: Scalar = text;
    if (event.tagStart !== NONE) value = this.#tagged(event, text);
    else if (style === SCALAR_STYLE.PLAIN) value = resolvePlain(text);
    if (inFlow && style === SCALAR_STYLE.PLAIN && valueStart !== NONE) this.#checkFlowScalar(text, event);
    if (typeof value === 'number' && !isKey && !Number.isFinite(value)) {
      throw new Unreadable(start, 'infinity and NaN cannot be sent to Kubernetes', 'quote the value if it is text');
    }
    return { kind: 'scalar', value, start, event };
  }

  #tagged(event: ScalarEvent, text: string): Scalar {
    const offset = this.base + event.tagStart;
    const tag = standardTag(this.body.slice(event.tagStart, event.tagEnd));
    if (tag === undefined) {
      const message = 'a word that starts with `!` is a YAML tag, which kubectl drops from the value';
      this.warnings.push({ offset, message, help: 'quote the value if the `!` is part of it' });
    }
    return resolveTagged(tag, text, offset);
  }

  /** kubectl refuses these, or cuts them into other keys and values than YAML 1.2 does. */
  #checkFlowScalar(text: string, { valueStart, valueEnd }: ScalarEvent): void {
    if (!/^:|\?/.test(text) && !/^:[,[\]{}]/.test(this.body.slice(valueEnd, valueEnd + 2))) return;
    const help = 'quote the text, or put a space after the `:`';
    throw new Unreadable(this.base + valueStart, 'a `?` or `:` here needs quotes inside brackets', help);
  }

  #more(): boolean {
    if (this.events[this.#next]?.type !== EVENT_ID.POP) return true;
    this.#next++;
    return false;
  }

  #list(event: SequenceEvent, depth: number): ListNode {
    const flow = event.style === COLLECTION_STYLE.FLOW;
    const items: Node[] = [];
    while (this.#more()) items.push(this.node(depth, flow));
    return {
      kind: 'list',
      value: items.map(({ value }) => value),
      start: this.base + event.start,
      flow,
      items: trimmed(items),
    };
  }

  #map(event: MappingEvent, depth: number): MapNode {
    const flow = event.style === COLLECTION_STYLE.FLOW;
    const value: JsonObject = {};
    const entries: Entry[] = [];
    /** The keys written in this map itself, once a merge key has brought in others. */
    let own: Set<string> | undefined;
    while (this.#more()) {
      const key = this.node(depth, flow, true);
      const name = this.#keyName(key);
      const entry: Entry = { name, key, node: this.node(depth, flow) };
      if (name === '<<' && this.#isMergeKey(key)) {
        own ??= new Set(Object.keys(value));
        this.#merge(entry, value, own);
      } else {
        if (own ? own.has(name) : Object.hasOwn(value, name)) {
          const message = `duplicate key \`${name}\`: kubectl keeps this value and drops the earlier one`;
          this.warnings.push({ offset: key.start, message });
        }
        own?.add(name);
        setKey(value, name, entry.node.value);
      }
      entries.push(entry);
    }
    if (value.kind === 'Secret' ? 'data' in value || 'stringData' in value : value.kind === 'SecretList') {
      this.holdsSecret = true;
    }
    return { kind: 'map', value, start: this.base + event.start, flow, entries: trimmed(entries) };
  }

  #keyName(key: Node): string {
    const node = followAlias(key);
    if (typeof node.value === 'string') return node.value;
    if (node.kind !== 'scalar') {
      throw new Unreadable(
        key.start,
        'a key cannot be a map or a list',
        node.kind === 'map' ? RENDER_FIRST : undefined,
      );
    }
    if (node.value === null) throw new Unreadable(key.start, 'a key cannot be null', 'quote the key');
    return keyText(node.value, textOf(this.body, node.event));
  }

  #isMergeKey(key: Node): boolean {
    if (key.kind !== 'scalar') return false;
    const { tagStart, tagEnd, style } = key.event;
    if (tagStart === NONE) return style === SCALAR_STYLE.PLAIN;
    const tag = this.body.slice(tagStart, tagEnd);
    return /^!(<(!|%21)>)?$/.test(tag) || standardTag(tag) === 'merge';
  }

  #merge(entry: Entry, into: JsonObject, own: Set<string>): void {
    const sources = entry.node.kind === 'list' ? entry.node.items.toReversed() : [entry.node];
    entry.merged = sources.map((source) => {
      const map = followAlias(source);
      if (map.kind !== 'map') throw new Unreadable(source.start, '`<<` takes a map or a list of maps');
      for (const name of Object.keys(map.value)) {
        if (own.delete(name)) {
          const message = `this merge overwrites \`${name}\`: kubectl drops the value written before it`;
          this.warnings.push({ offset: entry.key.start, message, help: 'put `<<` first in the map' });
        }
        setKey(into, name, map.value[name] as Json);
      }
      return map;
    });
  }
}
