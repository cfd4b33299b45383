// Which taints and pools a user may use in a namespace, and by which binding.
import { messageOf } from '../documents/diagnostic.js';
import { stringAt, valueAt, type Json, type JsonObject } from '../documents/json.js';
import type { FactSource } from '../engine/facts.js';
import type { AccessRequest } from '../kubernetes/admission.js';
import { objectAt, objectsAt } from '../kubernetes/fields.js';
import { ruleCovers } from '../kubernetes/rbac-rules.js';
import { admissionRequest } from '../kubernetes/requests.js';
import { TOLERATE, usesOf } from './gate.js';
import type { Holdings } from './holdings.js';
import type { Policies } from './policies.js';
import type { Standpoint } from './standpoint.js';

export interface Permission {
  /** Null when that could not be found out. */
  allowed: boolean | null;
  /** The binding that gives it, or else why it is as it is. */
  reason: string;
}

type Taint = { key: string; value: string; effect: string };

export interface Entitlements {
  user: string;
  groups: string[];
  namespace: string;
  /** A null `name` is a rule without resourceNames, which gives every name. */
  grants: { name: string | null; reason: string }[];
  taints: (Taint & { nodes: number } & Permission)[];
  pools: ({ policy: string; name: string; taint: Taint } & Permission)[];
  /** What could not be seen, or was assumed. */
  notes: string[];
}

const NODES = { apiVersion: 'v1', kind: 'Node', resource: 'nodes', namespaced: false };

export async function entitlementsOf(
  standpoint: Standpoint,
  policies: Policies,
  holdings: Holdings,
): Promise<Entitlements> {
  const { user, namespace } = standpoint;
  const notes = [...policies.gaps.map(({ message }) => message), ...standpoint.notes];
  if (!policies.gate.configured) notes.push('no policy in sight uses toleration-rbac, so its defaults are assumed');

  const taints: Entitlements['taints'] = [];
  for (const taint of await taintsOf(holdings, notes)) {
    taints.push({ ...taint, ...(await permissionFor(taint, standpoint, policies)) });
  }
  const pools: Entitlements['pools'] = [];
  for (const { policy, params } of usesOf(policies.engine, 'build-isolation')) {
    for (const pool of objectsAt(params, ['pools'])) {
      const [name, taint] = [stringAt(pool, ['name']) ?? '', taintOf(objectAt(pool, ['taint']))];
      pools.push({ policy, name, taint, ...(await permissionFor(taint, standpoint, policies)) });
    }
  }
  if (pools.length === 0) notes.push('no policy in sight uses build-isolation: to see pools, give its file with -p');
  const grants = await grantsOf(standpoint);
  return { user: user.username ?? '', groups: user.groups ?? [], namespace, grants, taints, pools, notes };
}

function taintOf(written: JsonObject | undefined): Taint {
  const text = (field: string): string => stringAt(written, [field]) ?? '';
  return { key: text('key'), value: text('value'), effect: text('effect') };
}

async function taintsOf(holdings: Holdings, notes: string[]): Promise<(Taint & { nodes: number })[]> {
  const found = new Map<string, Taint & { nodes: number }>();
  try {
    for await (const node of holdings.objects(NODES)) {
      for (const taint of objectsAt(node, ['spec', 'taints']).map(taintOf)) {
        const key = Object.values(taint).join(' ');
        found.set(key, { ...taint, nodes: (found.get(key)?.nodes ?? 0) + 1 });
      }
    }
  } catch (error) {
    notes.push(`the nodes' taints are not shown, as the nodes cannot be listed: ${messageOf(error)}`);
  }
  return [...found].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, taint]) => taint);
}

/** Asks the policy about a pod that tolerates just this taint, and notes which grant it finds. */
async function permissionFor(taint: Taint, standpoint: Standpoint, policies: Policies): Promise<Permission> {
  const { user, namespace } = standpoint;
  const { key, value, effect } = taint;
  const spec = { containers: [], tolerations: [{ key, operator: 'Equal', value, effect }] };
  const object = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'probe', namespace }, spec };
  let grant: string | undefined;
  const note = (question: AccessRequest, answer: Json): Json => {
    const aboutTolerations = question.resourceAttributes?.resource === TOLERATE.resource;
    if (aboutTolerations && valueAt(answer, ['allowed'])) grant ??= bindingIn(answer, question);
    return answer;
  };
  const facts: FactSource = {
    answer: async (question, deadline) =>
      question.type === 'access'
        ? note(question, await standpoint.access(question, deadline))
        : policies.facts.answer(question, deadline),
  };

  const violations = await policies.gate.violations(admissionRequest({ object, user }), facts);
  const refusals = violations.filter(({ cause }) => cause !== 'error');
  if (refusals.length > 0) {
    const enforced = refusals.some(({ action }) => action === 'Deny');
    const name = value ? `${key}=${value}` : key;
    return { allowed: false, reason: `needs a grant of ${name}${enforced ? '' : ', though that is not enforced yet'}` };
  }
  const [failure] = violations;
  return failure ? { allowed: null, reason: failure.message } : { allowed: true, reason: grant ?? 'needs no grant' };
}

async function grantsOf(standpoint: Standpoint): Promise<Entitlements['grants']> {
  const { user, namespace } = standpoint;
  const rules = standpoint.rules.filter((rule) => ruleCovers(rule, TOLERATE));
  // The empty name stands for every name. It is always asked, since `system:masters` needs no rule.
  const names = new Set(['', ...rules.flatMap(({ resourceNames }) => resourceNames).sort()]);
  const grants: Entitlements['grants'] = [];
  for (const name of names) {
    // A rule may list the empty name, so the question about every name uses one that no taint can have.
    const question = { user, resourceAttributes: { ...TOLERATE, namespace, name: name || 'any name at all' } };
    const answer = await standpoint.access(question, performance.now() + 30_000);
    if (valueAt(answer, ['allowed'])) grants.push({ name: name || null, reason: bindingIn(answer, question) });
  }
  return grants;
}

function bindingIn(answer: Json, { user }: AccessRequest): string {
  const reason = stringAt(answer, ['reason'])?.replace(/^RBAC: allowed by /, '');
  return reason || (user.groups?.includes('system:masters') ? 'the group system:masters' : "the cluster's authorizer");
}
