// The policy objects that a cluster holds.
import { ApiError } from '../cluster/api-error.js';
import type { ClusterClient } from '../cluster/client.js';
import type { ServedType } from '../cluster/discovery.js';
import { allObjects } from '../cluster/every-object.js';
import { POLICY_TYPES } from '../cluster/policy-objects.js';
import type { JsonObject } from '../documents/json.js';
import { typeName } from './holdings.js';

/** Something that could not be seen or done. A result with one is never clean. */
export interface Gap {
  /** Such as `secrets`, `deployments.apps` or `Policy/images`. */
  about: string;
  message: string;
}

export interface ClusterPolicies {
  /** Policies, Workloads and Exceptions. */
  own: JsonObject[];
  /** Those of Kubernetes, Gatekeeper and Kyverno. */
  foreign: JsonObject[];
  gaps: Gap[];
}

/** By API group. Kinds that only mutate are left out, since an audit only validates. */
const FOREIGN_KINDS = new Map([
  ['admissionregistration.k8s.io', /^ValidatingAdmissionPolicy(Binding)?$/],
  ['templates.gatekeeper.sh', /^ConstraintTemplate$/],
  ['constraints.gatekeeper.sh', /./],
  ['config.gatekeeper.sh', /^Config$/],
  ['policies.kyverno.io', /^((Namespaced)?ValidatingPolicy|PolicyException)$/],
  // These do not run. They are read so that they are refused by name, not passed over.
  ['kyverno.io', /^(Cluster)?Policy$/],
]);

export async function readClusterPolicies(
  client: ClusterClient,
  { foreign }: { foreign: boolean },
): Promise<ClusterPolicies> {
  const served = await client.discovery.all();
  const gaps: Gap[] = [];
  const read = async (types: ServedType[]): Promise<JsonObject[]> => {
    const lists: JsonObject[][] = [];
    for (const type of types) {
      try {
        lists.push(await allObjects(client, type));
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        gaps.push(unlisted(typeName(type), error));
      }
    }
    return lists.flat();
  };
  const ownTypes = POLICY_TYPES.flatMap((own) => served.filter((type) => typeName(type) === typeName(own)));
  const foreignTypes = served.filter(({ group, kind }) => foreign && FOREIGN_KINDS.get(group)?.test(kind));
  return { own: await read(ownTypes), foreign: await read(foreignTypes), gaps };
}

export function unlisted(type: string, { message }: ApiError): Gap {
  return { about: type, message: `cannot list ${type}: ${message}` };
}
