// Reads a request's bytes, within a limit on one body and on all that are held at once.
import type { IncomingMessage } from 'node:http';
import { stringifyJson } from '../documents/json.js';

const MIB = 2 ** 20;
export const MAX_BODY_BYTES = 32 * MIB;
export const MAX_HELD_BYTES = 64 * MIB;
/** Further room that only ordinary requests may use, so that large ones cannot crowd them out. */
export const RESERVED_BYTES = 16 * MIB;
const ORDINARY_BYTES = MIB / 4;

export interface Refusal {
  status: number;
  message: string;
}

const TOO_LARGE: Refusal = { status: 413, message: `the request body is larger than ${MAX_BODY_BYTES / MIB} MiB` };
const TOO_BUSY: Refusal = {
  status: 429,
  message: `the server already holds ${MAX_HELD_BYTES / MIB} MiB of requests; try again`,
};

export class BodyReader {
  /** Bytes that have arrived, not bytes that were announced: a client that sends nothing holds nothing. */
  heldBytes = 0;

  /** Calls `done` once, unless the connection drops. A body that it is given must be released. */
  read(request: IncomingMessage & { body?: unknown }, done: (result: Buffer | Refusal) => void): void {
    if (request.readableEnded) return done(this.#hold(parsedBody(request.body)));
    if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return done(TOO_LARGE);

    let chunks: Buffer[] | undefined = [];
    let size = 0;
    const drop = (): void => {
      if (chunks) this.heldBytes -= size;
      chunks = undefined;
    };
    request.on('data', (chunk: Buffer) => {
      if (!chunks) return;
      size += chunk.length;
      this.heldBytes += chunk.length;
      chunks.push(chunk);
      // A chunk costs a hundred bytes of its own, which a client that sends one byte at a time would not be charged.
      if (chunks.length > 1024 + size / 512) chunks = [Buffer.concat(chunks, size)];
      const refusal = this.#refusal(size);
      if (!refusal) return;
      drop();
      done(refusal);
    });
    request.on('end', () => {
      if (!chunks) return;
      const body = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks, size);
      chunks = undefined;
      done(body);
    });
    request.on('close', drop);
  }

  release(body: Buffer): void {
    this.heldBytes -= body.length;
  }

  #hold(body: Buffer): Buffer | Refusal {
    this.heldBytes += body.length;
    const refusal = this.#refusal(body.length);
    if (refusal) this.release(body);
    return refusal ?? body;
  }

  #refusal(size: number): Refusal | undefined {
    if (size > MAX_BODY_BYTES) return TOO_LARGE;
    return this.heldBytes > MAX_HELD_BYTES + (size > ORDINARY_BYTES ? 0 : RESERVED_BYTES) ? TOO_BUSY : undefined;
  }
}

/** What a body parser in the host's app has left of the bytes. */
function parsedBody(body: unknown): Buffer {
  if (Buffer.isBuffer(body)) return body;
  return Buffer.from(typeof body === 'string' ? body : body === undefined ? '' : stringifyJson(body));
}
