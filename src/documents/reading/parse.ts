import { compose, type Tree } from './compose.js';
import { decode } from './decode.js';
import type { Diagnostic } from '../diagnostic.js';
import type { ReadResult } from '../document.js';
import { MAX_ALIAS_EXPANSION, MAX_FILE_BYTES, MAX_FILE_DIAGNOSTICS, MAX_FILE_MARKS } from '../limits.js';
import { looksLikeObject, objectsOf, type Report } from './objects.js';
import { Source, Unreadable, type Finding } from './source.js';
import { splitSections } from './split.js';

export interface ReadOptions {
  /** Also keep maps that have no `apiVersion` and `kind`, such as another tool's values file. */
  anyMap?: boolean;
  /** Told the size of each file, before it is parsed. */
  onRead?(bytes: number): void;
}

export const TOO_LARGE = `the file is larger than the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB`;

/** The documents in one file's content. A broken document is reported, and the others are still read. */
export function parseDocuments(content: Uint8Array | string, file: string, options: ReadOptions = {}): ReadResult {
  const { documents, diagnostics } = parseFile(content, file, options);
  return { documents, diagnostics, skipped: [] };
}

export interface ParsedFile extends Omit<ReadResult, 'skipped'> {
  /** The file is well formed, and nothing in it was meant as a Kubernetes object. */
  foreign: boolean;
}

export function parseFile(content: Uint8Array | string, file: string, { anyMap = false }: ReadOptions): ParsedFile {
  if (content.length > MAX_FILE_BYTES) return refused(new Source(file, ''), { offset: 0, message: TOO_LARGE });
  const { text, error, warning } = decode(content);
  const source = new Source(file, text);
  if (error) return refused(source, error);
  if (hasTooManyMarks(text)) {
    const message = `the file has more than the limit of ${MAX_FILE_MARKS / 1e6} million lines and separators`;
    return refused(source, { offset: 0, message, help: 'split it into several files' });
  }

  const result: ParsedFile = { documents: [], diagnostics: [], foreign: true };
  const counts = { error: 0, warning: 0 };
  const reporter =
    (showLine: () => boolean): Report =>
    (severity, finding) => {
      const count = ++counts[severity];
      if (count > MAX_FILE_DIAGNOSTICS + 1) return;
      const message = `more than ${MAX_FILE_DIAGNOSTICS} ${severity}s in this file: the rest are not listed`;
      const shown = count > MAX_FILE_DIAGNOSTICS ? { offset: finding.offset, message } : finding;
      result.diagnostics.push(diagnosticOf(source, severity, shown, showLine()));
    };
  if (warning) reporter(() => false)('warning', warning);

  const expansion = { added: 0 };
  const sections = splitSections(text);
  // JSON objects may share a line, so one Secret among them hides the lines of all.
  const sharesLineWithSecret = sections.length > 1 && sections[0]?.syntax === 'json' && mayBeSecret(text);
  for (const section of sections) {
    let safe = sharesLineWithSecret ? false : undefined;
    const report = reporter(() => (safe ??= !mayBeSecret(text.slice(section.start, section.end))));
    let tree: Tree | undefined;
    try {
      if (section.error) throw new Unreadable(section.error.offset, section.error.message, section.error.help);
      tree = compose(source, section, expansion);
    } catch (problem) {
      if (!(problem instanceof Unreadable)) throw problem;
      if (section.error) safe = false;
      report('error', problem);
      result.foreign = false;
      if (expansion.added > MAX_ALIAS_EXPANSION || counts.error > MAX_FILE_DIAGNOSTICS) break;
    }
    if (tree) {
      tree.holdsSecret ||= sharesLineWithSecret;
      if (tree.holdsSecret) safe = false;
      if (looksLikeObject(tree.root.value)) result.foreign = false;
      for (const finding of tree.warnings) report('warning', finding);
      for (const document of objectsOf(tree, anyMap, report)) result.documents.push(document);
    }
    if (section.warning) reporter(() => false)('warning', section.warning);
  }
  if (anyMap && result.documents.length > 0) result.foreign = false;
  return result;
}

/** Broken text cannot be trusted to say what it is, so it counts as a Secret unless it names some other kind. */
function mayBeSecret(text: string): boolean {
  return !/\bkind["']?\s*:\s*["']?[A-Z]/.test(text) || /\bkind\W{1,9}\w{0,30}secret|\bstringData\b/i.test(text);
}

function hasTooManyMarks(text: string): boolean {
  if (text.length <= MAX_FILE_MARKS) return false;
  const mark = /\r\n?|[\n,:[{]|[-?] /g;
  let count = 0;
  while (count <= MAX_FILE_MARKS && mark.test(text)) count++;
  return count > MAX_FILE_MARKS;
}

function refused(source: Source, finding: Finding): ParsedFile {
  const start = new Source(source.file, source.text.slice(0, finding.offset));
  return { documents: [], diagnostics: [diagnosticOf(start, 'error', finding, false)], foreign: false };
}

function diagnosticOf(
  source: Source,
  severity: Diagnostic['severity'],
  finding: Finding,
  showLine: boolean,
): Diagnostic {
  const { offset, message, help } = finding;
  return { severity, message, position: source.position(offset, showLine), ...(help && { help }) };
}
