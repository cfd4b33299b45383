// Keeps one webhook configuration right while replicas disagree, as they do during a reload, an upgrade or a rotation.
//
// Adding is safe, so a replica that lacks a rule or a certificate adds it at once, to what is there. Removing is not:
// another replica may need it. So a replica first writes a digest of what it wants in an annotation, any replica that
// wants something else erases that, and only a proposal that stands for a few seconds is carried out.
import { createHash } from 'node:crypto';
import { jsonEquals, stringAt, type Json, type JsonObject } from '../documents/json.js';
import type { Phase } from '../formats/rules.js';
import { includes, union } from './coverage.js';
import type { ApiResource } from './discovery.js';
import { versionOf, type KeptObject } from './kept-object.js';
import { entriesFor, needsMetBy, type Needs, type WebhookEntry, type WebhookSettings } from './webhook-entry.js';

const PROPOSAL = 'tollgate.dev/proposal';
const OBJECTION_MS = 3000;
const PROPOSE_AGAIN_MS = 8000;

export function configurationType(phase: Phase): ApiResource {
  const kind = phase === 'validate' ? 'ValidatingWebhookConfiguration' : 'MutatingWebhookConfiguration';
  return { apiVersion: 'admissionregistration.k8s.io/v1', kind, resource: `${kind.toLowerCase()}s`, namespaced: false };
}

export class Registration {
  readonly #phase: Phase;
  readonly #settings: WebhookSettings;
  readonly #object: Pick<KeptObject, 'read' | 'isWritable' | 'write'>;
  #seen: { version?: string; at: number } = { at: 0 };
  #proposed: { digest: string; at: number } | undefined;
  /** What the API server made of our entries. Some platforms add to them, and would do so again. */
  #stored: { digest: string; entries: Json | undefined } | undefined;

  constructor(phase: Phase, settings: WebhookSettings, object: Pick<KeptObject, 'read' | 'isWritable' | 'write'>) {
    this.#phase = phase;
    this.#settings = settings;
    this.#object = object;
  }

  /** Takes at most one step, and tells whether the configuration met the needs before it. */
  async reconcile(needs: Needs, now = performance.now()): Promise<boolean> {
    const current = this.#object.read();
    if (current === undefined) return false;
    const met = needsMetBy((current?.webhooks ?? []) as unknown as WebhookEntry[], this.#phase);
    const isTrusted = needs.certificates.every((certificate) => met.certificates.includes(certificate));
    const isUnused = needs.coverage.routes.length === 0 && met.coverage.routes.length === 0;
    const isMet = current !== null && (isUnused || (isTrusted && includes(met.coverage, needs.coverage)));
    if (!this.#object.isWritable(current)) return isMet;

    if (isMet) {
      await this.#agree(current, needs, now);
    } else {
      const coverage = union([met.coverage, needs.coverage]);
      const certificates = [...met.certificates, ...needs.certificates];
      await this.#write(current, entriesFor(this.#phase, { coverage, certificates }, this.#settings));
    }
    return isMet;
  }

  async #agree(current: JsonObject, needs: Needs, now: number): Promise<void> {
    if (this.#seen.version !== versionOf(current)) this.#seen = { version: versionOf(current), at: now };
    const wanted = entriesFor(this.#phase, needs, this.#settings);
    const digest = digestOf(wanted);
    const proposal = stringAt(current, ['metadata', 'annotations', PROPOSAL]);
    const entries = current.webhooks ?? [];
    const isRight =
      jsonEquals(entries, wanted as unknown as Json) ||
      (this.#stored?.digest === digest && jsonEquals(entries, this.#stored.entries));

    if (proposal === digest) {
      if (now - this.#seen.at >= OBJECTION_MS) await this.#write(current, wanted);
    } else if (proposal !== undefined) {
      await this.#annotate(current, null);
    } else if (isRight) {
      this.#proposed = undefined;
    } else if (this.#proposed?.digest !== digest || now - this.#proposed.at >= PROPOSE_AGAIN_MS) {
      if (await this.#annotate(current, digest)) this.#proposed = { digest, at: now };
    }
  }

  async #write(current: JsonObject | null, webhooks: WebhookEntry[]): Promise<void> {
    const stored = await this.#object.write(current, { metadata: { annotations: { [PROPOSAL]: null } }, webhooks });
    if (stored) this.#stored = { digest: digestOf(webhooks), entries: stored.webhooks };
  }

  #annotate(current: JsonObject, proposal: string | null): Promise<JsonObject | undefined> {
    return this.#object.write(current, { metadata: { annotations: { [PROPOSAL]: proposal } } });
  }
}

function digestOf(entries: readonly WebhookEntry[]): string {
  return createHash('sha256').update(JSON.stringify(entries)).digest('hex').slice(0, 16);
}
