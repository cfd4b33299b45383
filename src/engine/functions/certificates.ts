// Kyverno's `x509.decode`. The fields have the names and values of Go's crypto/x509, as JSON: each number is a double.
import type * as X509 from '@peculiar/x509';
import { formatTimestamp, MILLISECOND } from '../../cel/go/time.js';
import type { Json, JsonObject } from '../../documents/json.js';
import { lazyRequire } from '../../documents/lazy-require.js';
import { withDoubles } from './embedded.js';
import { fail, overload, string } from './overloads.js';
import type { HostLibrary } from './values.js';

type Signed = X509.X509Certificate | X509.Pkcs10CertificateRequest;

const MAX_LENGTH = 64 * 1024;
const RSA = 1;
const NAME_LISTS = { Country: 'C', Organization: 'O', OrganizationalUnit: 'OU', Locality: 'L', Province: 'ST' };

const loadReflection = lazyRequire('reflect-metadata');
const loadLibrary = lazyRequire<typeof X509>('@peculiar/x509');

function library(): typeof X509 {
  loadReflection();
  return loadLibrary();
}

/** Go writes an empty list as null. */
const orNull = (items: Json[] | undefined): Json => (items?.length ? items : null);
const base64 = (bytes: ArrayBuffer): string => Buffer.from(bytes).toString('base64');
const timeOf = (date: Date): string => formatTimestamp({ nanos: BigInt(date.getTime()) * MILLISECOND, offset: 0n });

function nameOf(name: X509.Name): JsonObject {
  return {
    ...Object.fromEntries(Object.entries(NAME_LISTS).map(([field, key]) => [field, orNull(name.getField(key))])),
    CommonName: name.getField('CN').at(-1) ?? '',
    SerialNumber: name.getField('2.5.4.5').at(-1) ?? '',
  };
}

function extensionOf<T>({ extensions }: Signed, type: abstract new (...args: never[]) => T): T | undefined {
  return extensions.find((extension) => extension instanceof type) as T | undefined;
}

function commonFields(signed: Signed): JsonObject {
  const { createPublicKey } = process.getBuiltinModule('node:crypto');
  const key = createPublicKey({ key: Buffer.from(signed.publicKey.rawData), format: 'der', type: 'spki' });
  const { n = '', e = '' } = key.asymmetricKeyType === 'rsa' ? key.export({ format: 'jwk' }) : fail('not RSA');
  const integerOf = (text: string): bigint => BigInt(`0x${Buffer.from(text, 'base64url').toString('hex')}`);
  const names = extensionOf(signed, library().SubjectAlternativeNameExtension)?.names.items;
  const namesOf = (type: string): Json => orNull(names?.filter((name) => name.type === type).map(({ value }) => value));
  return {
    Raw: base64(signed.rawData),
    Signature: base64(signed.signature),
    PublicKeyAlgorithm: RSA,
    PublicKey: { N: String(integerOf(n)), E: Number(integerOf(e)) },
    Extensions: orNull(
      signed.extensions.map(({ type, critical, value }) => ({
        Id: type.split('.').map(Number),
        Critical: critical,
        Value: base64(value),
      })),
    ),
    DNSNames: namesOf('dns'),
    EmailAddresses: namesOf('email'),
    IPAddresses: namesOf('ip'),
  };
}

/** Go's number for an extended key usage, which for the common ones is the last part of its identifier. */
function usageOf(identifier: unknown): number[] {
  const [, known] = /^(?:1\.3\.6\.1\.5\.5\.7\.3\.(?!0)|2\.5\.29\.37\.(?=0))(\d)$/.exec(String(identifier)) ?? [];
  return known ? [Number(known)] : [];
}

function certificateFields(certificate: X509.X509Certificate): JsonObject {
  const { BasicConstraintsExtension, ExtendedKeyUsageExtension, KeyUsagesExtension } = library();
  const constraints = extensionOf(certificate, BasicConstraintsExtension);
  return {
    ...commonFields(certificate),
    SerialNumber: Number(BigInt.asIntN(64, BigInt(`0x${certificate.serialNumber}`))),
    Issuer: nameOf(certificate.issuerName),
    NotBefore: timeOf(certificate.notBefore),
    NotAfter: timeOf(certificate.notAfter),
    KeyUsage: extensionOf(certificate, KeyUsagesExtension)?.usages ?? 0,
    ExtKeyUsage: orNull(extensionOf(certificate, ExtendedKeyUsageExtension)?.usages.flatMap(usageOf)),
    BasicConstraintsValid: constraints !== undefined,
    IsCA: constraints?.ca ?? false,
    MaxPathLen: constraints ? (constraints.pathLength ?? -1) : 0,
    MaxPathLenZero: constraints?.pathLength === 0,
  };
}

/** Only the first PEM block is read. The library's own messages could quote the text, which may be a Secret's. */
function decode(text: string): JsonObject {
  const start = text.indexOf('-----BEGIN ');
  const block = /^-----BEGIN (CERTIFICATE(?: REQUEST)?)-----([\s\w+/=]*)-----END \1-----/;
  const [, type, body = ''] = block.exec(text.slice(start, start + MAX_LENGTH)) ?? [];
  if (!type) fail('the text does not begin with a certificate or a certificate request, as PEM of at most 64 KiB');
  const { X509Certificate, Pkcs10CertificateRequest } = library();
  const bytes = new Uint8Array(Buffer.from(body, 'base64'));
  try {
    if (type === 'CERTIFICATE') return certificateFields(new X509Certificate(bytes));
    const request = new Pkcs10CertificateRequest(bytes);
    return { ...commonFields(request), Subject: nameOf(request.subjectName) };
  } catch {
    return fail('the certificate is malformed, or its key is not RSA');
  }
}

export const certificates: HostLibrary = {
  'x509.decode': overload([string], (text) => withDoubles(decode(text))),
};
