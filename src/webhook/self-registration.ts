// Keeps the two webhook configurations in step with the policies, the cluster's types and the certificate.
import type { ClusterClient } from '../cluster/client.js';
import { coverageOf, type Coverage } from '../cluster/coverage.js';
import type { ServedType } from '../cluster/discovery.js';
import { KeptObject } from '../cluster/kept-object.js';
import { configurationType, Registration } from '../cluster/registration.js';
import type { WebhookSettings } from '../cluster/webhook-entry.js';
import type { Engine } from '../engine/engine.js';
import type { Phase } from '../formats/rules.js';
import { CHECKED_WRITES } from './policies/check.js';
import type { Task, Tasks } from './tasks.js';
import type { ServingCertificate } from './tls.js';

export interface SelfRegistrationOptions {
  client: ClusterClient;
  settings: WebhookSettings;
  certificate: ServingCertificate;
  engine(): Engine | undefined;
  /** Whether the cluster's policies are read, and so checked. */
  checksPolicies: boolean;
}

const PHASES = ['validate', 'mutate'] as const;
const DISCOVERY_INTERVAL_MS = 2000;
/** Time for every API server to hear of a new caBundle. */
const PROPAGATION_MS = 2000;

export class SelfRegistration {
  readonly #options: SelfRegistrationOptions;
  readonly #registrations: Map<Phase, Registration>;
  readonly #task: Task;
  readonly #discovery: Task;
  #served: ServedType[] | undefined;
  #computed: { engine: Engine; served: ServedType[]; coverage: Record<Phase, Coverage> } | undefined;
  /** When each certificate was first seen in both configurations. */
  #trustedSince = new Map<string, number>();
  #hasRegistered = false;

  constructor(tasks: Tasks, options: SelfRegistrationOptions) {
    const { client, settings } = options;
    this.#options = options;
    this.#task = tasks.start('webhooks', 250, () => this.#reconcile());
    this.#discovery = tasks.start('discovery', DISCOVERY_INTERVAL_MS, async () => {
      const served = await client.discovery.all();
      if (served.length === this.#served?.length && served.every((type, i) => type === this.#served?.[i])) return;
      this.#served = served;
      this.wake();
    });
    const { signal, stopping } = tasks;
    const kept = { name: settings.name, owner: settings.name, signal, stopping, onChange: () => this.wake() };
    this.#registrations = new Map(
      PHASES.map((phase) => {
        const object = new KeptObject(client, { ...kept, type: configurationType(phase) });
        return [phase, new Registration(phase, settings, object)];
      }),
    );
  }

  wake(): void {
    this.#task.wake();
  }

  /** Only the first registration counts. Later trouble would hit all replicas alike, and leave none ready. */
  whyNotReady(): string | undefined {
    if (this.#hasRegistered) return undefined;
    const cause = this.#discovery.failure ?? this.#task.failure;
    return `the webhooks are not registered yet${cause ? `: ${cause}` : ''}`;
  }

  async #reconcile(): Promise<void> {
    const { certificate } = this.#options;
    const coverage = this.#coverage();
    const certificates = certificate.toTrust;
    if (!coverage || certificates.length === 0) return;

    const steps = [...this.#registrations].map(([phase, registration]) =>
      registration.reconcile({ coverage: coverage[phase], certificates }),
    );
    const outcomes = await Promise.allSettled(steps);
    const isMet = outcomes.every((outcome) => outcome.status === 'fulfilled' && outcome.value);
    const now = performance.now();
    this.#trustedSince = new Map(isMet ? certificates.map((one) => [one, this.#trustedSince.get(one) ?? now]) : []);
    const isTrusted = (one: string): boolean => now - (this.#trustedSince.get(one) ?? now) >= PROPAGATION_MS;
    certificate.advance(isTrusted);
    this.#hasRegistered ||= isTrusted(certificate.served?.trusted[0] ?? '');
    await Promise.all(steps);
  }

  #coverage(): Record<Phase, Coverage> | undefined {
    const [engine, served] = [this.#options.engine(), this.#served];
    if (!engine || !served) return undefined;
    if (this.#computed?.engine !== engine || this.#computed.served !== served) {
      const reaches = (phase: Phase) =>
        engine.groups.filter((group) => group.phase === phase).map(({ reach }) => reach);
      const own = this.#options.checksPolicies ? [CHECKED_WRITES] : [];
      const coverage = {
        validate: coverageOf([...reaches('validate'), ...own], served),
        mutate: coverageOf(reaches('mutate'), served),
      };
      this.#computed = { engine, served, coverage };
    }
    return this.#computed.coverage;
  }
}
