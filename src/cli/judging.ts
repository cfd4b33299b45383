// What `test`, `mutate` and `diff` share: who asks, where, when, and with which facts.
import { InvalidArgumentError, Option, type Command } from 'commander';
import { InputError } from '../documents/diagnostic.js';
import { userNamed } from '../testing/admission.js';
import { Judge } from '../testing/judge.js';
import { judgeManifests, readInputs, type Inputs, type ManifestRun } from '../testing/manifests.js';
import { parseTime } from '../testing/time.js';
import { EXIT, type ExitCode } from './command.js';
import { digestKeyOf } from './digest-key.js';
import type { Io } from './io.js';
import { asGroupOption, asOption, contextOption, namespaceOption } from './options.js';
import { progressBar } from './terminal.js';

export interface JudgingOptions {
  context?: string[];
  as?: string;
  asGroup?: string[];
  namespace?: string;
  now?: Date;
  explain?: boolean;
}

export function addJudgingOptions(command: Command): Command {
  const now = new Option('--now <time>', 'the time that policies and Exceptions see').argParser((text) => {
    const time = parseTime(text);
    if (!time) throw new InvalidArgumentError('Write it as 2027-01-31 or 2027-01-31T12:00:00Z.');
    return time;
  });
  for (const option of [contextOption(), asOption(), asGroupOption(), namespaceOption(), now])
    command.addOption(option);
  return command;
}

export function checkStandardInput(paths: string[]): void {
  if (paths.filter((path) => path === '-').length > 1) throw new InputError('`-` can be given only once');
}

export function loadJudge(policies: string[], options: JudgingOptions, io: Io): Promise<Judge> {
  return Judge.load(policies, { digestKey: digestKeyOf(io.env), trace: options.explain });
}

/** About 200 small manifests. */
const BATCH_BYTES = 64 * 1024;

export function loadInputs(paths: string[], options: JudgingOptions, io: Io): Inputs {
  let total = 0;
  return readInputs(paths, options.context, (bytes) => {
    if (total <= BATCH_BYTES && (total += bytes) > BATCH_BYTES) io.tuneForBatch?.();
  });
}

export function judgeInputs(judge: Judge, inputs: Inputs, options: JudgingOptions, io: Io): Promise<ManifestRun> {
  const { namespace, now, explain } = options;
  const user = userNamed(options.as, options.asGroup);
  return judgeManifests(judge, inputs, { user, namespace, now, explain, onProgress: progressBar(io) });
}

export function exitCodeOf({ diagnostics, verdicts }: ManifestRun): ExitCode {
  if (diagnostics.some(({ severity }) => severity === 'error')) return EXIT.error;
  return verdicts.every(({ allowed }) => allowed) ? EXIT.ok : EXIT.failed;
}
