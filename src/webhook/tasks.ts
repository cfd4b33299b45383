// The server's background work. Each task looks at the world and puts right what it finds, over and over.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Gauge } from 'prom-client';
import { messageOf } from '../documents/diagnostic.js';
import type { Log } from './log.js';

export interface Task {
  /** Runs it again soon, without waiting for its interval. */
  wake(): void;
  /** Why its last run failed. */
  readonly failure: string | undefined;
}

/** Wakes that come in a burst, as from `kubectl apply` on a folder, lead to one run. */
const GATHER_MS = 20;
const AFTER_FAILURE_MS = 1000;

export class Tasks {
  /** Fires when the server begins to drain. The tasks go on until `stop()`. */
  readonly stopping: AbortSignal;
  readonly #stop = new AbortController();
  readonly #log: Log;
  readonly #inSync: Gauge<'task'>;

  constructor(log: Log, inSync: Gauge<'task'>, stopping: AbortSignal) {
    this.stopping = stopping;
    this.#log = log;
    this.#inSync = inSync;
  }

  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** Runs never overlap. A failure is logged when it begins and when it ends, not each time. */
  start(name: string, intervalMs: number, work: () => void | Promise<void>): Task {
    let wake = (): void => {};
    const task = { wake: () => wake(), failure: undefined as string | undefined };
    const attempt = async (): Promise<string | undefined> => {
      try {
        await work();
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    };
    const repeat = async (): Promise<void> => {
      for (;;) {
        await sleep(GATHER_MS, undefined, { ref: false });
        if (this.signal.aborted) return;
        const woken = new Promise<void>((resolve) => (wake = resolve));
        const failure = await attempt();
        if (this.signal.aborted) return;
        if (failure && failure !== task.failure) this.#log.error({ task: name, error: failure }, 'task failed');
        if (!failure && task.failure) this.#log.info({ task: name }, 'task recovered');
        task.failure = failure;
        this.#inSync.set({ task: name }, failure ? 0 : 1);
        const timer = setTimeout(wake, failure ? AFTER_FAILURE_MS : intervalMs).unref();
        await woken;
        clearTimeout(timer);
      }
    };
    void repeat();
    return task;
  }

  stop(): void {
    this.#stop.abort();
  }
}
