// `policy serve` in this process, on loopback, and requests to it.
import * as http from 'node:http';
import * as https from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringifyJson } from '#src/documents/json.js';
import { admissionRequest, reviewBytes } from '#src/kubernetes/requests.js';
import { userOf } from '#src/kubernetes/users.js';
import { startPolicy } from './cli.js';

export async function until(check) {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await sleep(20)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`timed out waiting for ${check}`);
}

/** Gives `{status, headers, text}`, and `response` when the reply is an AdmissionReview. */
export function send(url, body, options = {}) {
  return new Promise((resolve, reject) => {
    const method = body === undefined ? 'GET' : 'POST';
    const call = (url.startsWith('https') ? https : http).request(url, { method, agent: false, ...options });
    call.on('error', reject).on('response', (reply) => {
      const certificate = reply.socket.getPeerX509Certificate?.();
      reply.toArray().then((chunks) => {
        const { statusCode: status, headers } = reply;
        const text = Buffer.concat(chunks).toString();
        const response = headers['content-type'] === 'application/json' ? JSON.parse(text).response : undefined;
        resolve({ status, headers, text, response, certificate });
      }, reject);
    });
    call.end(body);
  });
}

export async function startServer(t, args, { env } = {}) {
  const isTls = args.includes('--tls-cert');
  const running = startPolicy(['serve', '--host=127.0.0.1', '--port=0', ...(isTls ? [] : ['--plain-http']), ...args], {
    env,
  });
  const stop = () => (running.stop(), running.finished);
  t.teardown(stop);
  const logs = () =>
    running.output.stdout
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  const { port, metricsPort } = await until(() => {
    if (running.output.stderr) throw new Error(running.output.stderr);
    return logs().find(({ msg }) => msg === 'listening');
  });
  const url = `${isTls ? 'https' : 'http'}://127.0.0.1:${port}`;
  return {
    url,
    port,
    metricsPort,
    logs,
    stop,
    output: running.output,
    validate: async (object, request) => (await send(`${url}/validate`, reviewFor(object, request))).response,
    ready: () => until(async () => (await send(`${url}/readyz`)).status === 200),
    metrics: async () => (await send(`${url}/metrics`)).text,
    /** Runs `change`, and waits for the reload that follows. */
    async reloadAfter(change) {
      const count = () => logs().filter(({ msg }) => msg === 'policies loaded').length;
      const before = count();
      await change();
      await until(() => count() > before);
    },
  };
}

export function reviewFor(object, { user = 'guest', ...rest } = {}) {
  return Buffer.from(reviewBytes(admissionRequest({ object, user: userOf(user), ...rest })));
}

export function configMap(name, data = {}) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: 'team' }, data };
}

/** A Policy on ConfigMaps with one rule. */
export function policyOn(name, rule, spec = {}) {
  const rules = [{ name: 'rule', ...rule }];
  return {
    apiVersion: 'tollgate.dev/v1',
    kind: 'Policy',
    metadata: { name },
    spec: { match: { kinds: ['ConfigMap'] }, rules, ...spec },
  };
}

/** A Policy that denies the ConfigMap called `forbidden`. */
export function forbidding(name, forbidden = name) {
  return policyOn(name, { validate: `object.metadata.name != ${stringifyJson(forbidden)}`, message: 'forbidden name' });
}
