// A load generator on bare sockets. Node's own HTTP client costs more than the servers under test, and would set the
// pace. Loopback only, and bounded in both time and count.
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';

const CONNECTIONS = 16;

/** Every reply must be a 200 that contains `expected`. Gives requests a second, and the 99th percentile in ms. */
export async function load(
  { port, path, ca },
  body,
  { seconds = 2, requests = 1_000_000, expected = '"allowed":true' } = {},
) {
  const head = `POST ${path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n`;
  const request = Buffer.concat([Buffer.from(head), body]);
  const latencies = new Float64Array(requests);
  const start = performance.now();
  let sent = 0;
  let answered = 0;

  const drive = (resolve, reject) => {
    const address = { port, host: '127.0.0.1', noDelay: true };
    const socket = ca ? connectTls({ ...address, ca }) : connect(address);
    let reply = '';
    let sentAt;
    const send = () => {
      sentAt = performance.now();
      if (sent === requests || sentAt - start > seconds * 1000) return resolve(socket.destroy());
      sent++;
      socket.write(request);
    };
    socket.on('error', reject).on('end', () => reject(new Error('the server closed a connection')));
    socket.once(ca ? 'secureConnect' : 'connect', send).on('data', (chunk) => {
      reply += chunk.toString('latin1');
      const bodyStart = reply.indexOf('\r\n\r\n') + 4;
      if (bodyStart < 4 || reply.length < bodyStart + Number(/content-length: (\d+)/i.exec(reply)?.[1])) return;
      if (!reply.startsWith('HTTP/1.1 200') || !reply.includes(expected))
        return reject(new Error(`unexpected reply: ${reply}`));
      latencies[answered++] = performance.now() - sentAt;
      reply = '';
      send();
    });
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, () => new Promise(drive)));
  const rate = (answered * 1000) / (performance.now() - start);
  return { answered, rate, p99: latencies.subarray(0, answered).sort()[Math.floor(answered * 0.99)] };
}
