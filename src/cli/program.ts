import { Command, CommanderError } from 'commander';
import { InputError, messageOf, printable } from '../documents/diagnostic.js';
import { addExamples, EXIT, type CommandModule, type ExitCode } from './command.js';
import type { Io } from './io.js';
import { packageVersion } from './version.js';

/** In the order of `policy --help`. Only the command that is asked for is loaded. */
const COMMANDS: [name: string, summary: string, load: () => Promise<CommandModule>][] = [
  ['init', 'Start a policy with its suite', () => import('./commands/init.js')],
  ['test', 'Judge manifests, or run suites', () => import('./commands/test.js')],
  ['mutate', "Print manifests with the policies' changes", () => import('./commands/mutate.js')],
  ['diff', 'Show what a change of policy would deny, admit or mutate', () => import('./commands/diff.js')],
  ['build', 'Compile policies to a Wasm module', () => import('./commands/build.js')],
  ['serve', 'Answer admission requests from a cluster', () => import('./commands/serve.js')],
  ['audit', 'Judge what is already in a cluster', () => import('./commands/audit.js')],
  ['tolerations', 'List the taints and pools that a user may use', () => import('./commands/tolerations.js')],
  ['snapshot', "Save a cluster's RBAC, namespaces and nodes for --context", () => import('./commands/snapshot.js')],
  ['list', 'List the built-in policies', () => import('./commands/list.js')],
  [
    'schema',
    "Print the JSON Schema of Tollgate's kinds or a built-in's parameters",
    () => import('./commands/schema.js'),
  ],
];

/** Runs `policy ARGS…`. It never throws: whatever goes wrong is a message on stderr and exit code 2. */
export async function runCommand(args: readonly string[], io: Io): Promise<ExitCode> {
  try {
    return await dispatch(args, io);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.error;
    io.stderr.write(`${describeFailure(error)}\n`);
    return EXIT.error;
  }
}

export function describeFailure(error: unknown): string {
  if (error instanceof InputError) return error.message;
  return `error: ${printable(messageOf(error))}`;
}

async function dispatch(args: readonly string[], io: Io): Promise<ExitCode> {
  let exitCode: ExitCode = EXIT.ok;
  const program = new Command('policy')
    .description('Policy as code for Kubernetes: the same verdict in CI and in the cluster.')
    .version(packageVersion())
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for the usage and examples.')
    .configureOutput({ writeOut: (text) => io.stdout.write(text), writeErr: (text) => io.stderr.write(text) })
    .exitOverride();
  addExamples(program, {
    'Start a policy with its suite, and run the suite': 'policy init && policy test .',
    'Judge manifests as the cluster would': 'policy test -p policies manifests',
  });

  const wanted = args[0] === 'help' ? args[1] : args[0];
  for (const [name, summary, load] of COMMANDS) {
    const command = program.command(name).summary(summary);
    if (name !== wanted) continue;
    const module = await load();
    module.define(command.description(summary));
    command.action(async () => {
      exitCode = await module.run(command.args, command.opts() as never, io);
    });
  }
  await program.parseAsync(args, { from: 'user' });
  return exitCode;
}
