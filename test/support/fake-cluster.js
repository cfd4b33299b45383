// Just enough of an API server to be slow, throttling, erring or gone on demand, which a real one will not do.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from '#src/cluster/connect.js';
import { stringifyJson } from '#src/documents/json.js';
import { folderWith } from './cli.js';

/**
 * `routes` maps 'METHOD /path' to a JSON value or to `(call, response) => value`; a function that returns nothing
 * answers for itself, or never. Anything else is a 404. `calls` records what was asked.
 */
export async function fakeCluster(t, routes = {}) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, 'http://localhost');
    const text = await request.toArray().then(
      (chunks) => chunks.join(''),
      () => '',
    );
    const query = Object.fromEntries(searchParams);
    const call = { method: request.method, path, query, headers: request.headers, body: text && JSON.parse(text) };
    calls.push(call);
    const route = routes[`${query.watch ? 'WATCH' : request.method} ${path}`];
    if (!route) return void response.writeHead(404).end('404 page not found');
    const value = typeof route === 'function' ? await route(call, response) : route;
    if (value !== undefined) response.end(stringifyJson(value));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const stop = () => new Promise((stopped) => server.close(stopped).closeAllConnections());
  t.teardown(stop);

  const kubeconfig = folderWith(t, { kubeconfig: kubeconfigFor(`http://127.0.0.1:${port}`) })('kubeconfig');
  return {
    port,
    routes,
    calls,
    kubeconfig,
    client: connect({ kubeconfigs: [kubeconfig] }),
    callsTo: (suffix) => calls.filter(({ path }) => path.endsWith(suffix)),
    stop,
    restart: () => once(server.listen(port, '127.0.0.1'), 'listening'),
  };
}

export function kubeconfigFor(server, token = 'test-token') {
  return {
    clusters: [{ name: 'test', cluster: { server } }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
}

/** A route that answers with a Kubernetes Status. */
export function failing(code, reason, message = reason, headers = {}) {
  return (_, response) =>
    void response.writeHead(code, headers).end(JSON.stringify({ kind: 'Status', reason, message }));
}

export const ACCESS_REVIEWS = 'POST /apis/authorization.k8s.io/v1/subjectaccessreviews';
