// One JSON object a line. No line holds a request's objects or a patch's values.
import { pino, type Logger } from 'pino';
import { formatPath } from '../documents/json.js';
import type { Decision } from '../engine/decision.js';
import type { Phase } from '../formats/rules.js';

export type Log = Pick<Logger, 'info' | 'warn' | 'error'>;

/** A reader that has stalled loses lines; it does not get to fill our memory. */
const MAX_UNWRITTEN_BYTES = 4 * 2 ** 20;
const MAX_ENTRIES = 20;
const MAX_TEXT = 500;

export function createLog(output: { write(line: string): unknown; writableLength?: number }, level: string): Log {
  const write = (line: string): void => {
    if ((output.writableLength ?? 0) <= MAX_UNWRITTEN_BYTES) output.write(line);
  };
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters }, { write });
}

export function logDecision(log: Log, phase: Phase, decision: Decision): void {
  const { uid, allowed, request, violations, changes, patch } = decision;
  if (allowed && violations.length === 0 && patch.length === 0) return;
  // A rule's message may quote any field of the object. An object of unknown kind may be a Secret too.
  const isSecret = !request?.kind || (request.kind === 'Secret' && request.group === '');
  const entry = {
    phase,
    uid: cut(uid),
    allowed,
    ...Object.fromEntries(Object.entries(request ?? {}).map(([key, text]) => [key, cut(String(text))])),
    violationCount: violations.length,
    violations: violations.slice(0, MAX_ENTRIES).map(({ policy, rule, action, cause, path, message }) => ({
      policy,
      rule,
      action,
      cause,
      path: cut(formatPath(path)),
      message: isSecret ? undefined : cut(message),
    })),
    changes: changes.slice(0, MAX_ENTRIES).map(({ policy, rule, patch: operations }) => ({
      policy,
      rule,
      paths: operations.slice(0, MAX_ENTRIES).map(({ path }) => cut(path)),
    })),
  };
  if (!allowed) log.warn(entry, 'denied');
  else log.info(entry, patch.length > 0 ? 'mutated' : 'allowed with violations');
}

function cut(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text;
}
