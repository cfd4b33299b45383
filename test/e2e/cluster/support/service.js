// Stands in for the Service, since there is no kube-proxy: each new connection goes to the next ready replica.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

export async function startService(replicas) {
  let turn = 0;
  const server = createServer({ noDelay: true }, (caller) => {
    const ready = replicas.filter(({ isReady }) => isReady);
    if (ready.length === 0) return void caller.destroy();
    const replica = connect({ host: '127.0.0.1', port: ready[turn++ % ready.length].port, noDelay: true });
    pipeline(caller, replica, caller, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `https://127.0.0.1:${server.address().port}`, stop: () => server.close() };
}
