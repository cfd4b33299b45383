// A control plane with the chart installed by Helm, and its replicas running.
import { execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { packageFile } from '#src/documents/package-file.js';
import { eventually, startControlPlane } from '../../support/control-plane.js';
import { programPath } from '../../support/programs.js';
import { startReplica } from './replica.js';
import { startService } from './service.js';

export const CHART = packageFile('deploy/chart');
/** Of the release, its namespace and all that it makes. */
export const NAME = 'tollgate';
export const SERVICE_ACCOUNT = `system:serviceaccount:${NAME}:${NAME}`;
export const NO_DEFAULT_POLICIES = { 'default-tolerations': null, 'default-pod-security': null };

export function configurationPath(phase) {
  return `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations/${NAME}`;
}

/** Starts it before the file's tests and stops it after them. `prepare` runs before the install. */
export function withInstallation(test, { values = {}, replicas = 1, prepare, ...planeOptions } = {}) {
  const cluster = { replicas: [] };
  test.before(async () => {
    const plane = await startControlPlane(planeOptions);
    const service = await startService(cluster.replicas);
    Object.assign(cluster, plane, operationsOn(plane, service, cluster.replicas));
    await plane.createNamespace(NAME, { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } });
    await prepare?.(cluster);
    await cluster.upgrade(values);
    await Promise.all(Array.from({ length: replicas }, cluster.addReplica));
  });
  test.after.always(() => cluster.stop?.());
  return cluster;
}

function operationsOn(plane, service, replicas) {
  async function helm(args, values) {
    const all = [...args, `--namespace=${NAME}`, ...(values ? ['--values=-'] : [])];
    const env = { KUBECONFIG: plane.kubeconfig, HOME: dirname(plane.kubeconfig) };
    const running = promisify(execFile)(programPath('helm'), all, { env });
    running.child.stdin.on('error', () => {}).end(values && JSON.stringify(values));
    return (await running).stdout;
  }

  async function get(path) {
    const { status, body } = await plane.request('GET', path);
    if (status !== 200) throw new Error(`GET ${path}: ${body.message}`);
    return body;
  }

  return {
    helm,
    get,
    apply: (objects, ...flags) =>
      plane.kubectl(['apply', '-f-', ...flags], {
        input: [objects]
          .flat()
          .map((one) => JSON.stringify(one))
          .join('\n'),
      }),

    /** Installs or upgrades. The webhooks call loopback, whatever the values say. */
    upgrade: (values) =>
      helm(['upgrade', '--install', NAME, CHART], {
        shutdownDelaySeconds: 1,
        ...values,
        webhook: { ...values.webhook, url: service.url },
      }),

    async addReplica() {
      const replica = await startReplica(plane, await get(`/apis/apps/v1/namespaces/${NAME}/deployments/${NAME}`));
      replicas.push(replica);
      await replica.ready();
      return replica;
    },

    /** The resources that a phase's webhook is called for. */
    async guarded(phase) {
      const { webhooks = [] } = await get(configurationPath(phase));
      return webhooks.flatMap(({ rules }) => rules.flatMap(({ resources }) => resources)).sort();
    },

    /** Installs a namespaced custom resource that takes any fields. */
    async define(group, kind, plural) {
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      const versions = [{ name: 'v1', served: true, storage: true, schema }];
      await plane.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
        metadata: { name: `${plural}.${group}` },
        spec: { group, scope: 'Namespaced', names: { kind, plural }, versions },
      });
      await eventually(() => get(`/apis/${group}/v1/${plural}`));
    },

    async stop() {
      await Promise.all(replicas.map((replica) => replica.stop('SIGKILL')));
      service.stop();
      await plane.stop();
    },
  };
}
