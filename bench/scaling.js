// Time and memory at 10 and 100 times the usual input. A ratio of 1 is in step with the input, and less is better.
import { ok } from 'node:assert';
import { loadEngine } from '#src/index.js';
import { imagePolicy } from './engine.js';
import { run } from './support/process.js';
import { mebibytes, microseconds, microsecondsOf } from './support/timing.js';
import { CHECKS, POLICY, allowedReview, podFolder, policyFile, reviewWith, scratchFile } from './support/workload.js';

const SCALES = [1, 10, 100];

/** V8 optimises a Wasm function after a number of calls, which a large input takes longer to reach. */
const WARM_UP_CALLS = 5000;

async function inEngine(workAt) {
  const works = [];
  for (const scale of SCALES) works.push(await workAt(scale));
  const calls = works.map(
    ({ engine, review }) =>
      () =>
        engine.validate(review),
  );
  for (const call of calls) for (let n = 0; n < WARM_UP_CALLS; n++) ok((await call()).response.allowed);
  const times = await microsecondsOf(calls);
  return works.map(({ engine }, step) => ({ time: times[step], memory: engine.memoryBytes }));
}

async function largerPod(scale) {
  const review = reviewWith(({ object: { metadata, spec } }) => {
    const repeated = (list) => Array.from({ length: scale }, () => list).flat();
    metadata.managedFields = repeated(metadata.managedFields);
    spec.containers = repeated(spec.containers);
    spec.volumes = repeated(spec.volumes);
  });
  return { engine: await loadEngine({ policies: [CHECKS] }), review };
}

async function morePolicies(scale) {
  const specs = Array.from({ length: 10 * scale }, (_, n) => imagePolicy(n));
  return { engine: await loadEngine({ policies: [policyFile('scaled.yaml', specs)] }), review: allowedReview };
}

function moreFiles(scale) {
  const peak = scratchFile(
    'peak.cjs',
    `process.on('exit', () => require('fs').writeSync(2, String(process.resourceUsage().maxRSS)))`,
  );
  const { seconds, stderr } = run(
    process.execPath,
    '-r',
    peak,
    POLICY,
    'test',
    '-p',
    CHECKS,
    podFolder(450 * scale).folder,
  );
  return { time: seconds, memory: Number(stderr) * 1024 };
}

export default async function* measure() {
  const kinds = [
    ['A pod of 2 containers', () => inEngine(largerPod), microseconds],
    ['10 matching policies', () => inEngine(morePolicies), microseconds],
    ['A folder of 450 files', () => SCALES.map(moreFiles), (seconds) => `${seconds.toFixed(2)} s`],
  ];
  for (const [name, measureScales, formatTime] of kinds) {
    const results = await measureScales();
    const format = ({ time, memory }) => `${formatTime(time)}, ${mebibytes(memory)}`;
    for (const step of [1, 2]) {
      const [now, before] = [results[step], results[step - 1]];
      const ratio = Math.max(now.time / before.time, now.memory / before.memory) / 10;
      yield {
        measure: `${name}, × ${SCALES[step]}`,
        ours: format(now),
        against: `× ${SCALES[step - 1]}: ${format(before)}`,
        ratio,
      };
    }
  }
}
