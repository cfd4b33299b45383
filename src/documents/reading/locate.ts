import { getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { Tree } from './compose.js';
import type { Position } from '../diagnostic.js';
import type { LocateOptions, SourceDocument } from '../document.js';
import { isObject, valueAt, type Json, type JsonObject, type Path } from '../json.js';
import { entryOf, followAlias, type Node, type ScalarNode } from './nodes.js';

/** A document that was read from text: the object at `path` in `tree`. */
export class ParsedDocument implements SourceDocument {
  readonly file: string;
  readonly #tree: Tree;
  readonly #path: Path;

  constructor(
    tree: Tree,
    path: Path,
    readonly value: JsonObject,
  ) {
    this.file = tree.source.file;
    this.#tree = tree;
    this.#path = path;
  }

  get origin(): { tree: Tree; path: Path } {
    return { tree: this.#tree, path: this.#path };
  }

  locate(path: Path, options: LocateOptions = {}): Position {
    const tree = this.#tree;
    const fromRoot = this.#path.length > 0 ? [...this.#path, ...path] : path;
    return tree.source.position(offsetOf(tree, fromRoot, options), !tree.holdsSecret);
  }

  child(path: Path): SourceDocument {
    return new ParsedDocument(this.#tree, [...this.#path, ...path], objectAt(this.value, path));
  }
}

/** An object that came from no text, such as one from a cluster. Every part of it is at line 1. */
export function documentOf(value: JsonObject, file: string): SourceDocument {
  return {
    file,
    value,
    locate: () => ({ file, line: 1, column: 1 }),
    child: (path) => documentOf(objectAt(value, path), file),
  };
}

function objectAt(root: Json, path: Path): JsonObject {
  const value = valueAt(root, path);
  return isObject(value) ? value : {};
}

export function offsetOf(tree: Tree, path: Path, options: LocateOptions = {}): number {
  let node = tree.root;
  let key: Node | undefined;
  for (const step of path) {
    const parent = followAlias(node);
    const entry = parent.kind === 'map' && typeof step === 'string' ? entryOf(parent, step) : undefined;
    const child = parent.kind === 'list' && typeof step === 'number' ? parent.items[step] : entry?.node;
    if (!child) return (key ?? node).start;
    node = child;
    key = entry?.key;
  }
  if (options.key && key) return key.start;
  const written = options.offset === undefined ? node : followAlias(node);
  if (written.kind !== 'scalar') return written.start;
  const { valueStart, valueEnd, style } = written.event;
  const block = style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK;
  if (valueStart === -1 || (block && valueStart === valueEnd)) return (key ?? written).start;
  return options.offset === undefined && !block ? written.start : offsetInScalar(tree, written, options.offset ?? 0);
}

const isSpace = (character: string | undefined): boolean => character !== undefined && ' \t\r\n'.includes(character);

/** Folding and indentation change only white space, so the value's nth other character is also the text's nth. */
function offsetInScalar({ source, section }: Tree, { event, value }: ScalarNode, offset: number): number {
  const body = source.text.slice(section.start, section.end);
  const text = typeof value === 'string' ? value : getScalarValue(body, event);
  let before = text.slice(0, offset).replace(/[ \t\r\n]/g, '').length;
  const afterLast = before > 0 && (offset >= text.length || isSpace(text[offset]));
  for (let at = event.valueStart; at < event.valueEnd;) {
    let length = 1;
    let decoded = body.charAt(at);
    if (event.style === SCALAR_STYLE.SINGLE_QUOTED && decoded === "'") length = 2;
    else if (event.style === SCALAR_STYLE.DOUBLE_QUOTED && decoded === '\\') {
      length = { x: 4, u: 6, U: 10 }[body.charAt(at + 1)] ?? 2;
      decoded = getScalarValue(body, { ...event, valueStart: at, valueEnd: at + length });
    }
    if (!isSpace(decoded[0])) before -= decoded.length;
    if (before < 0) return section.start + at;
    at += length;
    if (before === 0 && afterLast) return section.start + at;
  }
  return section.start + event.valueStart;
}
