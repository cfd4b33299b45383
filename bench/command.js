// `policy test` as a whole process. PODS names a folder of manifests to use in place of the generated ones.
import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';
import { programPath } from '../test/e2e/support/programs.js';
import { run } from './support/process.js';
import { inTurns, median } from './support/timing.js';
import { CHECKS, POLICY, REGO, podFolder, root } from './support/workload.js';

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
  const commands = [['-e', '0'], ...[CHECKS, builtIns].map((policies) => [POLICY, 'test', '-p', policies, pods.file])];
  const timer = join(import.meta.dirname, 'support', 'start-times.js');
  const { stdout } = run(process.execPath, timer, JSON.stringify(commands.map((args) => [process.execPath, ...args])));
  const [bare, cold, coldWithBuiltIns] = JSON.parse(stdout);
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
