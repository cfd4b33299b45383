// The `policy` command's process. The commands themselves are listed in program.ts.
import { EXIT, type ExitCode } from './command.js';
import type { Io, Output } from './io.js';
import { describeFailure, runCommand } from './program.js';

const opened = new Set<Output>();
let outputLost = false;

/** A reader that has seen enough, such as `head`, changes no verdict. A full disk does. */
function guarded(stream: Output): Output {
  if (opened.has(stream)) return stream;
  opened.add(stream);
  return stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || error.code === 'ERR_STREAM_DESTROYED' || outputLost) return;
    outputLost = true;
    io.stderr.write(`error: cannot write the output: ${error.message}\n`);
  });
}

// Node opens a standard stream when it is first read, which takes milliseconds.
const io: Io = {
  get stdout() {
    return guarded(process.stdout);
  },
  get stderr() {
    return guarded(process.stderr);
  },
  env: process.env,
  stopSignal() {
    const stop = new AbortController();
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
    return stop.signal;
  },
  // Optimising takes as much CPU as such a run itself, mostly for inlining. The flag is not set at the start, since V8
  // would then refuse every code cache, Node's own among them.
  tuneForBatch: () =>
    process.getBuiltinModule('node:v8').setFlagsFromString('--max-inlined-bytecode-size-cumulative=100'),
};

async function exit(code: ExitCode): Promise<never> {
  for (const stream of opened) await new Promise((flushed) => stream.write('', () => setImmediate(flushed)));
  process.exit(outputLost ? EXIT.error : code);
}

process.on('uncaughtException', (error) => {
  io.stderr.write(`${describeFailure(error)}\n`);
  void exit(EXIT.error);
});
// Should the command never finish, that is not a success.
process.exitCode = EXIT.error;
void runCommand(process.argv.slice(2), io).then(exit);
