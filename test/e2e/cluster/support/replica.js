// Does a kubelet's work for the chart's Deployment: its volumes become folders and its container a process, with the
// rendered arguments and a token of the rendered service account. Only paths and ports are changed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { POLICY_BIN } from '../../../support/cli.js';
import { send } from '../../../support/server.js';
import { eventually } from '../../support/control-plane.js';

const PROBE_INTERVAL_MS = 100;

export async function startReplica(plane, { metadata, spec }) {
  const pod = spec.template.spec;
  const [container] = pod.containers;
  const root = mkdtempSync(join(tmpdir(), 'tollgate-replica-'));
  const syncVolumes = async () => {
    for (const { name, mountPath } of container.volumeMounts) {
      const volume = pod.volumes.find((candidate) => candidate.name === name);
      project(join(root, mountPath), await filesOf(plane, metadata.namespace, volume));
    }
  };
  await syncVolumes();

  const local = (text) => text.replace('/etc/tollgate', `${root}/etc/tollgate`).replace(/port=\d+$/, 'port=0');
  const env = {
    ...Object.fromEntries(container.env.map(({ name, value }) => [name, local(value)])),
    KUBECONFIG: await plane.serviceAccountKubeconfig(metadata.namespace, pod.serviceAccountName),
  };
  const args = [POLICY_BIN, ...container.args.map(local), '--host=127.0.0.1'];
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const logs = () =>
    output
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  const { port, metricsPort } = await eventually(() => logs().find(({ msg }) => msg === 'listening'));

  const get = (path) => send(`http://127.0.0.1:${metricsPort}${path}`).catch((error) => ({ text: error.message }));
  const probe = setInterval(async () => {
    const { status } = await get(container.readinessProbe.httpGet.path);
    replica.isReady = status === 200 && !child.killed;
  }, PROBE_INTERVAL_MS);
  const exited = once(child, 'exit').then(([code]) => {
    clearInterval(probe);
    process.off('exit', kill);
    replica.isReady = false;
    rmSync(root, { recursive: true });
    return code;
  });
  const replica = {
    port,
    isReady: false,
    logs,
    syncVolumes,
    metrics: async () => (await get('/metrics')).text,
    ready: () => eventually(() => replica.isReady).catch(() => Promise.reject(new Error(`not ready:\n${output}`))),
    /** Gives the exit code. A pod that is deleted leaves its Service at once, without waiting for a probe. */
    stop(signal = 'SIGTERM') {
      replica.isReady = false;
      child.kill(signal);
      return exited;
    },
  };
  return replica;
}

async function filesOf(plane, namespace, { configMap, secret }) {
  if (!configMap && !secret) return {};
  const path = configMap ? `configmaps/${configMap.name}` : `secrets/${secret.secretName}`;
  const { status, body } = await plane.request('GET', `/api/v1/namespaces/${namespace}/${path}`);
  if (status !== 200) throw new Error(body.message);
  const encoding = secret ? 'base64' : 'utf8';
  return Object.fromEntries(Object.entries(body.data).map(([name, text]) => [name, Buffer.from(text, encoding)]));
}

/** As the kubelet updates a volume: it writes a new folder and swaps one symlink. */
function project(folder, files) {
  mkdirSync(folder, { recursive: true });
  const version = mkdtempSync(join(folder, '..version-'));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(version, name), content);
  symlinkSync(version, join(folder, '..next'));
  renameSync(join(folder, '..next'), join(folder, '..data'));
  for (const name of Object.keys(files)) {
    if (!existsSync(join(folder, name))) symlinkSync(join('..data', name), join(folder, name));
  }
}
