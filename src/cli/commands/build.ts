import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { InputError, printable } from '../../documents/diagnostic.js';
import { compilePolicies } from '../../engine/load.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import { policiesOption } from '../options.js';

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
  writeWhole(output, module);
  io.stdout.write(`Wrote ${printable(output)} (${Math.ceil(module.length / 1024)} KiB)\n`);
  return EXIT.ok;
}

/** A server that watches the file never sees half a module. */
function writeWhole(file: string, content: Uint8Array): void {
  const draft = `${file}.${process.pid}.tmp`;
  let drafted = false;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(draft, content);
    drafted = true;
    renameSync(draft, file);
  } catch (error) {
    if (drafted) rmSync(draft);
    throw new InputError(`cannot write ${file}: ${(error as Error).message}`);
  }
}
