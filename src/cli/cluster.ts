// What the commands that work on a cluster share: finding it, or the files that stand for it.
import { InvalidArgumentError, Option } from 'commander';
import type { ClusterClient } from '../cluster/client.js';
import { locateCluster } from '../cluster/location.js';
import { InputError, throwIfErrors } from '../documents/diagnostic.js';
import { stringAt, type JsonObject } from '../documents/json.js';
import { readDocuments } from '../documents/read.js';
import { dns1123Label } from '../kubernetes/names.js';
import { warningAt } from '../testing/object-warnings.js';
import { printDiagnostics, type Io } from './io.js';
import { notEmpty } from './options.js';

/** Gives `kubeconfig?: string`. */
export function kubeconfigOption(): Option {
  const description = "the cluster (default: KUBECONFIG, ~/.kube/config, the pod's own)";
  return new Option('--kubeconfig <file>', description).argParser(notEmpty);
}

/** The parser of an option that names a namespace, a Service or the like. */
export function dnsLabel(text: string): string {
  if (dns1123Label(text).length === 0) return text;
  throw new InvalidArgumentError('It must be at most 63 lower-case letters, digits and inner hyphens.');
}

/** `otherwise` ends the advice for when there is no cluster. */
export async function connectTo(kubeconfig: string | undefined, io: Io, otherwise = ''): Promise<ClusterClient> {
  const location = locateCluster(io.env, kubeconfig);
  if (!location) throw new InputError(`found no cluster: set KUBECONFIG or give --kubeconfig${otherwise}`);
  return (await import('../cluster/connect.js')).connect(location);
}

/** One or the other. With `--context`, no cluster is even looked for. */
export async function clusterOrFiles(
  { context, kubeconfig }: { context?: string[]; kubeconfig?: string },
  io: Io,
): Promise<{ client: ClusterClient; objects?: never } | { client?: never; objects: JsonObject[] }> {
  if (!context) return { client: await connectTo(kubeconfig, io, ', or give files with --context') };
  const { documents, diagnostics } = readDocuments(context);
  throwIfErrors(diagnostics);
  if (documents.length === 0) throw new InputError(`found no object in ${context.join(', ')}`);
  const nameless = documents.filter(({ value }) => !stringAt(value, ['metadata', 'name']));
  const message = 'this is passed over: every object in a cluster has a name';
  printDiagnostics(io, [...diagnostics, ...nameless.map((document) => warningAt(document, ['metadata'], message))]);
  return { objects: documents.map(({ value }) => value) };
}
