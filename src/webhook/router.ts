// The Express adapter.
import type { IncomingMessage, ServerResponse } from 'node:http';
import express, { type Router } from 'express';
import { messageOf, printable } from '../documents/diagnostic.js';
import { MalformedReviewError, type Decision } from '../engine/decision.js';
import type { Engine } from '../engine/engine.js';
import { reviewOf } from '../engine/response.js';
import type { Phase } from '../formats/rules.js';
import { AdmissionMetrics, type RequestResult } from './admission-metrics.js';
import { BodyReader } from './body.js';
import { logDecision, type Log } from './log.js';
import { sendBody, sendText } from './reply.js';
import { timeLimitOf } from './time-limit.js';
import { nextRound, Turns } from './turns.js';

/** What stands behind the routes. */
export interface Gate {
  decide(phase: Phase, body: Buffer, deadline: number): Decision | Promise<Decision>;
  /** Why this replica should get no traffic, if so. */
  whyNotReady(): string | undefined;
  /** Why this client may not ask for verdicts, if so. */
  whyForbidden?(request: IncomingMessage): string | undefined;
}

/** Thrown by a gate that has no policies to decide by. */
export class NotReadyError extends Error {
  override readonly name = 'NotReadyError';
}

/** `POST /validate` and `/mutate`, and `GET /healthz`, `/readyz` and `/metrics`, for any Express app. */
export function admissionRouter(engine: Pick<Engine, 'decide'>): Router {
  const gate: Gate = {
    decide: (phase, body, deadline) => engine.decide(phase, body, { deadline }),
    whyNotReady: () => undefined,
  };
  return gateRouter(gate, new AdmissionMetrics());
}

export function gateRouter(gate: Gate, metrics: AdmissionMetrics, log?: Log): Router {
  const bodies = new BodyReader();
  const turns = new Turns();

  const admit = (phase: Phase) => (request: IncomingMessage, response: ServerResponse) => {
    const start = performance.now();
    const deadline = turns.deadlineOf(start, timeLimitOf(request.url ?? ''));
    const fail = (result: RequestResult, status: number, message: string): void => {
      metrics.failed(phase, result);
      if (!response.headersSent) sendText(request, response, status, printable(message));
    };
    const forbidden = gate.whyForbidden?.(request);
    if (forbidden) return fail('refused', 403, forbidden);

    bodies.read(request, async (body) => {
      if ('status' in body) return fail('refused', body.status, body.message);
      await nextRound();
      const turn = turns.take(body, deadline);
      if (turn !== true && !(await turn)) {
        bodies.release(body);
        return fail('refused', 429, 'the server was busy with other requests until the deadline; try again');
      }
      try {
        // Nobody is left to hear the verdict.
        if (response.destroyed) return metrics.failed(phase, 'refused');
        const decision = await gate.decide(phase, body, deadline);
        await nextRound();
        const reply = JSON.stringify(reviewOf(decision));
        bodies.holdReply(response, reply);
        sendBody(response, 'application/json', reply);
        metrics.decided(phase, decision, (performance.now() - start) / 1000);
        if (log) logDecision(log, phase, decision);
      } catch (error) {
        if (error instanceof MalformedReviewError) return fail('malformed', 400, error.message);
        if (error instanceof NotReadyError) return fail('refused', 503, error.message);
        const message = messageOf(error);
        log?.error({ phase, error: message }, 'cannot decide');
        fail('error', 500, `internal error: ${message}`);
      } finally {
        turns.leave(body);
        bodies.release(body);
      }
    });
  };

  const router = express.Router();
  for (const phase of ['validate', 'mutate'] as const) {
    router.route(`/${phase}`).post(admit(phase)).all(postOnly);
  }
  return router.use(statusRouter(gate, metrics));
}

export function statusRouter(gate: Pick<Gate, 'whyNotReady'>, { registry }: AdmissionMetrics): Router {
  return express
    .Router()
    .get('/healthz', (request, response) => sendText(request, response, 200, 'ok'))
    .get('/readyz', (request, response) => {
      const why = gate.whyNotReady();
      sendText(request, response, why === undefined ? 200 : 503, printable(why ?? 'ok'));
    })
    .get('/metrics', async (_request, response) => sendBody(response, registry.contentType, await registry.metrics()));
}

function postOnly(request: IncomingMessage, response: ServerResponse): void {
  response.setHeader('Allow', 'POST');
  sendText(request, response, 405, 'send an AdmissionReview with POST');
}
