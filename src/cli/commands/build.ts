import type { Command } from 'commander';
import { toModuleFile } from '../../compiler/module-file.js';
import { InputError, printable } from '../../documents/diagnostic.js';
import { compilePolicies } from '../../engine/load.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import { policiesOption } from '../options.js';
import { writeWhole } from '../write-whole.js';

interface Options {
  policies: string[];
  output: string;
}

export function define(command: Command): void {
  command
    .addOption(policiesOption().makeOptionMandatory())
    .requiredOption('-o, --output <file.wasm>', 'where to write the module');
  addExamples(command, {
    'Compile once': 'policy build -p policies -o policies.wasm',
    'Use the module in place of the files': 'policy test -p policies.wasm manifests',
  });
}

export async function run(_: string[], { policies, output }: Options, io: Io): Promise<ExitCode> {
  if (!output.endsWith('.wasm'))
    throw new InputError(`the name of the module must end in .wasm, and ${output} does not`);
  const { modules, warnings } = await compilePolicies(policies, { mode: 'offline' });
  const [module, ...more] = modules;
  if (!module || more.length > 0) throw new InputError('built modules cannot be joined: give -p their sources instead');
  printDiagnostics(io, warnings);
  const bytes = toModuleFile(module);
  writeWhole(output, bytes);
  io.stdout.write(`Wrote ${printable(output)} (${Math.ceil(bytes.length / 1024)} KiB)\n`);
  return EXIT.ok;
}
