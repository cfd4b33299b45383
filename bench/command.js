// `policy test` as a whole process. PODS names a folder of manifests to use in place of the generated ones.
import { deepStrictEqual } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { programPath } from '../test/e2e/support/programs.js';
import { inTurns, median } from './support/timing.js';
import { CHECKS, POLICY, REGO, podFolder, root } from './support/workload.js';

// Extra certificates slow every start of Node alike, which would flatter the ratio to `node -e 0`.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** Exit code 1 is a verdict. Anything higher means that the work was not done. */
export function run(program, ...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { maxBuffer: 2 ** 30, env });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout, stderr };
}

const policyTest = (...args) => run(process.execPath, POLICY, 'test', '-p', CHECKS, ...args);
const conftest = (...args) =>
  run(programPath('conftest'), 'test', '--policy', REGO, '--namespace', 'workload', ...args);
const secondsOf = async (rounds, contenders) =>
  (
    await inTurns(
      rounds,
      contenders.map((contender) => () => contender().seconds),
    )
  ).map(median);

function assertAgreement(folder) {
  const { results } = JSON.parse(policyTest('-o', 'json', folder).stdout);
  const ours = results.flatMap(({ file, violations }) => violations.map(({ message }) => `${file} ${message}`));
  const theirs = JSON.parse(conftest('--output', 'json', folder).stdout).flatMap(({ filename, failures = [] }) =>
    failures.map(({ msg }) => `${filename} ${msg}`),
  );
  deepStrictEqual(ours.sort(), theirs.sort());
  return results.length;
}

export default async function* measure() {
  const pods = podFolder(4500);
  const folder = process.env.PODS ?? pods.folder;
  const count = assertAgreement(folder).toLocaleString('en');
  const [ours, theirs] = await secondsOf(5, [() => policyTest(folder), () => conftest(folder)]);
  const against = `\`conftest test\`: ${theirs.toFixed(2)} s`;
  yield {
    measure: `\`policy test\` on ${count} pod files`,
    ours: `${ours.toFixed(2)} s`,
    against,
    ratio: theirs / ours,
    atLeast: 1.5,
  };

  const builtIns = join(root, 'examples', 'builds', 'policies');
  const [bare, cold, coldWithBuiltIns] = await secondsOf(31, [
    () => run(process.execPath, '-e', '0'),
    () => policyTest(pods.file),
    () => run(process.execPath, POLICY, 'test', '-p', builtIns, pods.file),
  ]);
  const milliseconds = (seconds) => `${Math.round(seconds * 1000)} ms`;
  const row = (time) => ({
    ours: milliseconds(time),
    against: `\`node -e 0\`: ${milliseconds(bare)}`,
    ratio: time / bare,
    atMost: 3,
  });
  yield { measure: '`policy test` on one file, cold', ...row(cold) };
  yield { measure: 'The same, compiling two built-ins', ...row(coldWithBuiltIns) };
}
