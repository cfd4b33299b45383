// Loaded only when a certificate is due.
import 'reflect-metadata';
import { KeyObject, type webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** Self-signed: the API server is given the certificate itself to trust, so there is no CA key to guard. */
export async function issueCertificate(
  hosts: readonly string[],
  validity: { notBefore: Date; notAfter: Date },
): Promise<{ cert: string; key: string }> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      // A name of its own, since OpenSSL tries only the first trusted certificate of a name.
      name: `CN=tollgate-${crypto.randomUUID()}`,
      ...validity,
      keys,
      signingAlgorithm: ALGORITHM,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension(
          hosts.map((value) => ({ type: isIP(value) ? x509.IP : x509.DNS, value }) as const),
        ),
      ],
    },
    crypto,
  );
  const key = KeyObject.from(keys.privateKey as webcrypto.CryptoKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert: `${certificate.toString('pem').trim()}\n`, key: key.toString() };
}
