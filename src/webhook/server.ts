// `policy serve`: puts the policies, the certificate, the registration and the listeners together.
import { setTimeout as sleep } from 'node:timers/promises';
import { CertificateSecret, SECRETS } from '../cluster/certificate-secret.js';
import type { ClusterClient } from '../cluster/client.js';
import { KeptObject } from '../cluster/kept-object.js';
import type { WebhookSettings } from '../cluster/webhook-entry.js';
import { Engine } from '../engine/engine.js';
import { AdmissionMetrics } from './admission-metrics.js';
import { FactAllowance } from './fact-allowance.js';
import { factSources, type FactOrigin } from './fact-sources.js';
import { Listener } from './listener.js';
import type { Log } from './log.js';
import { PolicyStore } from './policies/store.js';
import { builderOf } from './policies/version.js';
import { PolicyGate } from './policy-gate.js';
import { gateRouter, statusRouter, type Gate } from './router.js';
import { SelfRegistration } from './self-registration.js';
import { ServerMetrics } from './server-metrics.js';
import { Tasks } from './tasks.js';
import { clientCheck, keyPairReader, readClientCa, ServingCertificate } from './tls.js';

export interface ServerOptions extends FactOrigin {
  policies: readonly string[];
  /** Whether the cluster's Policy, Workload and Exception objects are served too. */
  clusterPolicies: boolean;
  digestKey?: string;
  host?: string;
  port: number;
  /** Serves the probes and the metrics, without TLS. */
  metricsPort?: number;
  /** Undefined means plain HTTP. */
  tls?: TlsOptions;
  webhooks?: WebhookSettings;
  shutdownDelayMs: number;
  log: Log;
}

export interface TlsOptions {
  source: { certFile: string; keyFile: string } | { secret: string };
  clientCaFile?: string;
  clientNames: readonly string[];
}

const CERTIFICATE_POLL_MS = 500;

/** Serves until `stop` fires, and returns when the last request has been answered. */
export async function serve(options: ServerOptions, stop: AbortSignal): Promise<void> {
  const { log, host, tls, client, webhooks } = options;
  const admissionMetrics = new AdmissionMetrics();
  const metrics = new ServerMetrics(admissionMetrics.registry);
  const factsWith = factSources(options, metrics.observeFact);
  const store = await PolicyStore.open(
    options.policies,
    builderOf(
      (modules, objects) =>
        new Engine(modules, { facts: factsWith(objects), digestKey: options.digestKey, serving: true }),
    ),
  );

  let registration: SelfRegistration | undefined;
  const policies = new PolicyGate({
    store,
    client: options.clusterPolicies ? client : undefined,
    allowance: client && new FactAllowance(factsWith([])),
    log,
    admissionMetrics,
    metrics,
    onReload: () => registration?.wake(),
  });
  const gate: Gate = {
    decide: (phase, body, deadline) => policies.decide(phase, body, deadline),
    whyNotReady: () => (stop.aborted ? 'shutting down' : (policies.whyNotReady() ?? registration?.whyNotReady())),
    whyForbidden: tls?.clientCaFile === undefined ? undefined : clientCheck(tls.clientNames),
  };
  const main = new Listener(gateRouter(gate, admissionMetrics, log), {
    host,
    port: options.port,
    tls: tls && { requestCert: tls.clientCaFile !== undefined },
  });
  const status =
    options.metricsPort === undefined
      ? undefined
      : new Listener(statusRouter(gate, admissionMetrics), { host, port: options.metricsPort });

  const tasks = new Tasks(log, metrics.inSync, stop);
  try {
    const certificate = new ServingCertificate((context, expires) => {
      main.setCertificate(context);
      metrics.certificateExpiry.set({ source: tls && 'secret' in tls.source ? 'secret' : 'file' }, +expires / 1000);
      log.info({ expires }, 'certificate loaded');
    });
    if (tls) await keepCertificate(certificate, tls, options, tasks);
    await policies.start(tasks);

    const onError = (error: Error): void => log.error({ error: error.message }, 'cannot accept a connection');
    const [port, metricsPort] = [await main.listen(onError), await status?.listen(onError)];
    const facts = options.context ? 'context' : client ? 'cluster' : 'none';
    log.info({ host, port, metricsPort, tls: tls !== undefined, facts }, 'listening');
    if (client && webhooks) {
      const checksPolicies = options.clusterPolicies;
      const engine = () => store.engine;
      registration = new SelfRegistration(tasks, { client, settings: webhooks, certificate, engine, checksPolicies });
    }

    if (!stop.aborted) await new Promise((stopped) => stop.addEventListener('abort', stopped));
    log.info('draining');
    main.drain();
    await sleep(options.shutdownDelayMs);
  } finally {
    // The tasks run to the end: while this replica answers, the others must not narrow the rules under it.
    await main.close();
    await status?.close();
    tasks.stop();
  }
  log.info('stopped');
}

async function keepCertificate(certificate: ServingCertificate, tls: TlsOptions, options: ServerOptions, tasks: Tasks) {
  const { source, clientCaFile } = tls;
  const { client, webhooks } = options;
  let newest;
  if ('certFile' in source) newest = keyPairReader(source.certFile, source.keyFile);
  else if (client && webhooks) newest = secretReader(client, source.secret, webhooks, tasks);
  else throw new TypeError('a certificate in a Secret needs a cluster and managed webhooks');

  const refresh = async (): Promise<void> => {
    if (clientCaFile !== undefined) certificate.setClientCa(readClientCa(clientCaFile));
    const pair = await newest();
    if (pair) certificate.offer(pair);
    // Whoever writes the webhook configuration is the one to see to trust.
    if (!webhooks) certificate.advance(() => true);
  };
  await refresh();
  tasks.start('certificate', CERTIFICATE_POLL_MS, refresh);
}

function secretReader(client: ClusterClient, name: string, webhooks: WebhookSettings, { signal, stopping }: Tasks) {
  const { namespace, url } = webhooks;
  const object = new KeptObject(client, { type: SECRETS, namespace, name, owner: webhooks.name, signal, stopping });
  const host = url ? new URL(url).hostname.replace(/^\[|\]$/g, '') : `${webhooks.name}.${namespace}.svc`;
  const secret = new CertificateSecret(object, host);
  return () => secret.reconcile();
}
