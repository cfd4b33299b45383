// A Router on a bare Node server: an express() app would take two thirds of the throughput.
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SecureContextOptions } from 'node:tls';
import type { Request, Response, Router } from 'express';
import { InputError } from '../documents/diagnostic.js';
import { sendText } from './reply.js';

export interface ListenerOptions {
  /** Undefined means every interface. */
  host?: string;
  port: number;
  tls?: { requestCert: boolean };
  /** How long a client may take over its headers, and over its whole request. */
  timeouts?: { headersTimeout: number; requestTimeout: number };
}

const MAX_CONNECTIONS = 2048;
const TIMEOUTS = { headersTimeout: 10_000, requestTimeout: 30_000 };
/** Longer than the API server's 90 seconds, so that it never sends on a connection that we are closing. */
const KEEP_ALIVE_MS = 120_000;

export class Listener {
  readonly #server: http.Server | https.Server;
  readonly #options: ListenerOptions;
  readonly #timeouts: typeof TIMEOUTS;
  #draining = false;
  #underWay = 0;

  constructor(router: Router, options: ListenerOptions) {
    this.#options = options;
    this.#timeouts = options.timeouts ?? TIMEOUTS;
    const answered = (): void => void this.#underWay--;
    const handle: http.RequestListener = (request, response) => {
      this.#underWay++;
      response.on('close', answered);
      if (this.#draining) response.setHeader('Connection', 'close');
      router(request as Request, response as Response, (error?: unknown) => {
        if (response.headersSent) response.destroy();
        else sendText(request, response, error ? 500 : 404, error ? 'internal error' : 'no such route');
      });
    };
    const { headersTimeout } = this.#timeouts;
    const limits = {
      ...this.#timeouts,
      keepAliveTimeout: KEEP_ALIVE_MS,
      connectionsCheckingInterval: headersTimeout / 10,
    };
    // Probes and scrapers have no certificate, so the routes that need one check it themselves.
    const tls = { ...options.tls, rejectUnauthorized: false, handshakeTimeout: headersTimeout };
    this.#server = options.tls ? https.createServer({ ...limits, ...tls }, handle) : http.createServer(limits, handle);
    this.#server.maxConnections = MAX_CONNECTIONS;
  }

  /** Gives the port. `onError` hears of later trouble, such as running out of file descriptors. */
  async listen(onError: (error: Error) => void): Promise<number> {
    const { host, port } = this.#options;
    try {
      await once(this.#server.listen({ host, port }), 'listening');
    } catch (error) {
      throw new InputError(`cannot listen on ${host ?? ''}:${port}: ${(error as Error).message}`);
    }
    this.#server.on('error', onError);
    return (this.#server.address() as AddressInfo).port;
  }

  /** New connections get it; open ones go on as they are. */
  setCertificate(options: SecureContextOptions): void {
    if (this.#server instanceof https.Server) this.#server.setSecureContext(options);
  }

  /** Goes on serving, but tells each client to take its next request to a new connection. */
  drain(): void {
    this.#draining = true;
  }

  /** Stops listening, and returns when the requests under way have been answered. */
  async close(): Promise<void> {
    this.drain();
    // Node's own wait would include connections that the API server has opened and never used.
    this.#server.close();
    const limit = performance.now() + this.#timeouts.requestTimeout;
    while (this.#underWay > 0 && performance.now() < limit) await sleep(10);
    this.#server.closeAllConnections();
  }
}
