// Finds the cluster without loading any client, so that a command with no cluster pays nothing.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { InputError } from '../documents/diagnostic.js';

export type ClusterLocation = { kubeconfigs: string[] } | 'in-cluster';

const SERVICE_ACCOUNT_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

/**
 * The first of: the given file, `KUBECONFIG`, `~/.kube/config`, the pod's service account. There is no default
 * address, and a kubeconfig that is named but missing is an error rather than a reason to use another cluster.
 */
export function locateCluster(
  env: Readonly<Record<string, string | undefined>>,
  kubeconfig?: string,
): ClusterLocation | undefined {
  const named = kubeconfig === undefined ? (env.KUBECONFIG ?? '').split(delimiter).filter(Boolean) : [kubeconfig];
  if (named.length > 0) {
    const kubeconfigs = named.filter((file) => existsSync(file));
    if (kubeconfigs.length === 0) throw new InputError(`the kubeconfig ${named.join(', ')} does not exist`);
    return { kubeconfigs };
  }
  const home = env.HOME ?? env.USERPROFILE;
  const usual = home ? join(home, '.kube', 'config') : undefined;
  if (usual && existsSync(usual)) return { kubeconfigs: [usual] };
  return env.KUBERNETES_SERVICE_HOST && existsSync(SERVICE_ACCOUNT_TOKEN) ? 'in-cluster' : undefined;
}
