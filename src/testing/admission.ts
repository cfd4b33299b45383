// What an API server with Tollgate's webhooks would do with one request. Every offline command goes through here.
import { jsonEquals, stringAt, valueAt, type JsonObject, type Path } from '../documents/json.js';
import type { Violation } from '../engine/decision.js';
import type { FileFacts } from '../engine/file-facts.js';
import type { AdmissionRequest, Operation, UserInfo } from '../kubernetes/admission.js';
import { madeBy } from '../kubernetes/controllers.js';
import type { FieldProblems } from '../kubernetes/decode.js';
import { withServerDefaults } from '../kubernetes/defaults.js';
import { admissionRequest } from '../kubernetes/requests.js';
import { userOf } from '../kubernetes/users.js';
import { podsOf } from '../kubernetes/workloads.js';
import type { Circumstances, Judge, Step } from './judge.js';
import { pathBefore, withOwnChanges } from './own-changes.js';

export interface Submission {
  object: JsonObject;
  oldObject?: JsonObject;
  operation?: Operation;
  resource?: string;
  user: UserInfo;
  /** For an object that names none. */
  namespace?: string;
}

/** Its path leads into the object as it was written. */
export interface Finding extends Violation {
  /** The kind that breaks the rule, when that is not the workload but something that a controller makes from it. */
  madeKind?: string;
}

export type Outcome = 'allowed' | 'denied' | 'notMatched' | 'error';

export interface Admission {
  outcome: Outcome;
  allowed: boolean;
  violations: Finding[];
  /** The policies that matched the object or what is made from it. */
  matched: string[];
  /** The object with the server's defaults and the policies' changes. */
  stored(): JsonObject;
  /** The object as it was written, with only the policies' changes. It is the same object when there are none. */
  changed: JsonObject;
  /** What the server's decoding finds wrong with the object as it was written. */
  problems?: FieldProblems;
  steps: Step[];
}

/** Stands for whoever is not named: authenticated, and in no binding. */
const UNNAMED_USER = 'tollgate:unprivileged';

export function userNamed(username = UNNAMED_USER, groups: readonly string[] = []): UserInfo {
  return userOf(username, groups);
}

export async function admit(
  judge: Judge,
  submission: Submission,
  circumstances: Circumstances<FileFacts>,
): Promise<Admission> {
  const { steps, mutation, validated, stored, problems } = await passWebhooks(judge, submission, circumstances);
  const violations: Finding[] = steps.flatMap(({ decision }) => decision.violations);

  const workload = validated && makesNewPods(validated) ? validated.object : null;
  const made = workload && madeBy(workload);
  if (made) {
    const offspring = await admit(judge, made, circumstances);
    const inherited = offspring.violations.map((violation) => ({
      madeKind: stringAt(made.object, ['kind']),
      ...violation,
      path: pathInMaker(violation.path, made.object, workload),
    }));
    violations.push(...inherited.filter((late) => !violations.some((early) => isRepeatedBy(early, late))));
    steps.push(...offspring.steps);
  }

  const allowed = steps.every(({ decision }) => decision.allowed);
  const matched = [...new Set(steps.flatMap(({ decision }) => decision.matched))];
  const erred = violations.some(({ cause, action }) => cause === 'error' && action === 'Deny');
  const written = submission.object;
  return {
    outcome: erred ? 'error' : !allowed ? 'denied' : matched.length > 0 ? 'allowed' : 'notMatched',
    allowed,
    violations: mutation
      ? violations.map((violation) => ({ ...violation, path: pathBefore(violation.path, written, mutation.after) }))
      : violations,
    matched,
    stored,
    problems,
    changed: mutation ? withOwnChanges(written, mutation.before, mutation.after) : written,
    steps,
  };
}

async function passWebhooks(judge: Judge, submission: Submission, circumstances: Circumstances<FileFacts>) {
  const { facts, now } = circumstances;
  const bare = admissionRequest({ customTypes: facts?.customTypes, ...submission });
  const server = { operation: bare.operation, cluster: facts?.clusterObjects, now };
  const request = bare.oldObject ? { ...bare, oldObject: withServerDefaults(bare.oldObject, server) } : bare;
  const steps: Step[] = [];
  let problems: FieldProblems | undefined;
  const onProblems = (found: FieldProblems): void => void (problems ??= found);

  let mutation: { before: JsonObject; after: JsonObject } | undefined;
  if (judge.mutates) {
    const before = bare.object && withServerDefaults(bare.object, { onProblems, ...server });
    const step = await judge.decide('mutate', { ...request, object: before }, circumstances);
    const { patch, object: after } = step.decision;
    if (before && after && patch.length > 0) mutation = { before, after };
    steps.push(step);
  }

  const latest = mutation?.after ?? bare.object;
  const stored = (): JsonObject => withServerDefaults(latest ?? bare.oldObject ?? {}, server);
  if (steps[0]?.decision.allowed === false) return { steps, stored, problems };
  const phase = bare.subResource ? 'mutate' : 'validate';
  const object = latest && withServerDefaults(latest, { phase, onProblems, ...server });
  const validated = { ...request, object, name: request.name ?? stringAt(object, ['metadata', 'name']) };
  steps.push(await judge.decide('validate', validated, circumstances));
  return { steps, mutation, validated, stored, problems };
}

/** An update that leaves the pod's spec alone, such as scaling, is not held to account for the pods. */
function makesNewPods({ operation, subResource, object, oldObject }: AdmissionRequest): boolean {
  if (!object || subResource || operation === 'CONNECT') return false;
  return !oldObject || !jsonEquals(podsOf(oldObject)[0]?.spec, podsOf(object)[0]?.spec);
}

/** Where the author of a workload can correct a field of what its controller makes. */
function pathInMaker(path: Path, made: JsonObject, maker: JsonObject): Path {
  if (made.kind === 'ReplicaSet' && path[0] !== 'metadata') return path;
  const template = ['spec', made.kind === 'Job' ? 'jobTemplate' : 'template'];
  return [...template, ...pathBefore(path, valueAt(maker, template), made)];
}

function isRepeatedBy(early: Finding, late: Finding): boolean {
  if (early.policy !== late.policy || early.rule !== late.rule || early.action !== late.action) return false;
  return early.message === late.message || leadsTo(early.path, late.path) || leadsTo(late.path, early.path);
}

function leadsTo(prefix: Path, path: Path): boolean {
  return prefix.every((step, index) => step === path[index]);
}
