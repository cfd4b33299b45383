import type { Command } from 'commander';
import { listBuiltins } from '../../formats/tollgate/builtins.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import type { Io } from '../io.js';
import { outputOption } from '../options.js';
import { jsonText } from '../reports/json.js';
import { coloursFor } from '../terminal.js';

export function define(command: Command): void {
  command.addOption(outputOption(['text', 'json']));
  addExamples(command, {
    'See what is built in': 'policy list',
    'See the parameters of one': 'policy schema build-isolation',
  });
}

export function run(_: string[], { output }: { output: 'text' | 'json' }, io: Io): ExitCode {
  const builtins = listBuiltins().map(({ name, description }) => ({ name, description }));
  if (output === 'json') {
    io.stdout.write(jsonText(builtins));
    return EXIT.ok;
  }
  const { bold } = coloursFor(io.stdout, io.env);
  const width = Math.max(...builtins.map(({ name }) => name.length));
  const firstSentence = (text: string): string =>
    text
      .replace(/\s+/g, ' ')
      .trim()
      .split(/(?<=\.) /)[0] ?? '';
  const rows = builtins.map(({ name, description }) => `${bold(name.padEnd(width))}  ${firstSentence(description)}`);
  const next = 'A Policy switches one on with `use: NAME`. `policy schema NAME` shows its parameters.';
  io.stdout.write(`${rows.join('\n')}\n\n${next}\n`);
  return EXIT.ok;
}
