// Finds the suites under some paths and runs each by its format.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import {
  InputError,
  renderDiagnostic,
  throwIfErrors,
  type Diagnostic,
  type Position,
} from '../../documents/diagnostic.js';
import type { ReadResult, SourceDocument } from '../../documents/document.js';
import { stringAt } from '../../documents/json.js';
import { readDocuments } from '../../documents/read.js';
import { Coverage, type CoverageReport } from '../coverage.js';
import { expectUntested } from '../untested.js';
import { explain, type Explanation } from '../explain.js';
import { Judge, type Step } from '../judge.js';
import { concealer } from '../../engine/secrets.js';
import type { CaseOutcome, SuiteTools } from './format.js';
import { misspeltSuite, suiteFormatOf, suitesAtHome, type SuiteFormat } from './formats.js';

export interface SuiteSettings {
  digestKey?: string;
  explain?: boolean;
  coverage?: boolean;
  /** In percent. */
  minCoverage?: number;
  onProgress?(done: number, total: number): void;
  /** Told of each file or folder that a suite names. */
  onFile?(file: string): void;
}

export interface CaseResult extends CaseOutcome {
  explanations?: Explanation[];
}

export interface SuiteResult {
  name: string;
  position: Position;
  cases: CaseResult[];
  /** Why it could not be run to its end. */
  errors: readonly Diagnostic[];
}

export interface SuiteRun {
  suites: SuiteResult[];
  /** Warnings, and the errors that belong to no suite. */
  diagnostics: Diagnostic[];
  summary: { passed: number; failed: number; skipped: number };
  coverage?: CoverageReport;
}

interface Shared {
  settings: SuiteSettings;
  diagnostics: Diagnostic[];
  coverage?: Coverage;
  /** The absolute paths of the policies that suites have loaded. */
  loaded: Set<string>;
}

const NEEDS_POLICIES = 'to judge manifests, name the policies with -p';

export async function runSuites(paths: string[], settings: SuiteSettings = {}): Promise<SuiteRun> {
  const reads = paths.map((path) => ({ path, ...readWithHiddenSuites(path) }));
  const diagnostics = reads.flatMap((read) => read.diagnostics);
  const found: [SourceDocument, SuiteFormat][] = [];
  const others: SourceDocument[] = [];
  for (const document of reads.flatMap(({ documents }) => documents)) {
    const format = suiteFormatOf(document);
    const slip = format ? undefined : misspeltSuite(document);
    if (format) found.push([document, format]);
    else if (slip) diagnostics.push(slip);
    else others.push(document);
  }

  for (const { path, documents } of found.length > 0 ? reads : []) {
    if (!documents.some(suiteFormatOf))
      diagnostics.push({ severity: 'warning', message: `there is no suite in ${path}`, help: NEEDS_POLICIES });
  }

  const coverage = settings.coverage ? new Coverage() : undefined;
  const shared: Shared = { settings, diagnostics, coverage, loaded: new Set() };
  const suites: SuiteResult[] = [];
  for (const [document, format] of found) {
    suites.push(await runSuite(document, format, shared));
    settings.onProgress?.(suites.length, found.length);
  }
  const skipped = reads.flatMap((read) => read.skipped);
  if (coverage) await expectUntested(others, skipped, shared.loaded, coverage);

  const summary = summarise(suites);
  if (summary.passed + summary.failed === 0 && !diagnostics.some(({ severity }) => severity === 'error')) {
    const help = others.length > 0 ? NEEDS_POLICIES : '`policy init` starts a suite';
    diagnostics.push({ severity: 'error', message: `found no case to run in ${paths.join(', ')}`, help });
  }
  // Cases share files and anchors, and so their warnings.
  const distinct = new Map(diagnostics.map((diagnostic) => [renderDiagnostic(diagnostic), diagnostic]));
  return { suites, diagnostics: [...distinct.values()], summary, coverage: coverage?.report(settings.minCoverage) };
}

function readWithHiddenSuites(path: string): ReadResult {
  const { documents, diagnostics, skipped } = readDocuments([path], { anyMap: suitesAtHome([path]).includes(path) });
  const hidden = readDocuments(suitesAtHome(skipped), { anyMap: true });
  return {
    documents: [...documents, ...hidden.documents],
    diagnostics: [...diagnostics, ...hidden.diagnostics],
    skipped,
  };
}

async function runSuite(document: SourceDocument, format: SuiteFormat, shared: Shared): Promise<SuiteResult> {
  const name = stringAt(document.value, ['metadata', 'name']) ?? document.file;
  const position = document.locate([]);
  const suite: SuiteResult = { name, position, cases: [], errors: [] };
  const steps: Step[] = [];
  try {
    for await (const outcome of (await format.load())(document, toolsFor(document, steps, shared))) {
      suite.cases.push(resultOf(outcome, steps.splice(0), shared.settings));
    }
    if (suite.cases.length === 0) throw new InputError('the suite has no cases');
  } catch (error) {
    const problem = error instanceof InputError ? error : new InputError(String(error));
    suite.errors = problem.diagnostics.map((diagnostic) => ({
      ...diagnostic,
      position: diagnostic.position ?? position,
    }));
  }
  return suite;
}

function resultOf(outcome: CaseOutcome, steps: Step[], settings: SuiteSettings): CaseResult {
  const conceal = concealer(steps);
  const mismatches = outcome.mismatches.map((mismatch) => ({
    ...mismatch,
    expected: conceal(mismatch.expected),
    actual: mismatch.actual.map(conceal),
  }));
  return { ...outcome, mismatches, explanations: settings.explain ? explain(steps) : undefined };
}

function toolsFor(
  suite: SourceDocument,
  steps: Step[],
  { settings, diagnostics, coverage, loaded }: Shared,
): SuiteTools {
  return {
    fileAt(path) {
      const written = stringAt(suite.value, path) ?? '';
      const file = isAbsolute(written) ? written : join(dirname(suite.file), written);
      settings.onFile?.(file);
      if (written !== '' && existsSync(file)) return file;
      const help = 'a path in a suite starts from the folder of that suite';
      throw new InputError([{ severity: 'error', message: `there is no ${file}`, position: suite.locate(path), help }]);
    },
    read(file) {
      const read = readDocuments([file]);
      throwIfErrors(read.diagnostics);
      diagnostics.push(...read.diagnostics);
      return read.documents;
    },
    warn: (warnings) => void diagnostics.push(...warnings),
    async load(policies) {
      for (const policy of policies) loaded.add(resolve(typeof policy === 'string' ? policy : policy.file));
      const judge = await Judge.load(policies, {
        digestKey: settings.digestKey,
        trace: settings.explain || settings.coverage,
        onStep(step, { engine }) {
          steps.push(step);
          coverage?.record(step, engine.groups);
        },
      });
      coverage?.expect(judge.engine.groups);
      diagnostics.push(...judge.warnings);
      return judge;
    },
  };
}

export function hasFailed({ skipped, mismatches }: CaseResult): boolean {
  return !skipped && mismatches.length > 0;
}

function summarise(suites: SuiteResult[]): SuiteRun['summary'] {
  const cases = suites.flatMap((suite) => suite.cases);
  const skipped = cases.filter((result) => result.skipped).length;
  const failed = cases.filter(hasFailed).length;
  const broken = suites.filter(({ errors }) => errors.length > 0).length;
  return { passed: cases.length - skipped - failed, failed: failed + broken, skipped };
}
