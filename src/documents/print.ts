import { compose, type Tree } from './reading/compose.js';
import type { Position } from './diagnostic.js';
import type { SourceDocument } from './document.js';
import { editSection } from './printing/edit.js';
import { getKey, isObject, jsonEquals, setKey, type Json, type JsonObject, type Path } from './json.js';
import { ParsedDocument } from './reading/locate.js';
import { blockText, escapeInvisible, jsonText, KUBECTL_STYLE } from './printing/render.js';
import { Source, Unreadable } from './reading/source.js';
import { splitSections } from './reading/split.js';

export interface DocumentChange {
  document: SourceDocument;
  /** What the document is to hold. It may be what it holds already. */
  value: JsonObject;
}

export interface PrintedFile {
  file: string;
  before: string;
  after: string;
  /** Where each document starts that had to be printed afresh, and so lost its comments. */
  reprinted?: Position[];
}

/** A value as a YAML document that kubectl reads back unchanged. */
export function toYaml(value: Json): string {
  return `${blockText(value, 0, KUBECTL_STYLE)}\n`;
}

/** The text of each file that the documents came from, before and after the changes. All else is left as written. */
export function printDocuments(changes: readonly DocumentChange[]): PrintedFile[] {
  const files = new Map<Source | PrintedFile, Map<Tree, Json>>();
  for (const { document, value } of changes) {
    if (!(document instanceof ParsedDocument)) {
      files.set({ file: document.file, before: toYaml(document.value), after: toYaml(value) }, new Map());
      continue;
    }
    const { tree, path } = document.origin;
    const roots = files.get(tree.source) ?? new Map<Tree, Json>();
    files.set(tree.source, roots);
    if (jsonEquals(document.value, value)) continue;
    const root = roots.get(tree) ?? copyOf(tree.root.value);
    roots.set(
      tree,
      updated(root, path, (written) => carryOver(written, document.value, value)),
    );
  }
  return [...files].map(([source, roots]) => (source instanceof Source ? printFile(source, roots) : source));
}

/** The files as one stream that kubectl reads. */
export function joinFiles(files: readonly PrintedFile[]): string {
  const ended = (text: string): string => (text.endsWith('\n') ? text : `${text}\n`);
  const texts = files.map(({ after }) => ended(files.length > 1 ? withoutBareJson(after) : after));
  return texts.map((text, index) => (index === 0 || /^---\s/.test(text) ? text : `---\n${text}`)).join('');
}

/** Among other documents, JSON is read as YAML: it needs separators, and some characters are written otherwise. */
function withoutBareJson(text: string): string {
  const sections = splitSections(text).filter(({ syntax }) => syntax === 'json');
  const forYaml = (json: string): string =>
    escapeInvisible(json).replace(/\\(?:ud[89ab]..\\ud[c-f]..|.)/gi, (escape) =>
      escape.length > 2 || escape === '\\/' ? (JSON.parse(`"${escape}"`) as string) : escape,
    );
  const objects = sections.map(({ start, end }) => `---\n${forYaml(text.slice(start, end))}\n`);
  const rest = text.slice(sections.at(-1)?.end ?? 0);
  if (objects.length === 0) return text;
  return objects.join('') + (/^\s*(---|$)/.test(rest) ? rest.trimStart() : `---\n${rest}`);
}

function printFile(source: Source, roots: Map<Tree, Json>): PrintedFile {
  const { file, text } = source;
  const reprinted: Position[] = [];
  let [after, copied] = ['', 0];
  for (const [tree, wanted] of [...roots].sort(([a], [b]) => a.section.start - b.section.start)) {
    const edited = editedSection(tree, wanted);
    if (edited === undefined) reprinted.push(source.position(tree.root.start, false));
    after += text.slice(copied, tree.section.start) + (edited ?? freshSection(tree, wanted));
    copied = tree.section.end;
  }
  return { file, before: text, after: after + text.slice(copied), reprinted };
}

/** The value matters more than the comments: an edit that does not read back right gives way to a fresh print. */
function editedSection(tree: Tree, wanted: Json): string | undefined {
  const edited = editSection(tree, wanted);
  return edited !== undefined && readsAs(edited, tree, wanted) ? edited : undefined;
}

function freshSection(tree: Tree, wanted: Json): string {
  return tree.section.syntax === 'json' ? jsonText(wanted, '', '  ') : toYaml(wanted);
}

function readsAs(text: string, { source, section }: Tree, wanted: Json): boolean {
  try {
    const tree = compose(new Source(source.file, text), { ...section, start: 0, end: text.length }, { added: 0 });
    return jsonEquals(tree?.root.value, wanted);
  } catch (error) {
    if (error instanceof Unreadable) return false;
    throw error;
  }
}

/** A copy that shares nothing, though the original's aliases do. */
function copyOf(value: Json): Json {
  if (Array.isArray(value)) return value.map(copyOf);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copyOf(item)])) : value;
}

/** Replaces the value at `path`, in place. */
function updated(root: Json, [step, ...rest]: Path, change: (value: Json) => Json): Json {
  if (step === undefined) return change(root);
  const parent = root as JsonObject;
  setKey(parent, String(step), updated(parent[step] as Json, rest, change));
  return root;
}

/** Makes a change to what was written, which may lack what reading filled in, such as the `kind` of a List's item. */
function carryOver(written: Json, before: Json | undefined, after: Json): Json {
  if (jsonEquals(before, after)) return written;
  if (!isObject(written) || !isObject(before) || !isObject(after)) return after;
  const result: JsonObject = {};
  for (const [key, value] of Object.entries(after)) {
    const [own, old] = [getKey(written, key), getKey(before, key)];
    if (own !== undefined) setKey(result, key, carryOver(own, old, value));
    else if (!jsonEquals(old, value)) setKey(result, key, value);
  }
  return result;
}
