// The grants that the workloads of a cluster would need if they were written today.
import { createHash } from 'node:crypto';
import { stringAt, valueAt, type JsonObject } from '../documents/json.js';
import type { FactSource } from '../engine/facts.js';
import type { AdmissionRequest } from '../kubernetes/admission.js';
import { objectAt, objectsAt } from '../kubernetes/fields.js';
import { parseApiVersion } from '../kubernetes/resources.js';
import { userOf } from '../kubernetes/users.js';
import { KUBERNETES_WORKLOADS, podsOf, type Workload } from '../kubernetes/workloads.js';
import { namesWantedBy, TOLERATE, type TolerationGate } from './gate.js';

export interface TolerationInUse {
  namespace: string;
  /** As RBAC names it: `KEY=VALUE`, `KEY` or `*`. */
  name: string;
  objects: number;
  /** The first few, as `Kind/name`. */
  examples: string[];
  /** Those of the examples' pods, which are asked when a deputy writes. */
  serviceAccounts: string[];
  /** A Role that would grant it, and nothing else. */
  role: JsonObject;
}

const MOST_EXAMPLES = 5;
const NOBODY = userOf('tollgate:audit');

export class TolerationsInUse {
  readonly #found = new Map<string, TolerationInUse>();
  readonly #ungranted: FactSource;

  /** `kinds` are those that the audit reads. */
  constructor(
    private readonly gate: TolerationGate,
    facts: FactSource,
    private readonly workloads: readonly Workload[] | undefined,
    private readonly kinds: ReadonlySet<string>,
  ) {
    this.#ungranted = {
      answer: (question, deadline) =>
        question.type === 'access' ? { allowed: false, reason: '' } : facts.answer(question, deadline),
    };
  }

  get all(): TolerationInUse[] {
    return [...this.#found].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, use]) => use);
  }

  async add(request: AdmissionRequest): Promise<void> {
    const { object, namespace = '' } = request;
    const pods = object ? podsOf(object, this.workloads) : [];
    if (!object || pods.length === 0 || this.#isMadeByController(object)) return;
    const written = { ...request, userInfo: NOBODY, object: asWritten(object) };
    const violations = await this.gate.violations(written, this.#ungranted);
    for (const name of new Set(violations.flatMap(namesWantedBy))) {
      const key = `${namespace} ${name}`;
      const use = this.#found.get(key) ?? unused(namespace, name);
      this.#found.set(key, use);
      if (use.objects++ >= MOST_EXAMPLES) continue;
      use.examples.push(`${request.kind.kind}/${request.name}`);
      use.serviceAccounts = [...new Set([...use.serviceAccounts, ...pods.map((pod) => pod.serviceAccount)])].sort();
    }
  }

  /** Controllers and kubelets need no grant, and the workload that they act on is counted itself. */
  #isMadeByController(object: JsonObject): boolean {
    const owner = controllerOf(object);
    if (!owner) return false;
    const { group } = parseApiVersion(stringAt(owner, ['apiVersion']) ?? '');
    if (group === '' && owner.kind === 'Node') return true;
    return KUBERNETES_WORKLOADS.some(
      (own) => own.group === group && own.kind === owner.kind && this.kinds.has(own.kind),
    );
  }
}

export function controllerOf(object: JsonObject): JsonObject | undefined {
  return objectsAt(object, ['metadata', 'ownerReferences']).find(({ controller }) => controller === true);
}

/** Every running Pod names its node, but most were given it by the scheduler, which leaves no managed field. */
function asWritten(object: JsonObject): JsonObject {
  const { nodeName, ...spec } = objectAt(object, ['spec']) ?? {};
  if (object.kind !== 'Pod' || !nodeName) return object;
  const managers = objectsAt(object, ['metadata', 'managedFields']);
  const byAuthor =
    managers.length > 0
      ? managers.some((entry) => valueAt(entry, ['fieldsV1', 'f:spec', 'f:nodeName']))
      : !objectsAt(object, ['status', 'conditions']).some(({ type }) => type === 'PodScheduled');
  return byAuthor ? object : { ...object, spec };
}

function unused(namespace: string, name: string): TolerationInUse {
  const role = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'Role',
    metadata: { name: roleNameOf(name), namespace },
    rules: [
      { apiGroups: [TOLERATE.group], resources: [TOLERATE.resource], verbs: [TOLERATE.verb], resourceNames: [name] },
    ],
  };
  return { namespace, name, objects: 0, examples: [], serviceAccounts: [], role };
}

/** The digest keeps apart `a/b` and `a=b`, which read the same once they are fit for a name. */
function roleNameOf(name: string): string {
  if (name === '*') return 'tolerate-every-taint';
  const words =
    name
      .toLowerCase()
      .slice(0, 200)
      .match(/[a-z0-9]+/g) ?? [];
  return ['tolerate', ...words, createHash('sha256').update(name).digest('hex').slice(0, 6)].join('-');
}
