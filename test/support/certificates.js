import 'reflect-metadata';
import { KeyObject } from 'node:crypto';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const newKeys = () => crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

/** A CA, as `cert`, that issues `{cert, key}` pairs for clients and for servers on loopback. */
export async function certificateAuthority() {
  const own = await newKeys();
  const issuer = `CN=${crypto.randomUUID()}`;
  const sign = async (subject, publicKey, extensions) => {
    const notBefore = new Date(Date.now() - 60_000);
    const settings = { issuer, notBefore, signingKey: own.privateKey, signingAlgorithm: ALGORITHM };
    return (await x509.X509CertificateGenerator.create({ ...settings, subject, publicKey, extensions })).toString(
      'pem',
    );
  };
  return {
    cert: await sign(issuer, own.publicKey, [new x509.BasicConstraintsExtension(true, undefined, true)]),
    async issue(name) {
      const { publicKey, privateKey } = await newKeys();
      const loopback = new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: '127.0.0.1' }]);
      const key = KeyObject.from(privateKey).export({ type: 'pkcs8', format: 'pem' });
      return { cert: await sign(`CN=${name}`, publicKey, [loopback]), key };
    },
  };
}
