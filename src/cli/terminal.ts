// What a terminal gets and a log does not: colour and progress.
import type Picocolors from 'picocolors';
import { lazyRequire } from '../documents/lazy-require.js';
import type { Io, Output } from './io.js';

export type Colours = Record<'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', (text: string) => string>;

const PLAIN: Colours = { bold: String, dim: String, red: String, green: String, yellow: String, cyan: String };

/** Loading it opens Node's stream for stdout, which a pipe is otherwise spared. */
const picocolors = lazyRequire<typeof Picocolors>('picocolors');

export function coloursFor(stream: Output, { FORCE_COLOR, NO_COLOR, TERM }: Io['env']): Colours {
  const onTerminal = stream.isTTY === true && TERM !== 'dumb';
  const wanted = !NO_COLOR && (FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : onTerminal);
  return wanted ? picocolors().createColors(true) : PLAIN;
}

const QUIET_MS = 400;
const REDRAW_MS = 100;
const WIDTH = 30;
const ERASE_LINE = '\r\x1b[K';

/** A bar on stderr that appears only once a run has taken a while, and is gone when the run is done. */
export function progressBar(io: Io, now = (): number => performance.now()): (done: number, total: number) => void {
  let due = now() + QUIET_MS;
  let drawn = false;
  return (done, total) => {
    if (done === total) {
      if (drawn) io.stderr.write(ERASE_LINE);
    } else if (now() >= due && io.stderr.isTTY && io.env.TERM !== 'dumb') {
      due = now() + REDRAW_MS;
      drawn = true;
      io.stderr.write(`${ERASE_LINE}${'█'.repeat((WIDTH * done) / total).padEnd(WIDTH, '░')} ${done}/${total}`);
    }
  };
}
