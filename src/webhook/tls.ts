// The certificate that is served, and the clients that are accepted.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { createSecureContext, type SecureContextOptions, type TLSSocket } from 'node:tls';
import type { KeyPair } from '../cluster/certificate-secret.js';
import { certificatesIn } from '../cluster/webhook-entry.js';
import { InputError } from '../documents/diagnostic.js';

/** Reads by path each time, so that a swapped symlink is followed. Throws unless the two files make a pair. */
export function keyPairReader(certFile: string, keyFile: string): () => KeyPair {
  let latest: KeyPair | undefined;
  return () => {
    const [cert, key] = [readText(certFile), readText(keyFile)];
    if (latest?.cert === cert && latest.key === key) return latest;
    try {
      const leaf = new X509Certificate(cert);
      if (!leaf.checkPrivateKey(createPrivateKey(key))) throw new Error("the key is not the certificate's");
      createSecureContext({ cert, key });
      return (latest = { cert, key, trusted: certificatesIn(leaf.toString()) });
    } catch (error) {
      throw new InputError(`cannot use ${certFile} with ${keyFile}: ${(error as Error).message}`);
    }
  };
}

/** Given no usable CA, Node would trust the public ones. */
export function readClientCa(file: string): string {
  const certificates = certificatesIn(readText(file));
  try {
    if (certificates.length === 0) throw new Error('it holds no certificate in PEM');
    return certificates.map((certificate) => new X509Certificate(certificate).toString()).join('');
  } catch (error) {
    throw new InputError(`cannot use ${file}: ${(error as Error).message}`);
  }
}

function readText(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new InputError(`cannot read ${file}: ${(error as Error).message}`);
  }
}

/** A new certificate is served only once callers trust it. Until then the old one stays, in use and trusted. */
export class ServingCertificate {
  served: KeyPair | undefined;
  #offered: KeyPair | undefined;
  #clientCa: string | undefined;
  readonly #install: (options: SecureContextOptions, expires: Date) => void;

  constructor(install: (options: SecureContextOptions, expires: Date) => void) {
    this.#install = install;
  }

  /** What callers must trust, for this replica and for its next certificate. */
  get toTrust(): string[] {
    return [...new Set([...(this.served?.trusted.slice(0, 1) ?? []), ...(this.#offered?.trusted ?? [])])];
  }

  offer(pair: KeyPair): void {
    this.#offered = pair;
    if (!this.served) this.#serve(pair, this.#clientCa);
  }

  /** Moves to the certificate on offer, if `isTrusted` says so of it. */
  advance(isTrusted: (certificate: string) => boolean): void {
    const pair = this.#offered;
    if (pair && pair.cert !== this.served?.cert && isTrusted(pair.trusted[0] ?? '')) this.#serve(pair, this.#clientCa);
  }

  setClientCa(ca: string): void {
    if (this.served && ca !== this.#clientCa) this.#serve(this.served, ca);
    this.#clientCa = ca;
  }

  #serve(pair: KeyPair, ca: string | undefined): void {
    const { cert, key } = pair;
    this.#install({ cert, key, ca, minVersion: 'TLSv1.2' }, new Date(new X509Certificate(cert).validTo));
    this.served = pair;
  }
}

/** Tells why a request's client is not accepted. With no `names`, any certificate from the CA is. */
export function clientCheck(names: readonly string[]): (request: IncomingMessage) => string | undefined {
  const accepted = new WeakSet<TLSSocket>();
  return (request) => {
    const socket = request.socket as TLSSocket;
    if (accepted.has(socket)) return undefined;
    // A resumed session counts as authorized even if it never showed a certificate.
    const certificate = socket.authorized ? socket.getPeerCertificate() : undefined;
    if (!certificate?.raw) return 'a client certificate from the configured CA is required';
    if (names.length > 0 && !names.some((name) => name === certificate.subject?.CN)) {
      return "the client certificate's name is not among those accepted";
    }
    accepted.add(socket);
    return undefined;
  };
}
