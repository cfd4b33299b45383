import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { certificateAuthority } from '../../../support/certificates.js';

/** Gives an API server `flag` with which it shows webhooks a certificate for `name`, and that certificate's `ca`. */
export async function clientIdentity(name) {
  const ca = await certificateAuthority();
  const { cert, key } = await ca.issue(name);
  const folder = mkdtempSync(join(tmpdir(), 'tollgate-identity-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  const write = (file, content) => (writeFileSync(join(folder, file), JSON.stringify(content)), join(folder, file));

  const user = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
  const kubeConfigFile = write('kubeconfig', { apiVersion: 'v1', kind: 'Config', users: [{ name: '*', user }] });
  const apiVersion = 'apiserver.config.k8s.io/v1';
  const configuration = { apiVersion, kind: 'WebhookAdmissionConfiguration', kubeConfigFile };
  const plugins = ['Validating', 'Mutating'].map((phase) => ({ name: `${phase}AdmissionWebhook`, configuration }));
  const file = write('admission.json', { apiVersion, kind: 'AdmissionConfiguration', plugins });
  return { ca: ca.cert, flag: `--admission-control-config-file=${file}` };
}
