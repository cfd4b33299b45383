// What an API server with Tollgate's webhooks would do with one request. Every offline command goes through here.
import { isObject, jsonEquals, stringAt, valueAt, type JsonObject, type Path } from '../documents/json.js';
import type { Violation } from '../engine/decision.js';
import type { AdmissionRequest, Operation, UserInfo } from '../kubernetes/admission.js';
import { withServerDefaults } from '../kubernetes/defaults.js';
import { admissionRequest } from '../kubernetes/requests.js';
import { userOf } from '../kubernetes/users.js';
import { controllerPodOf, UID } from './controller-pods.js';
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

export interface Finding extends Violation {
  /** It is the pods of the workload that break the rule. The path leads into their template. */
  ofPods?: boolean;
}

export type Outcome = 'allowed' | 'denied' | 'notMatched' | 'error';

export interface Admission {
  outcome: Outcome;
  allowed: boolean;
  violations: Finding[];
  /** The policies that matched the object or its pods. */
  matched: string[];
  /** What the cluster would store: the object with the defaults and the policies' changes. */
  stored: JsonObject;
  /** The object as it was written, with only the policies' changes. It is the same object when there are none. */
  changed: JsonObject;
  steps: Step[];
}

/** Stands for whoever is not named: authenticated, and in no binding. */
const UNNAMED_USER = 'tollgate:unprivileged';

export function userNamed(username = UNNAMED_USER, groups: readonly string[] = []): UserInfo {
  return userOf(username, groups);
}

export async function admit(judge: Judge, submission: Submission, circumstances: Circumstances): Promise<Admission> {
  const { request, steps, mutated, stored, found } = await passWebhooks(judge, submission, circumstances);
  const violations: Finding[] = [...found];
  const validated = steps.find(({ phase }) => phase === 'validate')?.request;

  const made = validated && newPodOf(validated);
  if (made) {
    const pod = { object: made.pod, user: userNamed(made.creator), namespace: request.namespace };
    const { steps: podSteps, found: podViolations } = await passWebhooks(judge, pod, circumstances);
    const ofPods = podViolations.map((violation) => {
      const path = pathBefore([...made.templatePath, ...violation.path], request.object, stored);
      return { ...violation, path, ofPods: true };
    });
    violations.push(...ofPods.filter((late) => !violations.some((early) => isRepeatedBy(early, late))));
    steps.push(...podSteps);
  }

  const allowed = steps.every(({ decision }) => decision.allowed);
  const matched = [...new Set(steps.flatMap(({ decision }) => decision.matched))];
  const erred = violations.some(({ cause, action }) => cause === 'error' && action === 'Deny');
  return {
    outcome: erred ? 'error' : !allowed ? 'denied' : matched.length > 0 ? 'allowed' : 'notMatched',
    allowed,
    violations,
    matched,
    stored: stored ?? submission.object,
    changed: mutated && request.object ? withOwnChanges(submission.object, request.object, mutated) : submission.object,
    steps,
  };
}

async function passWebhooks(judge: Judge, submission: Submission, circumstances: Circumstances) {
  const written = admissionRequest({ ...submission, customTypes: circumstances.facts?.customTypes });
  const request: AdmissionRequest = {
    ...written,
    object: written.object && withServerDefaults(written.object),
    oldObject: written.oldObject && withServerDefaults(written.oldObject),
  };
  const steps: Step[] = [];
  if (judge.mutates) steps.push(await judge.decide('mutate', request, circumstances));
  const mutation = steps[0]?.decision;
  const mutated = mutation?.patch.length ? mutation.object : undefined;
  const stored = mutated ? withServerDefaults(mutated) : request.object;
  if (mutation?.allowed !== false) {
    steps.push(await judge.decide('validate', withGeneratedFields({ ...request, object: stored }), circumstances));
  }
  const found = steps
    .flatMap(({ decision }) => decision.violations)
    .map((violation) => ({ ...violation, path: pathBefore(violation.path, request.object, stored) }));
  return { request, steps, mutated, stored, found };
}

/** Between the two phases of a CREATE, the server names the object and stamps it. */
function withGeneratedFields(request: AdmissionRequest): AdmissionRequest {
  const { object, operation, subResource } = request;
  if (operation !== 'CREATE' || subResource || !object || !isObject(object.metadata)) return request;
  const prefix = stringAt(object, ['metadata', 'generateName']);
  const name = request.name || (prefix && `${prefix.slice(0, 58)}x7k2p`);
  return { ...request, name, object: { ...object, metadata: { ...object.metadata, ...(name && { name }), uid: UID } } };
}

/** An update that leaves the template alone, such as scaling, is not held to account for the pods. */
function newPodOf({ object, oldObject, subResource }: AdmissionRequest) {
  const made = object && !subResource ? controllerPodOf(object) : undefined;
  if (!made || !oldObject) return made;
  const specPath = [...made.templatePath, 'spec'];
  return jsonEquals(valueAt(object, specPath), valueAt(oldObject, specPath)) ? undefined : made;
}

function isRepeatedBy(early: Finding, late: Finding): boolean {
  if (early.policy !== late.policy || early.rule !== late.rule || early.action !== late.action) return false;
  return early.message === late.message || leadsTo(early.path, late.path) || leadsTo(late.path, early.path);
}

function leadsTo(prefix: Path, path: Path): boolean {
  return prefix.every((step, index) => step === path[index]);
}
