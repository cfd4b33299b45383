import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import type { ExitCode } from './command.js';
import type { Io } from './io.js';

/** An editor or a `git checkout` writes several times in a row. */
const SETTLE_MS = 100;
const CLEAR_SCREEN = '\x1b[2J\x1b[H';

/** Runs `run` again whenever one of the paths changes, or a file that it names through its argument, until stopped. */
export async function rerunOnChange(
  paths: string[],
  run: (alsoWatch: (path: string) => void) => Promise<ExitCode>,
  io: Io,
): Promise<ExitCode> {
  const stop = io.stopSignal();
  let changed = false;
  let wake = (): void => undefined;
  stop.addEventListener('abort', () => wake());

  const watchers = new Map<string, { ready: Promise<unknown>; close(): Promise<void> }>();
  const alsoWatch = (path: string): void => {
    const root = resolve(path);
    if (watchers.has(root)) return;
    const ignored = (file: string): boolean => file !== root && ['node_modules', '.git'].includes(basename(file));
    const watcher = watch(root, { ignoreInitial: true, ignored });
    // A report that is written into a watched folder must not start the next run.
    watcher.on('all', (_, file) => {
      changed ||= file === root || /\.(ya?ml|json|rego|wasm|gz)$/i.test(file);
      wake();
    });
    watcher.on('error', (error) => io.stderr.write(`warning: cannot watch ${path}: ${String(error)}\n`));
    watchers.set(root, { ready: once(watcher, 'ready').catch(() => undefined), close: () => watcher.close() });
  };
  const allReady = (): Promise<unknown> => Promise.all([...watchers.values()].map(({ ready }) => ready));

  paths.forEach(alsoWatch);
  await allReady();
  let exitCode: ExitCode;
  do {
    changed = false;
    if (io.stdout.isTTY) io.stdout.write(CLEAR_SCREEN);
    exitCode = await run(alsoWatch);
    await allReady();
    io.stderr.write('Watching for changes. Press Ctrl-C to stop.\n');
    while (!changed && !stop.aborted) await new Promise<void>((resume) => (wake = resume));
    await sleep(SETTLE_MS);
  } while (!stop.aborted);
  await Promise.all([...watchers.values()].map(({ close }) => close()));
  return exitCode;
}
