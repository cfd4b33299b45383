import { spawnSync } from 'node:child_process';

// Extra certificates slow every start of Node alike, which would flatter the ratio to `node -e 0`.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** Exit code 1 is a verdict. Anything higher means that the work was not done. */
export function run(program, ...args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, { maxBuffer: 2 ** 30, env });
  if (status !== 0 && status !== 1) throw new Error(`${program} ${args.join(' ')} failed: ${stderr}`);
  return { seconds: (performance.now() - start) / 1000, stdout, stderr };
}
