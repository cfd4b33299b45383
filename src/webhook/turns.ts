// Says when each request is decided. Nearly always that is at once; under strain this bounds the memory that decisions
// take together, lets probes be answered between slow ones, and keeps one author from crowding out the rest.
import { reclaim } from '../engine/garbage.js';
import { ORDINARY_BYTES } from './body.js';

/** Being decided, a body takes many times its size. Ordinary and large ones each get this much; a larger goes alone. */
const DECIDING_BYTES = 2 * 2 ** 20;
/** Once a pass of the event loop has taken this long, it starts no further decision. */
const SLICE_MS = 100;
/** Then it rests, since accepting a connection, a handshake and reading a request each take a pass of their own. */
const LONGEST_REST_MS = 100;

interface Lane {
  bytes: number;
}

interface Waiter {
  body: Buffer;
  admit(): void;
}

/**
 * Reading all that has arrived, then deciding it all, then replying to it all keeps the processor's caches warm. Each
 * request waits by itself, so that one decision is over, and its time known, before the next asks for its turn.
 */
export function nextRound(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

export class Turns {
  readonly #ordinary: Lane = { bytes: 0 };
  readonly #large: Lane = { bytes: 0 };
  /** By author, in the order in which they will be served. */
  readonly #queues = new Map<string, Set<Waiter>>();
  #passBegan: number | undefined;

  /** A request that is read after a slow pass may have waited through it, unseen. Or not, so it keeps half its time. */
  deadlineOf(now: number, timeLimit: number): number {
    return Math.max((this.#passBegan ?? now) + timeLimit, now + timeLimit / 2);
  }

  /** Whether the turn has come before the deadline. If so, `leave` must follow. */
  take(body: Buffer, deadline: number): true | Promise<boolean> {
    if (this.#queues.size === 0 && this.#fits(body) && this.#enter(body)) return true;
    const key = `${body.length > ORDINARY_BYTES} ${authorOf(body)}`;
    const queue = this.#queues.get(key) ?? new Set();
    this.#queues.set(key, queue);
    setImmediate(this.#admitNext);
    return new Promise((resolve) => {
      const end = (isAdmitted: boolean): void => {
        clearTimeout(timer);
        queue.delete(waiter);
        if (queue.size === 0) this.#queues.delete(key);
        setImmediate(this.#admitNext);
        resolve(isAdmitted);
      };
      const waiter = { body, admit: () => end(true) };
      const timer = setTimeout(end, Math.max(0, deadline - performance.now()), false);
      queue.add(waiter);
    });
  }

  leave(body: Buffer): void {
    this.#laneOf(body).bytes -= body.length;
    if (body.length > ORDINARY_BYTES) setImmediate(reclaim);
    if (this.#queues.size > 0) setImmediate(this.#admitNext);
  }

  readonly #admitNext = (): void => {
    // Smaller bodies do not overtake one that waits for room, or it might never get any.
    const full = new Set<Lane>();
    for (const [key, queue] of this.#queues) {
      const [waiter] = queue;
      if (!waiter || full.has(this.#laneOf(waiter.body))) continue;
      if (!this.#fits(waiter.body)) {
        full.add(this.#laneOf(waiter.body));
        continue;
      }
      if (!this.#enter(waiter.body)) return;
      this.#queues.delete(key);
      this.#queues.set(key, queue);
      return waiter.admit();
    }
  };

  #laneOf(body: Buffer): Lane {
    return body.length > ORDINARY_BYTES ? this.#large : this.#ordinary;
  }

  #fits(body: Buffer): boolean {
    const { bytes } = this.#laneOf(body);
    return bytes === 0 || bytes + body.length <= DECIDING_BYTES;
  }

  /** False when this pass has had its time. */
  #enter(body: Buffer): boolean {
    const now = performance.now();
    if (this.#passBegan === undefined) {
      this.#passBegan = now;
      setImmediate(this.#endPass, now);
    }
    if (now - this.#passBegan > SLICE_MS) return false;
    this.#laneOf(body).bytes += body.length;
    return true;
  }

  readonly #endPass = (began: number): void => {
    const took = performance.now() - began;
    if (took <= SLICE_MS) return this.#resume();
    reclaim();
    setTimeout(this.#resume, Math.min(took / 10, LONGEST_REST_MS));
  };

  readonly #resume = (): void => {
    this.#passBegan = undefined;
    if (this.#queues.size > 0) setImmediate(this.#admitNext);
  };
}

/** An API server writes both before the objects. The namespace tells apart the tenants for whom a controller acts. */
function authorOf(body: Buffer): string {
  const head = body.toString('latin1', 0, 4096);
  return [/"namespace": ?"([^"]*)/, /"username": ?"([^"]*)/].map((field) => field.exec(head)?.[1]).join(' ');
}
