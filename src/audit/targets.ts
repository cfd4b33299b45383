// Which lists an audit has to read: no more than its policies reach.
import { coverageOf, type Route } from '../cluster/coverage.js';
import type { ApiResource, ServedType } from '../cluster/discovery.js';
import type { GroupInfo } from '../compiler/manifest.js';
import { apiVersionOf, parseApiVersion } from '../kubernetes/resources.js';
import { typeName, type Holdings } from './holdings.js';

export interface Target {
  type: ApiResource;
  /** Those that judge it in this version. */
  policies: Set<string>;
  /** Undefined means all of them. */
  namespaces: Set<string> | undefined;
}

/** Records of what happened, in great numbers. A wildcard leaves them out, and a policy that names them gets them. */
const RECORDS = /^(events(\.events\.k8s\.io)?|leases\.coordination\.k8s\.io|\w+reports\.wgpolicyk8s\.io)$/;

/** A stored object is judged as if it were being created. */
export function isAudited({ phase, reach }: GroupInfo): boolean {
  return phase === 'validate' && (reach.operations?.includes('CREATE') ?? true);
}

export async function targetsOf(groups: readonly GroupInfo[], holdings: Holdings): Promise<Target[]> {
  const served = await holdings.types();
  const targets = new Map<string, Target>();
  for (const { policy, reach } of groups.filter(isAudited)) {
    const { routes, namespaces } = coverageOf([{ ...reach, operations: ['CREATE'] }], served);
    for (const preferred of served) {
      const versions = routes.filter((route) => leadsTo(route, preferred)).map(({ version }) => version);
      const type = await acceptedVersion(preferred, versions, holdings);
      if (!type) continue;
      const key = `${typeName(type)} ${type.apiVersion} ${type.kind}`;
      const target = targets.get(key) ?? { type, policies: new Set(), namespaces: new Set() };
      targets.set(key, target);
      target.policies.add(policy);
      target.namespaces = namespaces && target.namespaces && new Set([...target.namespaces, ...namespaces]);
    }
  }
  return [...targets].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, target]) => target);
}

function leadsTo({ group, resource }: Route, type: ServedType): boolean {
  if (group !== '*' && group !== type.group) return false;
  const main = resource.replace(/\/\*$/, '');
  return main === type.resource || (main === '*' && !RECORDS.test(typeName(type)));
}

/** The API server would convert an object to the version that a policy names. */
async function acceptedVersion(
  preferred: ServedType,
  versions: readonly string[],
  holdings: Holdings,
): Promise<ApiResource | undefined> {
  if (versions.includes('*') || versions.includes(parseApiVersion(preferred.apiVersion).version)) return preferred;
  for (const version of versions) {
    const type = await holdings.inVersion(preferred, apiVersionOf({ group: preferred.group, version }));
    if (type) return type;
  }
  return undefined;
}
