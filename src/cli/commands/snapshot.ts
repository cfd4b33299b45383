import type { Command } from 'commander';
import { takeSnapshot } from '../../cluster/snapshot.js';
import { InputError, printable } from '../../documents/diagnostic.js';
import type { JsonObject } from '../../documents/json.js';
import { MAX_FILE_BYTES } from '../../documents/limits.js';
import { counted } from '../../documents/phrases.js';
import { toYaml } from '../../documents/print.js';
import { jsonText } from '../../documents/printing/render.js';
import { connectTo, kubeconfigOption } from '../cluster.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import { notEmpty } from '../options.js';
import { writeWhole } from '../write-whole.js';

interface Options {
  kubeconfig?: string;
  output?: string;
}

export function define(command: Command): void {
  command
    .description("Save a cluster's RBAC, namespaces, nodes and runtime classes for --context. It never reads a Secret.")
    .addOption(kubeconfigOption())
    .option('-o, --output <file>', 'the file to replace (default: standard output)', notEmpty);
  addExamples(command, {
    'Save the cluster': 'policy snapshot -o cluster.yaml',
    'Judge manifests against it, offline': 'policy test -p policies --context cluster.yaml --as alice manifests',
  });
}

export async function run(_: string[], { kubeconfig, output = '-' }: Options, io: Io): Promise<ExitCode> {
  if (output === 'yaml' || output === 'json') throw new InputError(`-o takes a file, such as cluster.${output}`);
  const objects = await takeSnapshot(await connectTo(kubeconfig, io));
  const text = /\.json$/i.test(output) ? asList(objects) : objects.map(toYaml).join('---\n');
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    const message = `--context reads no file over ${MAX_FILE_BYTES / 2 ** 20} MiB: split this one into several`;
    printDiagnostics(io, [{ severity: 'warning', message }]);
  }
  if (output !== '-') writeWhole(output, text);
  io.stdout.write(output === '-' ? text : `Wrote ${printable(output)} (${counted(objects.length, 'object')})\n`);
  return EXIT.ok;
}

function asList(items: JsonObject[]): string {
  return `${jsonText({ apiVersion: 'v1', kind: 'List', items }, '', '  ')}\n`;
}
