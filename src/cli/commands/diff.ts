import type { Command } from 'commander';
import { verdictChanges } from '../../testing/policy-change.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import {
  addJudgingOptions,
  checkStandardInput,
  judgeInputs,
  loadInputs,
  loadJudge,
  type JudgingOptions,
} from '../judging.js';
import { outputOption } from '../options.js';
import { changesAsJson, changesAsText } from '../reports/policy-change.js';
import { coloursFor } from '../terminal.js';

interface Options extends JudgingOptions {
  output: 'text' | 'json';
}

export function define(command: Command): void {
  command
    .argument('<old>', 'the policies as they are: a file, a folder or a built module')
    .argument('<new>', 'the policies as they would be')
    .argument('<path...>', 'manifests: files, folders, or - for standard input');
  addJudgingOptions(command).addOption(outputOption(['text', 'json']));
  addExamples(command, {
    'Try a change of policy on your manifests': 'policy diff policies policies-next manifests',
    'Try it on what a cluster runs': 'kubectl get deployments -A -o yaml | policy diff policies policies-next -',
  });
  command.addHelpText('after', '\nIt exits 1 when an object is newly denied.');
}

export async function run([old = '', current = '', ...paths]: string[], options: Options, io: Io): Promise<ExitCode> {
  checkStandardInput([old, current, ...paths, ...(options.context ?? [])]);
  const oldJudge = await loadJudge([old], options, io);
  const newJudge = await loadJudge([current], options, io);
  const inputs = loadInputs(paths, options, io);
  // One instant for both, so that a policy which reads the clock does not differ from itself.
  const settings = { ...options, now: options.now ?? new Date() };
  const before = await judgeInputs(oldJudge, inputs, settings, io);
  const after = await judgeInputs(newJudge, inputs, settings, io);
  const changes = verdictChanges(before.verdicts, after.verdicts);

  printDiagnostics(io, [...oldJudge.warnings, ...after.diagnostics]);
  const total = after.verdicts.length;
  const colours = coloursFor(io.stdout, io.env);
  io.stdout.write(options.output === 'json' ? changesAsJson(changes, total) : changesAsText(changes, total, colours));
  if (after.diagnostics.some(({ severity }) => severity === 'error')) return EXIT.error;
  return changes.some(({ effect }) => effect === 'denied') ? EXIT.failed : EXIT.ok;
}
