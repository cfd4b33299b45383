// Kyverno's `x509.decode`. The fields have the names and values of Go's crypto/x509, as JSON: each number is a double.
import type * as X509 from '@peculiar/x509';
import { formatTimestamp, MILLISECOND } from '../../cel/go/time.js';
import type { Json, JsonObject } from '../../documents/json.js';
import { lazyRequire } from '../../documents/lazy-require.js';
import { withDoubles } from './embedded.js';
import { formatAddress, isIpv4Mapped, parseAddress } from './go/netip.js';
import { fail, overload, string } from './overloads.js';
import type { HostLibrary } from './values.js';

type Signed = X509.X509Certificate | X509.Pkcs10CertificateRequest;

/** The library does not promise this shape, so a test reads each type of text. */
interface NamePart {
  type: string;
  value: Partial<Record<`${'utf8' | 'printable' | 'ia5' | 'teletex' | 'bmp'}String`, string>>;
}

const MAX_LENGTH = 64 * 1024;
const RSA = 1;
/** By the last part of each one's identifier. */
const NAME_LISTS = { Country: 6, Organization: 10, OrganizationalUnit: 11, Locality: 7, Province: 8 };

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

/** Go drops the zero that ends a BMPString, and skips the other types of value, which the library would make text of. */
function textOf({ value }: NamePart): string {
  const text = value.utf8String ?? value.printableString ?? value.ia5String ?? value.teletexString;
  return text ?? value.bmpString?.replace(/\0$/, '') ?? fail('not text');
}

function nameOf(name: X509.Name): JsonObject {
  const parts = [...(name as unknown as { asn: NamePart[][] }).asn].flatMap((set) => [...set]);
  const texts = (id: number): string[] => parts.filter(({ type }) => type === `2.5.4.${id}`).map(textOf);
  return {
    ...Object.fromEntries(Object.entries(NAME_LISTS).map(([field, id]) => [field, orNull(texts(id))])),
    CommonName: texts(3).at(-1) ?? '',
    SerialNumber: texts(5).at(-1) ?? '',
  };
}

/** Go reads every list of extensions in a request, and the library's `extensions` only the first. */
function extensionsOf(signed: Signed): X509.Extension[] {
  if (!('attributes' in signed)) return signed.extensions;
  return signed.attributes.flatMap((one) => (one instanceof library().ExtensionsAttribute ? one.items : []));
}

/** Go writes an IPv4-mapped address as IPv4. */
function addressText(text: string): string {
  const address = parseAddress(text) ?? fail('not an address');
  return formatAddress(isIpv4Mapped(address) ? { ...address, bits: 32 } : address);
}

function extensionOf<T>(signed: Signed, type: abstract new (...args: never[]) => T): T | undefined {
  return extensionsOf(signed).find((extension) => extension instanceof type) as T | undefined;
}

function commonFields(signed: Signed): JsonObject {
  const { createPublicKey } = process.getBuiltinModule('node:crypto');
  const key = createPublicKey({ key: Buffer.from(signed.publicKey.rawData), format: 'der', type: 'spki' });
  const { n = '', e = '' } = key.asymmetricKeyType === 'rsa' ? key.export({ format: 'jwk' }) : fail('not RSA');
  const integerOf = (text: string): bigint => BigInt(`0x${Buffer.from(text, 'base64url').toString('hex')}`);
  const names = extensionOf(signed, library().SubjectAlternativeNameExtension)?.names.items ?? [];
  const namesOf = (type: string): string[] => names.filter((name) => name.type === type).map(({ value }) => value);
  return {
    Raw: base64(signed.rawData),
    Signature: base64(signed.signature),
    PublicKeyAlgorithm: RSA,
    PublicKey: { N: String(integerOf(n)), E: Number(integerOf(e)) },
    Extensions: orNull(
      extensionsOf(signed).map(({ type, critical, value }) => ({
        Id: type.split('.').map(Number),
        Critical: critical,
        Value: base64(value),
      })),
    ),
    DNSNames: orNull(namesOf('dns')),
    EmailAddresses: orNull(namesOf('email')),
    IPAddresses: orNull(namesOf('ip').map(addressText)),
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

/** Go passes over a block with any flaw and reads the next, so a flawed one must not be taken for the certificate. */
function firstBlock(text: string): { type: string; bytes: Uint8Array<ArrayBuffer> } {
  const start = text.indexOf('-----BEGIN ');
  const block =
    /^-----BEGIN (CERTIFICATE(?: REQUEST)?)-----[ \t]*\r?\n([A-Za-z\d+/= \t\r\n]*)\n-----END \1-----[ \t]*(?:\r?\n|$)/;
  const [whole = '', type, body = ''] = block.exec(text.slice(start, start + MAX_LENGTH + 1)) ?? [];
  const bytes = Buffer.from(body, 'base64');
  const isAtLineStart = start === 0 || text[start - 1] === '\n';
  if (!type || !isAtLineStart || whole.length > MAX_LENGTH || bytes.toString('base64') !== body.replace(/\s/g, '')) {
    fail('the text does not begin with a certificate or a certificate request, as PEM of at most 64 KiB');
  }
  return { type, bytes: new Uint8Array(bytes) };
}

/** The library's own messages could quote the text, which may be a Secret's. */
function decode(text: string): JsonObject {
  const { type, bytes } = firstBlock(text);
  const { X509Certificate, Pkcs10CertificateRequest } = library();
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
