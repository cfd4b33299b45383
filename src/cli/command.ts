import type { Command } from 'commander';
import type { Io } from './io.js';

export const EXIT = {
  ok: 0,
  /** A denial or a failed case. */
  failed: 1,
  /** The command could not do its job. */
  error: 2,
} as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** What a file in commands/ exports. To refuse its input, `run` throws an InputError. */
export interface CommandModule<Options = never> {
  /** Declares the arguments, the options and the help. */
  define(command: Command): void;
  run(args: string[], options: Options, io: Io): ExitCode | Promise<ExitCode>;
}

/** Ends a command's help with command lines, each under what it does. */
export function addExamples(command: Command, examples: Record<string, string>): void {
  const entries = Object.entries(examples).map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  command.addHelpText('after', `\nExamples:\n${entries.join('\n\n')}`);
}
