// The only module that loads @kubernetes/client-node, which takes half a second and 70 MiB. Import it late.
import { Agent } from 'node:http';
import { Agent as TlsAgent, type RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node';
import { InputError } from '../documents/diagnostic.js';
import { ClusterClient } from './client.js';
import type { ClusterLocation } from './location.js';
import { Transport, type Credentials } from './transport.js';

/** Credentials are read again this often, since tokens and certificates are rotated in place. */
const CREDENTIALS_LIFE_MS = 10_000;
const POOL = { keepAlive: true, maxSockets: 64, scheduling: 'lifo' } as const;

/** Reads the configuration. Nothing is contacted until the client is used. */
export function connect(location: ClusterLocation): ClusterClient {
  const config = loadConfig(location);
  const server = config.getCurrentCluster()?.server;
  if (!server || !URL.canParse(server)) throw new InputError('the kubeconfig has no current context with a server');
  const namespace = config.getContextObject(config.getCurrentContext())?.namespace;
  return new ClusterClient(new Transport(new URL(server), credentialsOf(config)), namespace || 'default');
}

function loadConfig(location: ClusterLocation): KubeConfig {
  const merged = new KubeConfig();
  if (location === 'in-cluster') {
    merged.loadFromCluster();
    return merged;
  }
  // As in kubectl, the first file to define a name wins. The library's own merge refuses a repeated one.
  for (const file of location.kubeconfigs) {
    const part = new KubeConfig();
    try {
      part.loadFromFile(file);
    } catch (error) {
      // The YAML parser's further lines quote the file, which holds credentials.
      throw new InputError(`cannot read the kubeconfig ${file}: ${(error as Error).message.split('\n')[0]}`);
    }
    merged.clusters.push(...part.clusters);
    merged.users.push(...part.users);
    merged.contexts.push(...part.contexts);
    merged.currentContext ||= part.currentContext;
  }
  // The library applies a cluster's CA only to a context that has a user.
  const context = merged.getContextObject(merged.getCurrentContext());
  if (context && !merged.getCurrentUser()) merged.users.push({ name: context.user });
  // It also wants this flag for an http: address, such as `kubectl proxy`'s, which has nothing to verify.
  merged.clusters = merged.clusters.map((cluster) =>
    cluster.server.startsWith('http:') ? { ...cluster, skipTLSVerify: true } : cluster,
  );
  return merged;
}

/** The library opens a connection for each call. This keeps one pool for as long as the TLS material is the same. */
function credentialsOf(config: KubeConfig): () => Promise<Credentials> {
  let pool: { material: string; agent: Agent } | undefined;
  let latest: { until: number; credentials: Promise<Credentials> } | undefined;

  async function read(): Promise<Credentials> {
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const material = [options.ca, options.cert, options.key].join('\0');
    if (pool?.material !== material) pool = { material, agent: pooled(options.agent as Agent) };
    const { headers, auth, ca, cert, key, servername, rejectUnauthorized } = options;
    return { headers, auth, ca, cert, key, servername, rejectUnauthorized, agent: pool.agent };
  }

  function pooled(agent: Agent): Agent {
    const cluster = config.getCurrentCluster();
    if (cluster?.proxyUrl) return agent;
    return cluster?.server.startsWith('http:') ? new Agent(POOL) : new TlsAgent(POOL);
  }

  return () => {
    if (latest && performance.now() < latest.until) return latest.credentials;
    const credentials = read();
    latest = { until: performance.now() + CREDENTIALS_LIFE_MS, credentials };
    credentials.catch(() => (latest = undefined));
    return credentials;
  };
}
