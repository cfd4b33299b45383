import type { Command } from 'commander';
import type { Diagnostic, Position } from '../../documents/diagnostic.js';
import { counted } from '../../documents/phrases.js';
import { joinFiles, printDocuments } from '../../documents/print.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import { addJudgingOptions, checkStandardInput, exitCodeOf, judgeInputs, loadInputs, loadJudge } from '../judging.js';
import type { JudgingOptions } from '../judging.js';
import { policiesOption } from '../options.js';
import { verdictAsText } from '../reports/manifests-text.js';
import { coloursFor } from '../terminal.js';

interface Options extends JudgingOptions {
  policies: string[];
  diff?: boolean;
}

export function define(command: Command): void {
  command.argument('<path...>', 'files, folders, or - for standard input');
  addJudgingOptions(command.addOption(policiesOption().makeOptionMandatory()))
    .option('--diff', 'show only the changes')
    .option('--explain', 'say on stderr why each policy matched or not, and who changed which field');
  addExamples(command, {
    'See what the policies would change': 'policy mutate -p policies --diff manifests',
    "Apply them to Helm's output": 'helm template chart | policy mutate -p policies - | kubectl apply -f -',
  });
  command.addHelpText('after', '\nEvery document is printed. Violations go to stderr, and a denial makes it exit 1.');
}

export async function run(paths: string[], options: Options, io: Io): Promise<ExitCode> {
  checkStandardInput([...paths, ...options.policies, ...(options.context ?? [])]);
  const judge = await loadJudge(options.policies, options, io);
  const result = await judgeInputs(judge, loadInputs(paths, options, io), options, io);
  const { verdicts, diagnostics, skipped } = result;
  const exitCode = exitCodeOf(result);
  printDiagnostics(io, diagnostics);
  // What reads the output would take a part of it for the whole, and might prune the rest.
  if (exitCode === EXIT.error && !options.diff) {
    io.stderr.write('No manifest is printed, since some could not be read. --diff shows the changes to the others.\n');
    return exitCode;
  }

  if (skipped.length > 0) io.stderr.write(`${counted(skipped.length, 'file')} skipped: not Kubernetes objects\n`);
  for (const verdict of verdicts) {
    if (verdict.violations.length === 0 && !options.explain) continue;
    io.stderr.write(`${verdictAsText({ ...verdict, patch: [] }, coloursFor(io.stderr, io.env))}\n`);
  }
  if (options.diff) {
    const { changesAsDiff } = await import('../reports/unified-diff.js');
    io.stdout.write(changesAsDiff(verdicts, coloursFor(io.stdout, io.env)));
  } else {
    const files = printDocuments(verdicts.map(({ document, changed }) => ({ document, value: changed })));
    printDiagnostics(
      io,
      files.flatMap(({ reprinted = [] }) => reprinted.map(lostComments)),
    );
    io.stdout.write(joinFiles(files));
  }
  return exitCode;
}

function lostComments(position: Position): Diagnostic {
  const message = 'this document could not be edited in place, so it is printed without its comments and layout';
  return { severity: 'warning', message, position };
}
