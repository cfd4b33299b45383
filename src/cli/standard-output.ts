// The process's own stdout and stderr. Node's streams for them take milliseconds to load, so a pipe or a file gets
// plain writes, which also leaves nothing to flush at the end.
import { fstatSync, statSync, writeSync } from 'node:fs';
import type { Output } from './io.js';

type Descriptor = 1 | 2;

const streams = new Set<NodeJS.WriteStream>();
let lost = false;

/** Whether some output could not be written. */
export const outputLost = (): boolean => lost;

/** A reader that has seen enough, such as `head`, changes no verdict. A full disk does. */
function noteFailure(error: NodeJS.ErrnoException): void {
  if (error.code === 'EPIPE' || error.code === 'ERR_STREAM_DESTROYED' || lost) return;
  lost = true;
  outputTo(2).write(`error: cannot write the output: ${error.message}\n`);
}

/** For a terminal, and for a server, which must not wait for a slow reader. */
export function streamTo(descriptor: Descriptor): Output {
  const stream = descriptor === 1 ? process.stdout : process.stderr;
  if (!streams.has(stream)) streams.add(stream.on('error', noteFailure));
  return stream;
}

function writeAll(descriptor: Descriptor, text: string): void {
  const bytes = Buffer.from(text);
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') return noteFailure(error as NodeJS.ErrnoException);
      // A pipe that somebody has made non-blocking is full.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

function plainOutput(descriptor: Descriptor): Output {
  return {
    write(text, written) {
      writeAll(descriptor, text);
      written?.();
    },
  };
}

function mayBeTerminal(descriptor: Descriptor): boolean {
  const stats = fstatSync(descriptor);
  return stats.isCharacterDevice() && stats.rdev !== statSync('/dev/null', { throwIfNoEntry: false })?.rdev;
}

const outputs = new Map<Descriptor, Output>();

export function outputTo(descriptor: Descriptor): Output {
  let output = outputs.get(descriptor);
  if (!output) {
    output = mayBeTerminal(descriptor) ? streamTo(descriptor) : plainOutput(descriptor);
    outputs.set(descriptor, output);
  }
  return output;
}

export async function flushStreams(): Promise<void> {
  for (const stream of streams) await new Promise((flushed) => stream.write('', () => setImmediate(flushed)));
}
