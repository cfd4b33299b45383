import { InvalidArgumentError, type Command } from 'commander';
import { InputError } from '../../documents/diagnostic.js';
import type { ManifestRun } from '../../testing/manifests.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { digestKeyOf } from '../digest-key.js';
import { printDiagnostics, type Io } from '../io.js';
import { addJudgingOptions, checkStandardInput, exitCodeOf, judgeInputs, loadInputs, loadJudge } from '../judging.js';
import type { JudgingOptions } from '../judging.js';
import { outputOption, policiesOption } from '../options.js';
import { REPORT_FORMATS, reportOnManifests, reportOnSuites, type ReportFormat } from '../reports/formats.js';
import { coloursFor, progressBar } from '../terminal.js';

interface Options extends JudgingOptions {
  policies?: string[];
  output: ReportFormat;
  coverage?: boolean;
  minCoverage?: number;
  watch?: boolean;
}

export function define(command: Command): void {
  command
    .description('With -p, judge manifests as a cluster would. Without it, find suites and run them.')
    .argument('<path...>', 'files, folders, or - for standard input')
    .addOption(policiesOption());
  addJudgingOptions(command)
    .addOption(outputOption(REPORT_FORMATS))
    .option('--explain', 'show why each policy matched or not, the facts that it asked for, and its changes')
    .option('--coverage', 'list the rules that never passed or never failed in the suites')
    .option('--min-coverage <percent>', 'fail unless this share of the rules both passed and failed', percentage)
    .option('--watch', 'run again whenever a file changes');
  addExamples(command, {
    'Judge a folder of manifests': 'policy test -p policies manifests',
    "Judge Helm's output as a user, with the cluster's RBAC":
      'helm template chart | policy test -p policies --context cluster.yaml --as alice -n shop -',
    'Run the suites, and require a passing and a failing case for every rule':
      'policy test policies --min-coverage 100',
    'Annotate a pull request': 'policy test -p policies -o github manifests',
  });
  command.addHelpText(
    'after',
    '\nExit codes: 0 all is well, 1 a denial or a failed case, 2 the job could not be done.',
  );
}

export async function run(paths: string[], options: Options, io: Io): Promise<ExitCode> {
  const { policies, context = [] } = options;
  const allPaths = [...paths, ...(policies ?? []), ...context];
  checkStandardInput(allPaths);
  refuseMisplacedOptions(options);
  const once = (onFile?: (file: string) => void): Promise<ExitCode> =>
    policies ? testManifests(policies, paths, options, io) : testSuites(paths, options, io, onFile);
  if (!options.watch) return once();
  if (allPaths.includes('-')) throw new InputError('--watch needs files: it cannot read standard input again');
  return (await import('../watch.js')).rerunOnChange(allPaths, once, io);
}

async function testManifests(policies: string[], paths: string[], options: Options, io: Io): Promise<ExitCode> {
  let result: ManifestRun;
  try {
    const judge = await loadJudge(policies, options, io);
    result = await judgeInputs(judge, loadInputs(paths, options, io), options, io);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // The report still says so, since CI may show nothing else.
    result = { verdicts: [], diagnostics: [...error.diagnostics], skipped: [] };
  }
  printDiagnostics(io, result.diagnostics);
  io.stdout.write(reportOnManifests(result, options.output, coloursFor(io.stdout, io.env)));
  return exitCodeOf(result);
}

async function testSuites(
  paths: string[],
  options: Options,
  io: Io,
  onFile?: (file: string) => void,
): Promise<ExitCode> {
  const { explain, minCoverage, coverage = minCoverage !== undefined } = options;
  const { runSuites } = await import('../../testing/suites/run.js');
  const settings = { digestKey: digestKeyOf(io.env), explain, coverage, minCoverage, onFile };
  const result = await runSuites(paths, { ...settings, onProgress: progressBar(io) });
  const diagnostics = [...result.diagnostics, ...result.suites.flatMap(({ errors }) => errors)];
  printDiagnostics(io, diagnostics);
  io.stdout.write(reportOnSuites(result, options.output, coloursFor(io.stdout, io.env)));
  if (diagnostics.some(({ severity }) => severity === 'error')) return EXIT.error;
  return result.summary.failed > 0 || result.coverage?.enough === false ? EXIT.failed : EXIT.ok;
}

/** An option that had no effect would let the user believe that something was checked. */
function refuseMisplacedOptions(options: Options): void {
  const { context, as, asGroup, namespace, now, coverage, minCoverage } = options;
  const misplaced = options.policies
    ? { '--coverage': coverage, '--min-coverage': minCoverage }
    : { '--context': context, '--as': as, '--as-group': asGroup, '--namespace': namespace, '--now': now };
  const flag = Object.entries(misplaced).find(([, value]) => value !== undefined)?.[0];
  if (!flag) return;
  throw new InputError(
    options.policies
      ? `${flag} is for suites, which name their own policies: leave out -p`
      : `${flag} is for judging manifests, which needs -p; a suite sets this in its own file`,
  );
}

function percentage(text: string): number {
  const percent = /^\d+(\.\d+)?%?$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  if (!(percent <= 100)) throw new InvalidArgumentError('It must be a number from 0 to 100.');
  return percent;
}
