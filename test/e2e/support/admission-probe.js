// Shows what an API server sends its webhooks.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { parseJson } from '#src/documents/json.js';
import { eventually } from './control-plane.js';

/**
 * Registers a mutating and a validating webhook that allow everything. `send` makes one call at a time, and gives its
 * `response` with the admission requests that it caused, as `mutating` and `validating`. `seen` holds all of them.
 */
export async function startAdmissionProbe(plane) {
  const seen = [];
  const server = createServer(plane.tls, async (incoming, outgoing) => {
    // A controller's call may be cut short when the probe stops.
    const chunks = await incoming.toArray().catch(() => undefined);
    if (!chunks) return;
    const { apiVersion, kind, request } = parseJson(Buffer.concat(chunks).toString());
    seen.push({ phase: incoming.url.slice(1).split('?')[0], request });
    outgoing.setHeader('content-type', 'application/json');
    outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed: true } }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  for (const phase of ['mutating', 'validating']) {
    const webhook = {
      name: 'probe.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      timeoutSeconds: 30,
      clientConfig: { url: `https://127.0.0.1:${server.address().port}/${phase}`, caBundle: btoa(plane.ca) },
      rules: [{ operations: ['*'], apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'] }],
    };
    const path = `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations`;
    await plane.request('POST', path, { metadata: { name: 'probe' }, webhooks: [webhook] });
  }

  async function send(method, path, body, options) {
    const start = seen.length;
    const response = await plane.request(method, path, body, options);
    const first = (phase) =>
      seen.slice(start).find((entry) => entry.phase === phase && !entry.request.userInfo.username.startsWith('system:'))
        ?.request;
    return { response, mutating: first('mutating'), validating: first('validating') };
  }

  await eventually(async () => {
    const canary = await send('POST', '/api/v1/namespaces/default/configmaps?dryRun=All', { metadata: { name: 'a' } });
    return canary.mutating && canary.validating;
  });
  return { send, seen, stop: () => server.close().closeAllConnections() };
}

/** The path to which an object of this type is posted. */
export function collectionPath({ group, version, resource, namespaced }, namespace = 'default') {
  return `/${group ? `apis/${group}` : 'api'}/${version}${namespaced ? `/namespaces/${namespace}` : ''}/${resource}`;
}
