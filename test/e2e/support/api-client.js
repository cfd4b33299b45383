import { Agent, request as httpsRequest } from 'node:https';
import { parseJson, stringifyJson } from '#src/documents/json.js';

/**
 * `request(method, path, body, options)` gives `{status, body, headers, warnings}` and does not throw for an HTTP error.
 * A string or bytes are sent as they are. A PATCH is a JSON Patch for a list and a merge patch for a map, unless
 * `contentType` says otherwise. `as` and `groups` impersonate.
 */
export function apiClient({ url, ca, token }) {
  const agent = new Agent({ ca, keepAlive: true, maxSockets: 32 });

  function request(method, path, body, { as, groups, contentType, headers } = {}) {
    const patchType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    const payload = body == null || typeof body === 'string' || body instanceof Uint8Array ? body : stringifyJson(body);
    const allHeaders = {
      authorization: `Bearer ${token}`,
      'content-type': contentType ?? (method === 'PATCH' ? patchType : 'application/json'),
      ...(payload != null && { 'content-length': Buffer.byteLength(payload) }),
      ...(as && { 'impersonate-user': as }),
      ...(groups?.length > 0 && { 'impersonate-group': groups }),
      ...headers,
    };
    return new Promise((resolve, reject) => {
      const call = httpsRequest(url + path, { method, agent, headers: allHeaders, timeout: 60_000 });
      call.on('response', (response) => resolve(readResponse(response)));
      call.on('timeout', () => call.destroy(new Error(`${method} ${path} timed out`)));
      call.on('error', reject).end(payload ?? undefined);
    });
  }

  return { request, close: () => agent.destroy() };
}

async function readResponse(response) {
  const text = Buffer.concat(await response.toArray()).toString();
  const { statusCode: status, headers } = response;
  const warnings = (response.headersDistinct.warning ?? []).map((warning) =>
    warning.replace(/^299 - "(.*)"$/, '$1').replace(/\\(.)/g, '$1'),
  );
  return { status, headers, warnings, body: headers['content-type']?.includes('json') ? parseJson(text) : text };
}
