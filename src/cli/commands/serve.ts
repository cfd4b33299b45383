import { InvalidArgumentError, Option, type Command } from 'commander';
import type { ClusterClient } from '../../cluster/client.js';
import { locateCluster } from '../../cluster/location.js';
import { InputError } from '../../documents/diagnostic.js';
import { collectEagerly } from '../../engine/garbage.js';
import { createLog } from '../../webhook/log.js';
import { serve, type TlsOptions } from '../../webhook/server.js';
import { dnsLabel, kubeconfigOption } from '../cluster.js';
import { addExamples, EXIT, type ExitCode } from '../command.js';
import { digestKeyOf } from '../digest-key.js';
import type { Io } from '../io.js';
import { contextOption, notEmpty, policiesOption, repeated } from '../options.js';

interface Options {
  policies?: string[];
  context?: string[];
  kubeconfig?: string;
  clusterPolicies: boolean;
  host?: string;
  port: number;
  metricsPort?: number;
  plainHttp?: boolean;
  tlsCert?: string;
  tlsKey?: string;
  tlsSecret?: string;
  clientCa?: string;
  clientName?: string[];
  manageWebhooks?: string;
  namespace?: string;
  spareNamespace?: string[];
  webhookUrl?: string;
  webhookTimeout?: number;
  shutdownDelay: number;
  logLevel: string;
}

/** Each option, and one that it makes no sense without. */
const NEEDS: readonly [keyof Options, keyof Options][] = [
  ['tlsCert', 'tlsKey'],
  ['tlsKey', 'tlsCert'],
  ['clientName', 'clientCa'],
  ['tlsSecret', 'manageWebhooks'],
  ['namespace', 'manageWebhooks'],
  ['spareNamespace', 'manageWebhooks'],
  ['webhookUrl', 'manageWebhooks'],
  ['webhookTimeout', 'manageWebhooks'],
];

export function define(command: Command): void {
  const port = wholeNumber(0, 65535);
  const tlsOptions = ['tlsCert', 'tlsKey', 'tlsSecret', 'clientCa', 'manageWebhooks'];
  command
    .optionsGroup('Policies and facts:')
    .addOption(policiesOption())
    .addOption(contextOption().conflicts(['kubeconfig', 'manageWebhooks']))
    .addOption(kubeconfigOption())
    .option('--no-cluster-policies', "ignore the cluster's Policy, Workload and Exception objects")
    .optionsGroup('Listening:')
    .option('--host <address>', 'the address to listen on (default: all)', notEmpty)
    .option('--port <number>', 'the port; 0 takes a free one', port, 8443)
    .option('--metrics-port <number>', 'a second port, without TLS, for /metrics and the probes', port)
    .option('--tls-cert <file>', 'the certificate in PEM, reloaded when it changes', notEmpty)
    .option('--tls-key <file>', 'its private key', notEmpty)
    .addOption(
      new Option('--tls-secret <name>', 'make and renew the certificate, in this Secret')
        .argParser(dnsLabel)
        .conflicts(['tlsCert', 'tlsKey']),
    )
    .addOption(new Option('--plain-http', 'serve without TLS, which no API server accepts').conflicts(tlsOptions))
    .option('--client-ca <file>', 'give verdicts only to clients with a certificate from this CA', notEmpty)
    .option('--client-name <name>', 'and with this common name (repeatable)', repeated)
    .optionsGroup('Webhook configurations:')
    .option('--manage-webhooks <name>', 'keep the two of this name, which call the Service of this name', dnsLabel)
    .option('-n, --namespace <name>', "the server's own namespace (default: the pod's or the context's)", dnsLabel)
    .option('--spare-namespace <name>', 'a further namespace to leave alone (repeatable)', (name, earlier?: string[]) =>
      repeated(dnsLabel(name), earlier),
    )
    .option('--webhook-url <url>', 'an https: address to call in place of the Service', webhookUrl)
    .option('--webhook-timeout <seconds>', 'how long the API server waits (default: 10)', wholeNumber(1, 30))
    .optionsGroup('Running:')
    .option('--shutdown-delay <seconds>', 'how long to go on serving after SIGTERM', wholeNumber(0, 300), 0)
    .addOption(
      new Option('--log-level <level>', 'the least to log').choices(['info', 'warn', 'error']).default('info'),
    );
  addExamples(command, {
    'Try policies, with facts from files': 'policy serve -p policies --context cluster --plain-http --port 8080',
    "Serve a cluster's API server": 'policy serve -p policies --tls-cert tls.crt --tls-key tls.key',
  });
}

export async function run(_args: string[], options: Options, io: Io): Promise<ExitCode> {
  const stop = io.stopSignal();
  for (const [given, needed] of NEEDS) {
    if (options[given] !== undefined && options[needed] === undefined) {
      throw new InputError(`${flagOf(given)} needs ${flagOf(needed)}`);
    }
  }
  const tls = tlsOf(options);
  const { policies = [], context, clusterPolicies, host, port, metricsPort, manageWebhooks } = options;
  const digestKey = digestKeyOf(io.env);
  const client = await clientOf(options, io);
  if (policies.length === 0 && !(client && clusterPolicies)) {
    throw new InputError('no policies: give -p, or a cluster to read them from');
  }
  const webhooks =
    client && manageWebhooks
      ? {
          name: manageWebhooks,
          namespace: options.namespace ?? client.namespace,
          url: options.webhookUrl,
          sparedNamespaces: options.spareNamespace ?? [],
          timeoutSeconds: options.webhookTimeout ?? 10,
        }
      : undefined;
  collectEagerly();
  const running = {
    shutdownDelayMs: options.shutdownDelay * 1000,
    log: createLog(io.openLog?.() ?? io.stdout, options.logLevel),
  };
  await serve(
    { policies, context, client, clusterPolicies, digestKey, host, port, metricsPort, tls, webhooks, ...running },
    stop,
  );
  return EXIT.ok;
}

function tlsOf({ plainHttp, tlsCert, tlsKey, tlsSecret, clientCa, clientName }: Options): TlsOptions | undefined {
  if (plainHttp) return undefined;
  const clients = { clientCaFile: clientCa, clientNames: clientName ?? [] };
  if (tlsCert && tlsKey) return { source: { certFile: tlsCert, keyFile: tlsKey }, ...clients };
  if (tlsSecret) return { source: { secret: tlsSecret }, ...clients };
  throw new InputError('give --tls-cert and --tls-key, or --tls-secret, or --plain-http');
}

async function clientOf({ context, kubeconfig, manageWebhooks }: Options, io: Io): Promise<ClusterClient | undefined> {
  const location = context ? undefined : locateCluster(io.env, kubeconfig);
  if (!location && manageWebhooks)
    throw new InputError('--manage-webhooks needs a cluster, and no kubeconfig was found');
  return location && (await import('../../cluster/connect.js')).connect(location);
}

function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

function webhookUrl(text: string): string {
  if (URL.canParse(text) && /^https:\/\/[^?#@]+$/.test(text)) return text;
  throw new InvalidArgumentError('It must be an https: URL with no user, query or fragment.');
}
