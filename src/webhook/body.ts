// Reads a request's bytes, within a limit on one body and on all that are held at once.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { stringifyJson } from '../documents/json.js';
import { SMALL_REPLY } from './reply.js';

const MIB = 2 ** 20;
const MAX_BODY_BYTES = 32 * MIB;
const MAX_HELD_BYTES = 40 * MIB;
/** Further room that only ordinary requests may use, so that large ones cannot crowd them out. */
const RESERVED_BYTES = 8 * MIB;
export const ORDINARY_BYTES = MIB / 4;
const EMPTY = Buffer.alloc(0);

export interface Refusal {
  status: number;
  message: string;
}

const TOO_LARGE: Refusal = { status: 413, message: `the request body is larger than ${MAX_BODY_BYTES / MIB} MiB` };
const TOO_BUSY: Refusal = {
  status: 429,
  message: `the server already holds ${MAX_HELD_BYTES / MIB} MiB of requests; try again`,
};
const ENCODED: Refusal = { status: 415, message: 'the request body must not be compressed' };

export class BodyReader {
  /** Bytes that have arrived, not bytes that were announced: a client that sends nothing holds nothing. */
  heldBytes = 0;

  /** Calls `done` once, unless the connection drops. A body that it is given must be released. */
  read(request: IncomingMessage & { body?: unknown }, done: (result: Buffer | Refusal) => void): void {
    if (request.readableEnded) return done(this.#hold(parsedBody(request.body)));
    const announced = Number(request.headers['content-length'] ?? MAX_BODY_BYTES);
    if (announced > MAX_BODY_BYTES) return done(TOO_LARGE);
    if ((request.headers['content-encoding'] ?? 'identity') !== 'identity') return done(ENCODED);

    // One buffer, not a list of chunks: those cost a hundred bytes each, and the allocator keeps what they took.
    let buffer: Buffer | undefined = EMPTY;
    let size = 0;
    const drop = (): void => {
      if (buffer) this.heldBytes -= size;
      buffer = undefined;
    };
    request.on('data', (chunk: Buffer) => {
      if (!buffer) return;
      const offset = size;
      size += chunk.length;
      this.heldBytes += chunk.length;
      const refusal = this.#refusal(size);
      if (refusal) {
        drop();
        done(refusal);
      } else if (offset === 0) buffer = chunk;
      else {
        if (size > buffer.length) buffer = enlarged(buffer.subarray(0, offset), Math.min(size * 4, announced));
        chunk.copy(buffer, offset);
      }
    });
    request.on('end', () => {
      if (!buffer) return;
      const body = size === buffer.length ? buffer : buffer.subarray(0, size);
      buffer = undefined;
      done(body);
    });
    request.on('close', drop);
  }

  release(body: Buffer): void {
    this.heldBytes -= body.length;
  }

  /** A reply waits in memory until its client has read it, and may be as large as the request. */
  holdReply(response: ServerResponse, reply: string): void {
    if (reply.length <= SMALL_REPLY || response.destroyed) return;
    const size = Buffer.byteLength(reply);
    this.heldBytes += size;
    response.once('close', () => (this.heldBytes -= size));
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

/** Pages that have not been written take no memory. */
function enlarged(content: Buffer, capacity: number): Buffer {
  const buffer = Buffer.allocUnsafeSlow(capacity);
  content.copy(buffer);
  return buffer;
}

/** What a body parser in the host's app has left of the bytes. */
function parsedBody(body: unknown): Buffer {
  if (Buffer.isBuffer(body)) return body;
  return Buffer.from(typeof body === 'string' ? body : body === undefined ? '' : stringifyJson(body));
}
