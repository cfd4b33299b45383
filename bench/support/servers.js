// Servers on loopback, each held to one core while the load comes from another.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { eventually, freePort } from '../../test/e2e/support/control-plane.js';
import { programPath } from '../../test/e2e/support/programs.js';
import { POLICY, REGO, scratchFile } from './workload.js';

/** The cores that this process may use, where `taskset` can say and can pin. */
const cores = (spawnSync('taskset', ['-cp', String(process.pid)], { encoding: 'utf8' }).stdout ?? '')
  .replace(/.*: /, '')
  .split(/[,-]/)
  .map((core) => core.trim());

const pinSelf = (list) => spawnSync('taskset', ['-acp', list, String(process.pid)]);
let running = 0;

async function start(commandFor) {
  const port = await freePort();
  const pinned = cores.length > 1;
  if (!pinned) console.error('warning: without taskset and two cores, the servers are not held to one core');
  const [program, ...args] = [...(pinned ? ['taskset', '-c', cores[0]] : []), ...commandFor(port)];
  const child = spawn(program, args, {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: { ...process.env, GOMAXPROCS: '1' },
  });
  const kill = () => child.kill();
  process.on('exit', kill);
  if (pinned && running++ === 0) pinSelf(cores[1]);
  await eventually(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    return socket.destroy();
  });
  return {
    port,
    residentBytes: () => Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)])) * 1024,
    async stop() {
      process.off('exit', kill);
      kill();
      await once(child, 'exit');
      if (pinned && --running === 0) pinSelf(`${cores[0]}-${cores.at(-1)}`);
    },
  };
}

/** `--context` keeps the server away from any cluster. */
export async function startTollgate({ policies, context, tls = ['--plain-http'] }) {
  const facts = context ?? scratchFile('context.yaml', 'apiVersion: v1\nkind: Namespace\nmetadata: { name: demo }\n');
  const sources = [...policies.flatMap((path) => ['-p', path]), '--context', facts];
  return start((port) => [process.execPath, POLICY, 'serve', ...sources, '--host=127.0.0.1', `--port=${port}`, ...tls]);
}

export function startOpa() {
  const quiet = ['--skip-version-check', '--log-level=error'];
  const decision = '--set=default_decision=workload/admission';
  return start((port) => [programPath('opa'), 'run', '--server', `--addr=127.0.0.1:${port}`, ...quiet, decision, REGO]);
}
