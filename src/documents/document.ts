import type { Diagnostic, Position } from './diagnostic.js';
import type { JsonObject, Path } from './json.js';

export interface LocateOptions {
  /** Point at the map key, not at its value. */
  key?: boolean;
  /** Point this many UTF-16 units into a string value, whatever its quoting and folding. */
  offset?: number;
}

/** One object from a file, which remembers where its parts were written. */
export interface SourceDocument {
  readonly file: string;
  readonly value: JsonObject;
  /** Where `path` was written or, if it was not, its closest ancestor. */
  locate(path: Path, options?: LocateOptions): Position;
  /** The object at `path`, as a document of its own. */
  child(path: Path): SourceDocument;
}

export interface ReadResult {
  /** In input order, with Lists unwrapped and empty documents left out. */
  documents: SourceDocument[];
  /** An error in one file does not stop the others from being read. */
  diagnostics: Diagnostic[];
  /** Files found in a folder that hold no Kubernetes object. */
  skipped: string[];
}

/** A document with some fields changed, whose positions are still those of its file. */
export function withValue(document: SourceDocument, value: JsonObject): SourceDocument {
  return {
    file: document.file,
    value,
    locate: (path, options) => document.locate(path, options),
    child: (path) => document.child(path),
  };
}
