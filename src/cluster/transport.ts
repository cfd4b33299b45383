// HTTP to an API server. The generated clients are not used: they round int64, and know no deadline.
import { request as plainRequest, STATUS_CODES, type ClientRequest, type IncomingMessage } from 'node:http';
import { request as tlsRequest, type RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, parseJson, stringAt, stringifyJson, type JsonObject } from '../documents/json.js';
import { ApiError, timedOut } from './api-error.js';

export type Credentials = RequestOptions;

export interface CallOptions {
  body?: unknown;
  headers?: Record<string, string | string[]>;
  /** On the clock of `performance.now()`. The default is 30 seconds away. */
  deadline?: number;
  signal?: AbortSignal;
}

export interface Reply {
  /** Empty for 304 Not Modified. */
  value: JsonObject;
  bytes: number;
  etag?: string;
}

const MAX_REPLY_BYTES = 64 * 2 ** 20;
const DEFAULT_TIMEOUT_MS = 30_000;
const RETRY_DELAYS_MS = [10, 100, 400];
const TRANSIENT = new Set([0, 429, 500, 502, 503, 504]);

export class Transport {
  readonly #server: URL;
  readonly #credentials: () => Promise<Credentials>;

  constructor(server: URL, credentials: () => Promise<Credentials>) {
    this.#server = server;
    this.#credentials = credentials;
  }

  /** A passing failure is tried again while the deadline allows, so the call must be safe to repeat. */
  async call(method: string, path: string, options: CallOptions = {}): Promise<Reply> {
    const deadline = options.deadline ?? performance.now() + DEFAULT_TIMEOUT_MS;
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#exchange(method, path, { ...options, deadline }, readReply);
      } catch (error) {
        const delay = RETRY_DELAYS_MS[attempt];
        if (!(error instanceof ApiError) || !TRANSIENT.has(error.code) || error.reason === 'Timeout') throw error;
        if (delay === undefined || options.signal?.aborted) throw error;
        const wait = Math.max(delay * (1 + Math.random() / 2), error.retryAfterMs);
        if (performance.now() + wait + delay >= deadline) throw error;
        await sleep(wait);
      }
    }
  }

  /** Hands over each JSON line of a watch, until the API server ends it. */
  stream(path: string, options: CallOptions, onEvent: (event: JsonObject) => void): Promise<void> {
    return this.#exchange('GET', path, options, async (response) => {
      if (response.statusCode !== 200) return void (await readReply(response));
      let pending = '';
      for await (const text of response.setEncoding('utf8') as AsyncIterable<string>) {
        const lines = text.split('\n');
        lines[0] = pending + lines[0];
        pending = lines.pop() ?? '';
        if (pending.length > MAX_REPLY_BYTES) throw tooLarge();
        for (const line of lines) if (line) onEvent(objectIn(line) ?? notJson());
      }
    });
  }

  #exchange<T>(method: string, path: string, options: CallOptions, read: (response: IncomingMessage) => Promise<T>) {
    const { deadline = performance.now() + DEFAULT_TIMEOUT_MS, signal } = options;
    const body = options.body === undefined ? undefined : stringifyJson(options.body);
    let request: ClientRequest | undefined;
    let timer: NodeJS.Timeout | undefined;
    let late = false;
    return new Promise<T>((resolve, reject) => {
      const fail = (error: Error): void => {
        request?.destroy();
        reject(error instanceof ApiError ? error : unreachable(error));
      };
      timer = setTimeout(
        () => {
          late = true;
          fail(timedOut());
        },
        Math.max(0, deadline - performance.now()),
      );
      const send = (credentials: Credentials): void => {
        if (late) return;
        const headers = {
          accept: 'application/json',
          'user-agent': 'tollgate',
          ...(body !== undefined && { 'content-type': 'application/json' }),
          ...credentials.headers,
          ...options.headers,
        };
        const fullPath = this.#server.pathname.replace(/\/$/, '') + path;
        const open = this.#server.protocol === 'http:' ? plainRequest : tlsRequest;
        request = open(this.#server, { ...credentials, method, path: fullPath, headers, signal });
        request.on('error', fail).on('response', (response) => read(response).then(resolve, fail));
        // With a string, Node would write the headers as UTF-8 too, and not a byte for each character.
        request.end(body && Buffer.from(body));
      };
      this.#credentials().then(send).catch(fail);
    }).finally(() => clearTimeout(timer));
  }
}

async function readReply(response: IncomingMessage): Promise<Reply> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MAX_REPLY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  const { statusCode: code = 0, headers } = response;
  if (code === 304) return { value: {}, bytes, etag: headers.etag };
  const value = objectIn(Buffer.concat(chunks).toString());
  if (code >= 200 && code < 300) return { value: value ?? notJson(), bytes, etag: headers.etag };
  const detail = stringAt(value, ['message']);
  const message = `the API server answered ${code} ${STATUS_CODES[code] ?? ''}${detail ? `: ${detail.slice(0, 500)}` : ''}`;
  throw new ApiError(message, code, stringAt(value, ['reason']) ?? '', Number(headers['retry-after']) * 1000 || 0);
}

/** The parser's own message is dropped: it quotes the text, which may be a Secret's. */
function objectIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function notJson(): never {
  throw new ApiError('the API server answered with something other than a JSON object', 200, 'Malformed');
}

function tooLarge(): ApiError {
  return new ApiError(`the API server's answer is larger than ${MAX_REPLY_BYTES / 2 ** 20} MiB`, 200, 'TooLarge');
}

function unreachable(error: NodeJS.ErrnoException): ApiError {
  return new ApiError(`cannot reach the API server: ${error.message || error.code}`, 0, 'Unreachable');
}
