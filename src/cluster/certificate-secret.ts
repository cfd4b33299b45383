// The certificate that the replicas share through a Secret. Whichever first finds it missing or due renews it.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { stringAt, type JsonObject } from '../documents/json.js';
import type { ApiResource } from './discovery.js';
import type { KeptObject } from './kept-object.js';
import { certificatesIn } from './webhook-entry.js';

export interface KeyPair {
  cert: string;
  key: string;
  /** What a client should trust while this pair is the newest. Its own certificate comes first. */
  trusted: string[];
}

export const SECRETS: ApiResource = { apiVersion: 'v1', kind: 'Secret', resource: 'secrets', namespaced: true };

const LIFE_MS = 90 * 24 * 3600_000;
/** For an API server whose clock is behind ours. */
const BACKDATE_MS = 3600_000;

export class CertificateSecret {
  readonly #object: Pick<KeptObject, 'read' | 'isWritable' | 'write'>;
  readonly #host: string;
  #parsed: { secret: JsonObject; found: ReturnType<typeof pairIn> } | undefined;

  constructor(object: Pick<KeptObject, 'read' | 'isWritable' | 'write'>, host: string) {
    this.#object = object;
    this.#host = host;
  }

  /** Renews the certificate if it is due, and gives the pair that the Secret held if that can be served. */
  async reconcile(now = Date.now()): Promise<KeyPair | undefined> {
    const secret = this.#object.read();
    if (secret === undefined) return undefined;
    if (secret && this.#parsed?.secret !== secret) this.#parsed = { secret, found: pairIn(secret) };
    const found = secret ? this.#parsed?.found : undefined;
    const [from, to] = [Date.parse(found?.leaf.validFrom ?? ''), Date.parse(found?.leaf.validTo ?? '')];
    const isValid = now < to;
    const isOurs = isIP(this.#host) ? found?.leaf.checkIP(this.#host) : found?.leaf.checkHost(this.#host);
    const isDue = !isValid || !isOurs || now > to - (to - from) / 3;
    if (isDue && this.#object.isWritable(secret)) {
      // Names are kept while the address changes, or old and new replicas would replace each other's certificates.
      const earlier = found && !isOurs ? hostsOf(found.leaf) : [];
      await this.#renew(secret, [this.#host, ...earlier], isValid ? found?.leaf : undefined, now);
    }
    return isValid && isOurs ? found?.pair : undefined;
  }

  async #renew(secret: JsonObject | null, hosts: string[], previous: X509Certificate | undefined, now: number) {
    const { issueCertificate } = await import('./issue-certificate.js');
    const validity = { notBefore: new Date(now - BACKDATE_MS), notAfter: new Date(now + LIFE_MS) };
    const { cert, key } = await issueCertificate(hosts, validity);
    // The previous one stays trusted, for a replica that is slow to hear of this one.
    const data = { 'tls.crt': cert, 'tls.key': key, 'ca.crt': cert + (previous?.toString() ?? '') };
    const encoded = Object.entries(data).map(([name, text]) => [name, Buffer.from(text).toString('base64')]);
    await this.#object.write(secret, { data: Object.fromEntries(encoded) });
  }
}

function pairIn(secret: JsonObject): { pair: KeyPair; leaf: X509Certificate } | undefined {
  const text = (name: string): string => Buffer.from(stringAt(secret, ['data', name]) ?? '', 'base64').toString();
  const [cert, key] = [text('tls.crt'), text('tls.key')];
  try {
    const leaf = new X509Certificate(cert);
    if (!leaf.checkPrivateKey(createPrivateKey(key))) return undefined;
    return { leaf, pair: { cert, key, trusted: [...new Set(certificatesIn(leaf.toString() + text('ca.crt')))] } };
  } catch {
    // Whatever is wrong with it, a new pair is the cure.
    return undefined;
  }
}

function hostsOf(leaf: X509Certificate): string[] {
  return [...(leaf.subjectAltName ?? '').matchAll(/(?:DNS|IP Address):([\w.:-]+)/g)].map(([, host = '']) => host);
}
