// Runs the programs that its parent sends it, in a folder. When the parent disconnects, or dies in any way, it kills
// them and removes the folder: that is why a crashed test leaves nothing behind.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const folder = process.argv[2];
const running = new Set();

process.on('message', ({ name, program, args }) => {
  const log = openSync(join(folder, `${name}.log`), 'w');
  // Less garbage collection, for a quicker start.
  const child = spawn(program, args, {
    cwd: folder,
    stdio: ['ignore', log, log],
    env: { ...process.env, GOGC: '300' },
  });
  running.add(child);
  const ended = (cause) => {
    running.delete(child);
    if (process.connected) process.send({ name, cause: String(cause) }, () => {});
  };
  child.on('error', ended).on('exit', (code, signal) => ended(signal ?? `exit code ${code}`));
});

async function stop() {
  // Nothing here is worth a graceful shutdown, which takes seconds.
  await Promise.all([...running].map((child) => child.kill('SIGKILL') && once(child, 'exit')));
  rmSync(folder, { recursive: true, force: true });
  process.exit();
}

for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, stop);
if (!process.connected) await stop();
