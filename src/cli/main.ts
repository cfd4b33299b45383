// The `policy` command's process. The commands themselves are listed in program.ts.
import { EXIT, type ExitCode } from './command.js';
import type { Io } from './io.js';
import { describeFailure, runCommand } from './program.js';
import { flushStreams, outputLost, outputTo, streamTo } from './standard-output.js';

const io: Io = {
  get stdout() {
    return outputTo(1);
  },
  get stderr() {
    return outputTo(2);
  },
  openLog: () => streamTo(1),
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
  await flushStreams();
  process.exit(outputLost() ? EXIT.error : code);
}

process.on('uncaughtException', (error) => {
  io.stderr.write(`${describeFailure(error)}\n`);
  void exit(EXIT.error);
});
// Should the command never finish, that is not a success.
process.exitCode = EXIT.error;
void runCommand(process.argv.slice(2), io).then(exit);
