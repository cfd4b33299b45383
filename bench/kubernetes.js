// The same policy inside a real API server, as its own metrics time it. There it needs no JSON parsed and no request.
import { strictEqual } from 'node:assert';
import { loadEngine } from '#src/index.js';
import { eventually, startControlPlane } from '../test/e2e/support/control-plane.js';
import { microseconds, microsecondsOf } from './support/timing.js';
import { CHECKS, allowedReview, deniedReview } from './support/workload.js';

const METRIC = 'apiserver_admission_controller_admission_duration_seconds';

async function insideApiServer(plane) {
  const create = async (review) => {
    const { metadata, spec } = JSON.parse(review).request.object;
    const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'web', labels: metadata.labels }, spec };
    return (await plane.request('POST', '/api/v1/namespaces/default/pods?dryRun=All', pod)).status;
  };
  const totalsAfter = async (requests) => {
    for (let n = 0; n < requests; n++) strictEqual(await create(allowedReview), 201);
    const lines = (await plane.kubectl(['get', '--raw', '/metrics'])).split('\n');
    const own = lines.filter((line) =>
      line.includes('name="ValidatingAdmissionPolicy",operation="CREATE",rejected="false"'),
    );
    const read = (total) =>
      Number(
        own
          .find((line) => line.startsWith(`${METRIC}_${total}`))
          .split(' ')
          .at(-1),
      );
    return { seconds: read('sum'), count: read('count') };
  };
  await plane.kubectl(['apply', '-f', CHECKS]);
  await eventually(async () => (await create(deniedReview)) === 422);
  const [warm, end] = [await totalsAfter(200), await totalsAfter(1000)];
  return ((end.seconds - warm.seconds) * 1e6) / (end.count - warm.count);
}

export default async function* measure() {
  const plane = await startControlPlane();
  const theirs = await insideApiServer(plane).finally(() => plane.stop());
  const engine = await loadEngine({ policies: [CHECKS] });
  const [ours] = await microsecondsOf([() => engine.validate(allowedReview)]);
  const against = `the API server's own plugin: ${microseconds(theirs)}`;
  yield {
    measure: 'The checks as a ValidatingAdmissionPolicy',
    ours: microseconds(ours),
    against,
    ratio: theirs / ours,
  };
}
