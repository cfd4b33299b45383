// The server's resident memory over a million requests.
import { strictEqual } from 'node:assert';
import { load } from './support/load.js';
import { startTollgate } from './support/servers.js';
import { mebibytes } from './support/timing.js';
import { CHECKS, allowedReview } from './support/workload.js';

const LIMIT = 128 * 2 ** 20;

export default async function* measure() {
  const server = await startTollgate({ policies: [CHECKS] });
  const after = async (requests) => {
    const { answered } = await load({ port: server.port, path: '/validate' }, allowedReview, {
      requests,
      seconds: 600,
    });
    strictEqual(answered, requests);
    return server.residentBytes();
  };
  const [early, late] = [await after(100_000), await after(900_000)];
  await server.stop();
  const row = { measure: 'Memory after a million requests', ours: mebibytes(late) };
  yield { ...row, against: `after 100,000: ${mebibytes(early)}`, ratio: late / early, atMost: 1.05 };
  yield { ...row, against: mebibytes(LIMIT), ratio: late / LIMIT, atMost: 1 };
}
