// Puts questions to `toleration-rbac` itself, so that what is said about tolerations cannot differ from its verdicts.
import { stringAt, type JsonObject } from '../documents/json.js';
import type { Violation } from '../engine/decision.js';
import type { Engine } from '../engine/engine.js';
import type { FactSource } from '../engine/facts.js';
import type { AdmissionRequest } from '../kubernetes/admission.js';
import { objectAt } from '../kubernetes/fields.js';
import { reviewBytes } from '../kubernetes/requests.js';

/** A grant is this right, with the taint's name. */
export const TOLERATE = { verb: 'create', group: 'tollgate.dev', resource: 'tolerations' } as const;

/** Each denial ends with the RBAC rule to ask for. */
const NAMES_TO_ASK_FOR = /resourceNames: \["(.*)"\]\}$/s;

export class TolerationGate {
  private constructor(
    private readonly engine: Engine,
    private readonly policies: ReadonlySet<string>,
    /** False when no loaded policy uses `toleration-rbac`, and its defaults stand in. */
    readonly configured: boolean,
  ) {}

  static of(engine: Engine, configured: boolean): TolerationGate | undefined {
    const names = usesOf(engine, 'toleration-rbac').map(({ policy }) => policy);
    return names.length > 0 ? new TolerationGate(engine, new Set(names), configured) : undefined;
  }

  async violations(request: AdmissionRequest, facts: FactSource): Promise<Violation[]> {
    const { violations } = await this.engine.decide('validate', reviewBytes(request), { facts });
    return violations.filter(({ policy }) => this.policies.has(policy));
  }
}

/** The narrowest names whose grant would lift a violation. */
export function namesWantedBy({ cause, message }: Violation): string[] {
  return (cause === 'failed' && NAMES_TO_ASK_FOR.exec(message)?.[1]?.split('", "')) || [];
}

/** The policies that configure a built-in, with their parameters. */
export function usesOf({ notes }: Engine, builtin: string): { policy: string; params: JsonObject }[] {
  return Object.entries(objectAt(notes, ['builtins']) ?? {})
    .filter(([, note]) => stringAt(note, ['use']) === builtin)
    .map(([policy, note]) => ({ policy, params: objectAt(note, ['params']) ?? {} }));
}
