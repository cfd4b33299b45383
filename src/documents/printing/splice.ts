import { SCALAR_STYLE } from 'js-yaml';
import type { Tree } from '../reading/compose.js';
import type { Json } from '../json.js';
import { Layout, type Collection, type Slot } from './layout.js';
import type { Node } from '../reading/nodes.js';
import { afterIndicator, blockEntry, doubleQuoted, flowEntry, flowText, isOneVisibleLine, jsonText } from './render.js';
import type { BlockStyle } from './render.js';
import { endOfLine, startOfLine } from '../reading/source.js';

/** A new entry: a map's has a key, a list's has none. */
export interface Addition {
  key?: string;
  value: Json;
}

/** Collects changes to the entries of a section, each written in the style of its surroundings. */
export class Splicer {
  readonly layout: Layout;
  readonly #tree: Tree;
  readonly #text: string;
  readonly #style: BlockStyle;
  readonly #lineEnd: string;
  readonly #edits: { start: number; end: number; text: string }[] = [];

  constructor(tree: Tree) {
    this.layout = new Layout(tree);
    this.#tree = tree;
    this.#text = tree.source.text;
    const body = this.#text.slice(tree.section.start, tree.section.end);
    const step = /^[^\s#-].*:\r?\n( +)[^\s#-]/m.exec(body)?.[1]?.length ?? 2;
    const list = /^( *)[^\s#-].*:\r?\n( *)- /m.exec(body);
    this.#style = { step, indentLists: list !== null && list[1] !== list[2], literals: true };
    this.#lineEnd = /\r\n?|\n/.exec(body)?.[0] ?? '\n';
  }

  /** The section's text with the changes made. */
  result(): string {
    let copied = this.#tree.section.start;
    let result = '';
    for (const { start, end, text } of this.#edits.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.#text.slice(copied, start) + text.replaceAll('\n', this.#lineEnd);
      copied = Math.max(copied, end);
    }
    return result + this.#text.slice(copied, this.#tree.section.end);
  }

  edit(start: number, end: number, text: string): void {
    this.#edits.push({ start, end, text });
  }

  /** Writes `value` in place of `old`, the value of the entry at `index`. */
  replace(parent: Collection, index: number, old: Node, value: Json): void {
    const slot = this.#slot(parent, index);
    const { lead, end } = slot;
    const key = parent.kind === 'map' ? parent.entries[index]?.name : undefined;
    if (lead === undefined) return this.edit(slot.start, end, this.#entry(parent, slot, { key, value }, false));
    const quoted = requoted(old, value);
    if (quoted !== undefined) return this.edit(old.start, end, quoted);
    const bare = old.start >= lead && old.start < end && /^\s*$/.test(this.#text.slice(lead, old.start));
    if (parent.flow) {
      const text = this.#isJson(parent) ? this.#json(parent, slot, value) : flowText(value);
      return bare ? this.edit(old.start, end, text) : this.edit(lead, end, key === undefined ? text : ` ${text}`);
    }
    // The entry's comment stays on its first line: after a `|` block it would become text.
    const lineEnd = endOfLine(this.#text, end);
    const opening = /^(?:[ \t]+[&!|>]\S*)*([ \t]+#.*)/.exec(this.#text.slice(lead, endOfLine(this.#text, lead)));
    const comment = this.#text.slice(end, lineEnd).trimEnd() || (opening?.[1] ?? '');
    const text = afterIndicator(value, this.#column(slot), key !== undefined, this.#styleBefore(lineEnd));
    const inline = bare && text.startsWith(' ') && !text.includes('\n') && endOfLine(this.#text, lead) === lineEnd;
    if (inline && typeof value !== 'object') return this.edit(old.start, end, text.slice(1));
    this.edit(
      lead,
      lineEnd,
      text.replace(/(?=\n)|$/, () => comment),
    );
  }

  /** Adds entries after the one at `index`, or before the first if that is -1. */
  insert(parent: Collection, index: number, additions: readonly Addition[]): void {
    if (additions.length === 0) return;
    const slot = this.#slot(parent, Math.max(index, 0));
    const margin = parent.flow ? this.#margin(slot.start) : ' '.repeat(this.#column(slot));
    const separator = (parent.flow ? ',' : '') + (margin === undefined ? ' ' : `\n${margin}`);
    const end = parent.flow ? slot.end : endOfLine(this.#text, slot.end);
    const literals = index === -1 || this.#styleBefore(end).literals;
    const text = additions.map((addition) => this.#entry(parent, slot, addition, literals)).join(separator);
    if (index === -1) this.edit(slot.start, slot.start, text + separator);
    else this.edit(end, end, (parent.flow && slot.end === slot.lead ? ' ' : '') + separator + text);
  }

  /** Removes the entries at `indexes`, which are not all of them. */
  remove(parent: Collection, indexes: ReadonlySet<number>): void {
    for (const first of indexes) {
      if (indexes.has(first - 1)) continue;
      let last = first;
      while (indexes.has(last + 1)) last++;
      const slots = this.layout.slotsOf(parent);
      const [previous, next] = [slots[first - 1], slots[last + 1]];
      const [{ start }, { end }] = [this.#slot(parent, first), this.#slot(parent, last)];
      if (parent.flow) {
        if (next) this.edit(start, next.start, '');
        else if (previous) this.edit(previous.end, end, previous.end === previous.lead ? ' ' : '');
      } else if (this.#margin(start) !== undefined && startOfLine(this.#text, start) > this.#tree.section.start) {
        const line = startOfLine(this.#text, start);
        this.edit(line - (this.#text.endsWith('\r\n', line) ? 2 : 1), endOfLine(this.#text, end), '');
      } else {
        // The next entry moves up behind the dash, unless a comment lies between.
        const lineEnd = endOfLine(this.#text, end);
        this.edit(start, next && !this.#text.slice(lineEnd, next.start).includes('#') ? next.start : lineEnd, '');
      }
    }
  }

  #slot(parent: Collection, index: number): Slot {
    return this.layout.slotsOf(parent)[index] as Slot;
  }

  #column({ start }: Slot): number {
    return start - startOfLine(this.#text, start);
  }

  /** The indentation before `offset`, if nothing else precedes it on its line. */
  #margin(offset: number): string | undefined {
    let start = offset;
    while (this.#text[start - 1] === ' ' || this.#text[start - 1] === '\t') start--;
    return start === 0 || /[\r\n]/.test(this.#text.charAt(start - 1)) ? this.#text.slice(start, offset) : undefined;
  }

  /** An indented comment or a line of spaces after a `|` block would become part of it. */
  #styleBefore(lineEnd: number): BlockStyle {
    const swallowed = /[\r\n]+[ \t]+(?:[#\r\n]|$)/y;
    swallowed.lastIndex = lineEnd;
    return { ...this.#style, literals: !swallowed.test(this.#text) };
  }

  #isJson(parent: Collection): boolean {
    const quotesKeys = (node: Node): boolean =>
      node.kind === 'map' && node.flow && this.#text[node.entries[0]?.key.start ?? -1] === '"';
    const first = parent.kind === 'list' ? parent.items[0] : undefined;
    return (
      quotesKeys(this.#tree.root) || quotesKeys(parent) || (first !== undefined && this.#text[first.start] === '"')
    );
  }

  #json(parent: Collection, slot: Slot, value: Json): string {
    const margin = this.#margin(slot.start);
    if (margin === undefined) return jsonText(value, '', '');
    const outer = /^[ \t]*/.exec(this.#text.slice(startOfLine(this.#text, parent.start), parent.start))?.[0] ?? '';
    return jsonText(value, margin, margin.slice(outer.length));
  }

  #entry(parent: Collection, beside: Slot, { key, value }: Addition, literals: boolean): string {
    if (!parent.flow) return blockEntry(key, value, this.#column(beside), { ...this.#style, literals });
    if (!this.#isJson(parent)) return key === undefined ? flowText(value) : flowEntry(key, value);
    return (key === undefined ? '' : `${doubleQuoted(key)}: `) + this.#json(parent, beside, value);
  }
}

/** New text in the quotes of the old. */
function requoted(old: Node, value: Json): string | undefined {
  if (old.kind !== 'scalar' || typeof value !== 'string' || old.event.tagStart !== -1) return undefined;
  if (old.event.anchorStart !== -1) return undefined;
  if (old.event.style === SCALAR_STYLE.DOUBLE_QUOTED) return doubleQuoted(value);
  if (old.event.style !== SCALAR_STYLE.SINGLE_QUOTED || !isOneVisibleLine(value)) return undefined;
  return `'${value.replaceAll("'", "''")}'`;
}
