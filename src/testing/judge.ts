import type { Diagnostic } from '../documents/diagnostic.js';
import type { SourceDocument } from '../documents/document.js';
import type { JsonObject } from '../documents/json.js';
import type { Decision } from '../engine/decision.js';
import { Engine } from '../engine/engine.js';
import type { FactSource } from '../engine/facts.js';
import { FileFacts } from '../engine/file-facts.js';
import { compilePolicies } from '../engine/load.js';
import type { Phase } from '../formats/rules.js';
import type { AdmissionRequest } from '../kubernetes/admission.js';
import { reviewBytes } from '../kubernetes/requests.js';
import { isSecret, notingSecrets } from '../engine/secrets.js';

export interface JudgeSettings {
  digestKey?: string;
  /** Explanations and coverage need a trace, which is slower. */
  trace?: boolean;
  onStep?(step: Step, judge: Judge): void;
}

/** What the world is like when a request is made. */
export interface Circumstances<Facts extends FactSource = FactSource> {
  facts?: Facts;
  now?: Date;
}

/** One call to the engine. */
export interface Step {
  phase: Phase;
  request: AdmissionRequest;
  decision: Decision;
  /** The Secrets that the policies saw, whose content no report may show. */
  secrets: JsonObject[];
}

/** A set of policies, loaded for the offline commands. */
export class Judge {
  readonly mutates: boolean;

  private constructor(
    readonly engine: Engine,
    /** The documents among the policies that are not policies, such as parameter objects. */
    readonly objects: readonly SourceDocument[],
    readonly warnings: readonly Diagnostic[],
    private readonly noFacts: FactSource,
    private readonly settings: JudgeSettings,
  ) {
    this.mutates = engine.groups.some(({ phase }) => phase === 'mutate');
  }

  static async load(sources: (string | SourceDocument)[], settings: JudgeSettings): Promise<Judge> {
    const { modules, objects, warnings } = await compilePolicies(sources, { mode: 'offline' });
    const facts = new FileFacts({ context: [], manifests: objects.map(({ value }) => value) });
    const engine = new Engine(modules, { facts, digestKey: settings.digestKey });
    return new Judge(engine, objects, warnings, facts, settings);
  }

  /** Facts from files. Only `context` is trusted with RBAC, Namespaces, Nodes and RuntimeClasses. */
  factsFrom(context: JsonObject[], manifests: JsonObject[] = [], namespace?: string): FileFacts {
    return new FileFacts({ context, manifests: [...this.objects.map(({ value }) => value), ...manifests], namespace });
  }

  /** Judges the request exactly as it is given. */
  async decide(
    phase: Phase,
    request: AdmissionRequest,
    circumstances: { facts?: FactSource; now?: Date; trace?: boolean } = {},
  ): Promise<Step> {
    const secrets = [request.object, request.oldObject].filter(isSecret);
    const facts = notingSecrets(circumstances.facts ?? this.noFacts, secrets);
    const options = { facts, now: circumstances.now, trace: circumstances.trace ?? this.settings.trace };
    const step = { phase, request, secrets, decision: await this.engine.decide(phase, reviewBytes(request), options) };
    this.settings.onStep?.(step, this);
    return step;
  }
}
