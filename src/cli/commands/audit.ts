import type { Command } from 'commander';
import { Audit, type Reporter } from '../../audit/audit.js';
import { readClusterPolicies } from '../../audit/cluster-policies.js';
import { clusterHoldings, fileHoldings } from '../../audit/holdings.js';
import { loadPolicies, type Policies } from '../../audit/policies.js';
import { ReportWriter } from '../../audit/report-writer.js';
import { isAudited } from '../../audit/targets.js';
import { InputError, type Diagnostic } from '../../documents/diagnostic.js';
import { clusterOrFiles, kubeconfigOption, dnsLabel } from '../cluster.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { digestKeyOf } from '../digest-key.js';
import { printDiagnostics, type Io } from '../io.js';
import { checkStandardInput } from '../judging.js';
import { contextOption, namespaceOption, outputOption, policiesOption, repeated } from '../options.js';
import { AUDIT_FORMATS, auditReporter, type AuditFormat } from '../reports/audit.js';

interface Options {
  policies?: string[];
  context?: string[];
  kubeconfig?: string;
  clusterPolicies: boolean;
  foreignPolicies: boolean;
  namespace?: string;
  spareNamespace?: string[];
  output: AuditFormat;
  writeReports?: boolean;
  exitZero?: boolean;
}

export function define(command: Command): void {
  command
    .description("Judge what is already in a cluster, by the policies of -p and the cluster's own.")
    .addOption(policiesOption())
    .addOption(contextOption().conflicts(['kubeconfig', 'writeReports']))
    .addOption(kubeconfigOption())
    .option('--no-cluster-policies', 'ignore all the policies that the cluster holds')
    .option('--no-foreign-policies', "ignore the cluster's ValidatingAdmissionPolicies, and Gatekeeper's and Kyverno's")
    .addOption(namespaceOption('only this namespace (default: the whole cluster)').argParser(dnsLabel))
    .option('--spare-namespace <name>', 'a namespace to leave out (repeatable)', (name, earlier?: string[]) =>
      repeated(dnsLabel(name), earlier),
    )
    .addOption(outputOption(AUDIT_FORMATS))
    .option('--write-reports', 'store PolicyReports in the cluster, and remove those that no longer hold')
    .option('--exit-zero', 'exit 0 despite denials, though still 2 when the audit is incomplete');
  addExamples(command, {
    'See what new policies would deny': 'policy audit -p policies --spare-namespace kube-system',
    'Get the Roles for the tolerations in use': "policy audit -p policies -o json | jq '.tolerations[].role'",
    'Audit a dump, offline': 'kubectl get deployments -A -o yaml | policy audit -p policies --context -',
  });
  command.addHelpText('after', '\nExit codes: 0 all is well, 1 a denial, 2 the audit is incomplete or could not run.');
}

export async function run(_: string[], options: Options, io: Io): Promise<ExitCode> {
  const { policies: paths = [], context = [], namespace, spareNamespace: sparedNamespaces = [] } = options;
  checkStandardInput([...paths, ...context]);
  if (namespace && sparedNamespaces.includes(namespace))
    throw new InputError(`${namespace} is both asked for and spared`);

  const { client, objects } = await clusterOrFiles(options, io);
  const holdings = client ? clusterHoldings(client) : fileHoldings(objects);
  const cluster =
    client && options.clusterPolicies
      ? await readClusterPolicies(client, { foreign: options.foreignPolicies })
      : undefined;
  const policies = await loadPolicies({ paths, cluster, digestKey: digestKeyOf(io.env) }, holdings);
  printDiagnostics(io, [...policies.warnings, ...unauditedPolicies(policies)]);
  if (!policies.engine.groups.some(isAudited)) {
    const help = 'give -p a policy that validates objects as they are created';
    throw new InputError([
      ...errorsOf(policies),
      { severity: 'error', message: 'found no policy to audit with', help },
    ]);
  }
  if (namespace && (await isAbsent(namespace, policies))) throw new InputError(`there is no namespace ${namespace}`);

  // The writer goes first, so that the printed report can tell of its failures.
  const reporters: Reporter[] = client && options.writeReports ? [await ReportWriter.open(client, namespace)] : [];
  reporters.push(auditReporter(options.output, io, namespace));
  const outcome = await new Audit(policies, holdings, { namespace, sparedNamespaces }).run(reporters);
  printDiagnostics(io, errorsOf(outcome));
  if (!client && outcome.summary.objects === 0) {
    throw new InputError(`the policies reach no object in ${context.join(', ')}`);
  }
  if (outcome.gaps.length > 0) return EXIT.error;
  return outcome.summary.denied > 0 && !options.exitZero ? EXIT.failed : EXIT.ok;
}

function errorsOf({ gaps }: Pick<Policies, 'gaps'>): Diagnostic[] {
  return gaps.map(({ message }) => ({ severity: 'error', message }));
}

function unauditedPolicies({ engine: { groups } }: Policies): Diagnostic[] {
  const audited = new Set(groups.filter(isAudited).map(({ policy }) => policy));
  const others = [...new Set(groups.map(({ policy }) => policy))].filter((policy) => !audited.has(policy));
  const message = `not audited, for want of a rule that validates a CREATE: ${others.join(', ')}`;
  return others.length > 0 ? [{ severity: 'warning', message }] : [];
}

/** One who may audit a namespace may not be able to read the Namespace itself. */
async function isAbsent(name: string, { facts }: Policies): Promise<boolean> {
  const question = { type: 'object', apiVersion: 'v1', kind: 'Namespace', namespace: '', name } as const;
  return Promise.resolve(facts.answer(question, performance.now() + 30_000)).then(
    (answer) => answer === null,
    () => false,
  );
}
