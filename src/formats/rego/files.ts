// A .rego file or a bundle is no Kubernetes object. Each is wrapped in one, so that it loads like any other policy.
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { decode } from '../../documents/reading/decode.js';
import type { Diagnostic } from '../../documents/diagnostic.js';
import type { ReadResult, SourceDocument } from '../../documents/document.js';
import { readLimited } from '../../documents/reading/files.js';
import { documentOf } from '../../documents/reading/locate.js';
import type { JsonObject } from '../../documents/json.js';
import { TOO_LARGE } from '../../documents/reading/parse.js';
import { causeOf, readDocuments } from '../../documents/read.js';
import { Source } from '../../documents/reading/source.js';

const REGO_GROUP = 'rego.tollgate.dev';

const isRego = (path: string): boolean => /\.(rego|tar\.gz|tgz)$/.test(path);
export const isModule = (path: string): boolean => /\.wasm$/i.test(path);
const isRegoTest = (path: string): boolean => path.endsWith('_test.rego');

/** In a folder, a .tgz may be a Helm chart, and a module may have been built from the policies beside it. */
const mustBeNamed = (path: string): boolean => /\.(tgz|wasm)$/i.test(path);

/** Rego's text as a document, in which any offset can be located. */
export function regoDocument(text: string, file: string): SourceDocument {
  const source = new Source(file, text);
  const document = documentOf({ apiVersion: `${REGO_GROUP}/v1`, kind: 'RegoFile', content: text }, file);
  return { ...document, locate: (_, options) => source.position(options?.offset ?? 0, true) };
}

function readRego(file: string): SourceDocument {
  const content = readLimited(file);
  if (!content) throw new Error(TOO_LARGE);
  if (!file.endsWith('.rego')) {
    return documentOf(
      { apiVersion: `${REGO_GROUP}/v1`, kind: 'RegoBundle', content: content.toString('base64') },
      file,
    );
  }
  const { text, error } = decode(content);
  if (error) throw new Error(error.message);
  return regoDocument(text.replaceAll('\r\n', '\n'), file);
}

/** The folders that lead from `root` to a file, if it lies there. */
function foldersTo(file: string, root: string): string[] | undefined {
  const folders = relative(root, dirname(file)).split(sep).filter(Boolean);
  return folders[0] === '..' ? undefined : folders;
}

/** As in OPA, `a/data.json` in a folder of Rego is `data.a`. */
function readData(file: string, folders: string[]): ReadResult {
  const read = readDocuments([file], { anyMap: true });
  const documents = read.documents.map(({ value }) => {
    const content = folders.reduceRight((inner, key): JsonObject => ({ [key]: inner }), value);
    return documentOf({ apiVersion: `${REGO_GROUP}/v1`, kind: 'RegoData', content }, file);
  });
  return { ...read, documents };
}

/**
 * As `readDocuments`, with the Rego that the paths name or hold.
 * Rego's own unit tests are left out, and modules to the caller.
 */
export function readPolicyDocuments(paths: readonly string[]): ReadResult {
  const read = readDocuments(paths.filter((path) => !isRego(path) && !isModule(path)));
  const named = paths.map((path) => resolve(path));
  const found = read.skipped.filter((path) => !mustBeNamed(path));
  const files = new Set([...paths, ...found].filter((path) => isRego(path) && !isRegoTest(path)));
  const documents = [...read.documents];
  const diagnostics: Diagnostic[] = [...read.diagnostics];
  for (const file of read.skipped.filter((path) => mustBeNamed(path) && !named.includes(resolve(path)))) {
    const help = 'if it holds policies, give its own path';
    diagnostics.push({ severity: 'warning', message: `${file} is not loaded from a folder`, help });
  }
  for (const file of files) {
    try {
      documents.push(readRego(file));
    } catch (error) {
      diagnostics.push({ severity: 'error', message: `cannot read ${file}: ${causeOf(error)}` });
    }
  }
  const roots = paths.filter((path) => [...files].some((file) => file.endsWith('.rego') && foldersTo(file, path)));
  for (const file of read.skipped.filter((path) => /^data\.(json|ya?ml)$/.test(basename(path)))) {
    const folders = roots.map((root) => foldersTo(file, root)).find(Boolean);
    if (!folders) continue;
    const data = readData(file, folders);
    documents.push(...data.documents);
    diagnostics.push(...data.diagnostics);
    files.add(file);
  }
  return { documents, diagnostics, skipped: read.skipped.filter((path) => !files.has(path)) };
}
