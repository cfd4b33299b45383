// A throw-away Kubernetes control plane on loopback. It has no kubelet: tests create Node objects themselves.
import { execFile, fork } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { apiClient } from './api-client.js';
import { programPath } from './programs.js';

const START_TIMEOUT_MS = 180_000;
const USERS = { admin: 'system:masters', 'system:kube-controller-manager': '', 'system:kube-scheduler': '' };

/** Calls `check` until it gives something truthy, and returns that. A throw counts as "not yet". */
export async function eventually(check, { timeout = 60_000, interval = 50, what = String(check) } = {}) {
  const deadline = Date.now() + timeout;
  for (let cause; ; await sleep(interval)) {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`timed out waiting for ${what}`, { cause });
  }
}

/**
 * Starts etcd and an API server, with `apiServerFlags` added to its own. `controllers` adds the controller manager
 * (without node-lifecycle, which would taint nodes that have no kubelet) and the scheduler.
 */
export async function startControlPlane({ controllers = false, apiServerFlags = [] } = {}) {
  const processes = startSupervisor();
  try {
    const plane = await startApiServer(processes, apiServerFlags);
    if (controllers) await startControllers(processes, plane);
    else await plane.createNamespace('default');
    return plane;
  } catch (error) {
    await processes.stop();
    throw error;
  }
}

function startSupervisor() {
  // Memory spares etcd its fsyncs, which old versions have no flag to turn off.
  const folder = mkdtempSync(join(existsSync('/dev/shm') ? '/dev/shm' : tmpdir(), 'tollgate-e2e-'));
  const script = join(import.meta.dirname, 'supervisor.js');
  const supervisor = fork(script, [folder], { execArgv: [], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  const exited = once(supervisor, 'exit');
  const log = (name) => readFileSync(join(folder, `${name}.log`), 'utf8');
  let failure;
  supervisor.on('message', (message) => (failure ??= message));
  supervisor.unref();
  supervisor.channel.unref();
  return {
    folder,
    log,
    start: (name, args) => supervisor.send({ name, program: programPath(name), args }),
    async waitFor(what, check) {
      const result = await eventually(() => failure ?? check(), { what, timeout: START_TIMEOUT_MS });
      if (failure) throw new Error(`${failure.name} ended (${failure.cause}):\n${log(failure.name).slice(-3000)}`);
      return result;
    },
    async stop() {
      supervisor.ref();
      if (supervisor.connected) supervisor.disconnect();
      await exited;
    },
  };
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function startApiServer(processes, extraFlags) {
  const { folder } = processes;
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const tokens = Object.fromEntries(Object.keys(USERS).map((user) => [user, randomUUID()]));
  const rows = Object.entries(USERS).map(([user, group]) => [tokens[user], user, user, group].filter(Boolean).join());
  writeFileSync(join(folder, 'tokens.csv'), rows.join('\n'));
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'sec1', format: 'pem' }));

  // Sockets in the folder, named as etcd demands, so that there are no ports to collide on.
  const [clients, peers] = ['unix://etcd:1', 'unix://etcd:2'];
  processes.start('etcd', [
    '--data-dir=data',
    `--listen-client-urls=${clients}`,
    `--advertise-client-urls=${clients}`,
    `--listen-peer-urls=${peers}`,
    `--initial-advertise-peer-urls=${peers}`,
    `--initial-cluster=default=${peers}`,
    '--heartbeat-interval=20',
    '--election-timeout=200',
  ]);
  await processes.waitFor('etcd', () => existsSync(join(folder, 'etcd:1')));
  processes.start('kube-apiserver', [
    `--etcd-servers=${clients}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--cert-dir=.',
    '--endpoint-reconciler-type=none',
    '--service-cluster-ip-range=10.96.0.0/16',
    '--authorization-mode=RBAC',
    '--token-auth-file=tokens.csv',
    '--allow-privileged',
    '--enable-priority-and-fairness=false',
    `--service-account-issuer=${url}`,
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    '--feature-gates=MutatingAdmissionPolicy=true',
    '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
    ...extraFlags,
  ]);
  await processes.waitFor('a serving certificate', () => existsSync(join(folder, 'apiserver.key')));
  const ca = readFileSync(join(folder, 'apiserver.crt'), 'utf8');
  const client = apiClient({ url, ca, token: tokens.admin });
  const answers = async (path) => (await client.request('GET', path)).status === 200;
  await processes.waitFor(
    'the API server',
    async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'),
  );
  return controlPlane({ processes, client, url, ca, tokens });
}

async function startControllers(processes, plane) {
  const common = (user) => [`--kubeconfig=${plane.kubeconfigOf(user)}`, '--secure-port=0', '--leader-elect=false'];
  processes.start('kube-controller-manager', [
    ...common('system:kube-controller-manager'),
    '--controllers=*,-node-lifecycle-controller',
    '--use-service-account-credentials',
    '--service-account-private-key-file=accounts.key',
    '--root-ca-file=apiserver.crt',
    '--flex-volume-plugin-dir=flex',
    '--kube-api-qps=500',
    '--kube-api-burst=1000',
  ]);
  processes.start('kube-scheduler', common('system:kube-scheduler'));
  await processes.waitFor(
    'the controllers',
    async () => (await plane.request('GET', '/api/v1/namespaces/default/serviceaccounts/default')).status === 200,
  );
}

function controlPlane({ processes, client, url, ca, tokens }) {
  const { folder } = processes;
  const { request } = client;

  function writeKubeconfig(token) {
    const file = join(folder, `${randomUUID()}.kubeconfig`);
    const cluster = { server: url, 'certificate-authority-data': Buffer.from(ca).toString('base64') };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }

  async function ensure(path, object) {
    const { status, body } = await request('POST', path, object);
    if (status >= 300 && status !== 409) throw new Error(`POST ${path}: ${body.message}`);
    return body;
  }

  const kubeconfig = writeKubeconfig(tokens.admin);
  return {
    url,
    ca,
    kubeconfig,
    request,
    log: processes.log,
    /** A certificate for 127.0.0.1 that `ca` signed, for a webhook to serve. */
    tls: { cert: ca, key: readFileSync(join(folder, 'apiserver.key'), 'utf8') },
    kubeconfigOf: (user) => writeKubeconfig(tokens[user]),

    /** Resolves with what kubectl printed. When it fails, rejects with an error that has `code`, `stdout` and `stderr`. */
    kubectl(args, { input } = {}) {
      const options = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, 'kubectl')}`];
      return new Promise((resolve, reject) => {
        const done = (error, stdout, stderr) =>
          error ? reject(Object.assign(error, { stdout, stderr })) : resolve(stdout);
        const child = execFile(programPath('kubectl'), [...options, ...args], { maxBuffer: 2 ** 28 }, done);
        // kubectl may end without reading its input, and its exit code then says why.
        child.stdin.on('error', () => {}).end(input);
      });
    },

    /** A namespace in which pods can be created at once, with or without the controllers. */
    async createNamespace(name, metadata = {}) {
      await ensure('/api/v1/namespaces', { metadata: { name, ...metadata } });
      await ensure(`/api/v1/namespaces/${name}/serviceaccounts`, { metadata: { name: 'default' } });
    },

    /** The path of a kubeconfig that holds a token of an existing service account. */
    async serviceAccountKubeconfig(namespace, name) {
      const { status } = await ensure(`/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`, { spec: {} });
      return writeKubeconfig(status.token);
    },

    async stop() {
      client.close();
      await processes.stop();
    },
  };
}
