import type { Command } from 'commander';
import { readClusterPolicies } from '../../audit/cluster-policies.js';
import { entitlementsOf } from '../../audit/entitlements.js';
import { clusterHoldings, fileHoldings } from '../../audit/holdings.js';
import { loadPolicies } from '../../audit/policies.js';
import { clusterStandpoint, fileStandpoint } from '../../audit/standpoint.js';
import { InputError } from '../../documents/diagnostic.js';
import { userNamed } from '../../testing/admission.js';
import { clusterOrFiles, kubeconfigOption, dnsLabel } from '../cluster.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { printDiagnostics, type Io } from '../io.js';
import { checkStandardInput } from '../judging.js';
import { asGroupOption, asOption, contextOption, namespaceOption, outputOption, policiesOption } from '../options.js';
import { entitlementsAsText } from '../reports/entitlements-text.js';
import { jsonText } from '../reports/json.js';
import { coloursFor } from '../terminal.js';

interface Options {
  policies?: string[];
  context?: string[];
  kubeconfig?: string;
  as?: string;
  asGroup?: string[];
  namespace?: string;
  output: 'text' | 'json';
}

export function define(command: Command): void {
  command
    .description('List the taints and pools that a user may use in a namespace, and the binding that gives each.')
    .addOption(policiesOption())
    .addOption(contextOption().conflicts('kubeconfig'))
    .addOption(kubeconfigOption())
    .addOption(asOption())
    .addOption(asGroupOption())
    .addOption(namespaceOption("the namespace (default: the kubeconfig's)").argParser(dnsLabel))
    .addOption(outputOption(['text', 'json']));
  addExamples(command, {
    'What may I use here?': 'policy tolerations -n ci',
    'And a service account?': 'policy tolerations -n ci --as system:serviceaccount:ci:builder',
    'Offline, with the pools': 'policy tolerations -n ci --as dana --context cluster.yaml -p policies',
  });
}

export async function run(_: string[], options: Options, io: Io): Promise<ExitCode> {
  const { policies: paths = [], context, as, asGroup = [], namespace } = options;
  checkStandardInput([...paths, ...(context ?? [])]);
  if (!context && !as && asGroup.length > 0) throw new InputError('--as-group needs --as: a cluster has to know whom');

  const { client, objects } = await clusterOrFiles(options, io);
  const holdings = client ? clusterHoldings(client) : fileHoldings(objects);
  const impersonated = as === undefined ? undefined : { username: as, groups: asGroup };
  const standpoint = client
    ? await clusterStandpoint(client, holdings.facts([]), namespace ?? client.namespace, impersonated)
    : fileStandpoint(objects, userNamed(as, asGroup), namespace ?? 'default');
  const cluster = client && (await readClusterPolicies(client, { foreign: false }));
  const policies = await loadPolicies({ paths, cluster }, holdings);
  printDiagnostics(io, policies.warnings);

  const found = await entitlementsOf(standpoint, policies, holdings);
  io.stdout.write(
    options.output === 'json' ? jsonText(found) : entitlementsAsText(found, coloursFor(io.stdout, io.env)),
  );
  return EXIT.ok;
}
