// Where the entries of maps and lists begin and end, which the parser does not record.
import { CHOMPING_MODE, SCALAR_STYLE } from 'js-yaml';
import type { Tree } from '../reading/compose.js';
import type { ListNode, MapNode, Node, ScalarNode } from '../reading/nodes.js';
import { isLineBreak } from '../reading/source.js';

export type Collection = ListNode | MapNode;

/** The text of one entry. */
export interface Slot {
  /** At its key or dash. */
  start: number;
  /** Just past its `:` or `-`. In `[…]` it is `start`, and a key with no colon has none. */
  lead: number | undefined;
  end: number;
}

export class Layout {
  readonly #text: string;
  readonly #base: number;
  readonly #slots = new Map<Collection, Slot[]>();

  constructor({ source, section }: Tree) {
    this.#text = source.text;
    this.#base = section.start;
  }

  slotsOf(node: Collection): Slot[] {
    const known = this.#slots.get(node);
    if (known) return known;
    let offset = node.start + Number(this.hasBrackets(node));
    const next = (): number => {
      const start = this.#skipBlank(offset);
      return node.flow && this.#text[start] === ',' ? this.#skipBlank(start + 1) : start;
    };
    const slot = (start: number, lead: number | undefined, value: Node, keyEnd = start): Slot => {
      offset = lead === undefined ? keyEnd : this.endOf(value, lead);
      return { start, lead, end: offset };
    };
    const slots =
      node.kind === 'list'
        ? node.items.map((item) => {
            const start = next();
            return slot(start, node.flow ? start : start + 1, item);
          })
        : node.entries.map(({ key, node: value }) => {
            const start = next();
            const keyEnd = this.endOf(key, start);
            const colon = this.#skipBlank(keyEnd);
            return slot(start, this.#text[colon] === ':' ? colon + 1 : undefined, value, keyEnd);
          });
    this.#slots.set(node, slots);
    return slots;
  }

  /** The map in `[key: value]` has none. */
  hasBrackets(node: Collection): boolean {
    return node.flow && (node.kind === 'list' || this.#text[node.start] === '{');
  }

  /** Just past a node's last character. `lead` is where it would be if it were left out. */
  endOf(node: Node, lead: number): number {
    if (node.kind === 'alias') return node.end;
    if (node.kind === 'scalar') return this.#endOfScalar(node, lead);
    const last = this.slotsOf(node).at(-1)?.end ?? node.start + 1;
    if (!this.hasBrackets(node)) return last;
    const closing = this.#skipBlank(last);
    return (this.#text[closing] === ',' ? this.#skipBlank(closing + 1) : closing) + 1;
  }

  #endOfScalar({ event }: ScalarNode, lead: number): number {
    const { style, valueEnd, anchorEnd, tagEnd, chomping } = event;
    if (valueEnd === -1) return Math.max(lead, this.#base + Math.max(anchorEnd, tagEnd));
    let end = this.#base + valueEnd;
    if (style === SCALAR_STYLE.PLAIN) return end;
    if (style === SCALAR_STYLE.SINGLE_QUOTED || style === SCALAR_STYLE.DOUBLE_QUOTED) return end + 1;
    // Blank lines after a block are part of it only under `|+`.
    do end -= this.#text.endsWith('\r\n', end) ? 2 : Number(isLineBreak(this.#text[end - 1]));
    while (chomping !== CHOMPING_MODE.KEEP && isLineBreak(this.#text[end - 1]));
    return end;
  }

  #skipBlank(offset: number): number {
    const blank = /(?:[ \t\r\n]+|#[^\r\n]*)*/y;
    blank.lastIndex = offset;
    return blank.test(this.#text) ? blank.lastIndex : offset;
  }
}
