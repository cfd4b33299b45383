// Replies, written with Node's own methods: on a bare server a response has none of Express's.
import type { IncomingMessage, ServerResponse } from 'node:http';

/** What the socket's buffer takes at once, and how long a client has to read on when there is more. */
export const SMALL_REPLY = 16 * 1024;
const READ_TIMEOUT_MS = 30_000;

export function sendBody(response: ServerResponse, type: string, body: string): void {
  if (body.length > SMALL_REPLY) response.setTimeout(READ_TIMEOUT_MS);
  response.writeHead(200, { 'Content-Type': type, 'Content-Length': Buffer.byteLength(body) });
  response.end(body);
}

/** The API server shows a plain-text body to the user. */
export function sendText(request: IncomingMessage, response: ServerResponse, status: number, message: string): void {
  const body = `${message}\n`;
  response.writeHead(status, {
    'Content-Type': 'text/plain; charset=utf-8',
    'Content-Length': Buffer.byteLength(body),
    'X-Content-Type-Options': 'nosniff',
    ...(status === 429 && { 'Retry-After': 1 }),
  });
  if (request.complete) return void response.end(body);
  // Closing on a client that is still sending resets the connection, and it would never read the reason.
  response.write(body);
  request.on('end', () => response.end()).resume();
}
