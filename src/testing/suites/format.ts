// What a kind of suite has to provide, and what it is given.
import type { Diagnostic, Position } from '../../documents/diagnostic.js';
import type { SourceDocument } from '../../documents/document.js';
import type { Path } from '../../documents/json.js';
import type { Judge } from '../judge.js';

/** An expectation that did not hold. */
export interface Mismatch {
  /** What was compared, such as `allowed` or `violations`. */
  about: string;
  expected: string;
  /** One entry a line. */
  actual: string[];
  /** Where the expectation is written, when that is more exact than the case. */
  position?: Position;
}

export interface CaseOutcome {
  name: string;
  position: Position;
  /** The case passes when there are none. */
  mismatches: Mismatch[];
  /** The suite itself asks for the case not to be run. It counts as neither passed nor failed. */
  skipped?: boolean;
}

export interface SuiteTools {
  /** The file or folder that the string at `path` in the suite names, relative to the suite. It must exist. */
  fileAt(path: Path): string;
  /** The objects in a file or a folder. */
  read(file: string): SourceDocument[];
  warn(warnings: readonly Diagnostic[]): void;
  /** Compiles policies. What is judged through the result counts for `--coverage` and shows in `--explain`. */
  load(policies: (string | SourceDocument)[]): Promise<Judge>;
}

/**
 * Runs one suite, yielding each case as soon as it is judged. An InputError, which the tools throw too, ends this suite
 * with that reason and counts as one failure. The other suites still run.
 */
export type RunSuite = (suite: SourceDocument, tools: SuiteTools) => AsyncIterable<CaseOutcome>;
