// What one request has asked of the outside. Each question is asked once, so all evaluations see the same facts.
import { messageOf } from '../documents/diagnostic.js';
import { stringifyJson, type Json } from '../documents/json.js';
import type { FactSource, ObjectType, Question } from './facts.js';
import type { HostContext } from './functions/values.js';
import { GRACE_MS, MOST_QUESTIONS } from './limits.js';

/** The one question that the engine answers itself. */
const REPLAY = { type: 'replay' } as const;

export interface Asked {
  question: Question | typeof REPLAY;
  /** Who asked. Known only when tracing. */
  policies: Set<string>;
  answer?: Json;
  error?: string;
  /** Present until there is an answer or an error. It never rejects. */
  pending?: Promise<void>;
}

/** Thrown through a host function, so one object with no stack serves for all. */
const PENDING = new Error('a fact has not arrived');

export const OUT_OF_TIME = 'the request ran out of time';

export class Inquiry implements HostContext {
  private asked: Map<string, Asked> | undefined;
  private clock: Date | undefined;
  private cutOff: number | undefined;
  private graced = false;
  private tooMany = false;
  /** Whether some work was given up for lack of time. */
  timedOut = false;
  /** Whether a fact was asked for that holds Secrets. */
  readsSecrets = false;
  /** Whether an evaluation has gone without an answer that is on its way. */
  waiting = false;
  /** Names the policy that is running, for a trace. */
  asker: (() => string | undefined) | undefined;

  constructor(
    private readonly facts: FactSource,
    readonly deadline: number,
    readonly digestKey: Uint8Array | undefined,
    now: Date | undefined,
    private readonly replay?: () => Promise<Json>,
  ) {
    this.clock = now;
  }

  /** For work that can be given up, which must then fail with `OUT_OF_TIME`. */
  mustStop(): boolean {
    const now = performance.now();
    this.cutOff ??= Math.max(this.deadline, now + GRACE_MS);
    return (this.timedOut ||= now > this.cutOff);
  }

  /** Whether no rule can have failed for want of a fact or of time. */
  get complete(): boolean {
    return !this.timedOut && !this.tooMany && this.questions.every(({ answer }) => answer !== undefined);
  }

  get questions(): Asked[] {
    return [...(this.asked?.values() ?? [])];
  }

  now(): Date {
    return (this.clock ??= new Date());
  }

  mutatedOldObject(): Json {
    return this.ask(REPLAY);
  }

  ask(question: Asked['question']): Json {
    const asked = this.pose(question);
    const policy = this.asker?.();
    if (policy !== undefined) asked.policies.add(policy);
    if (!asked.pending) return answerOf(asked);
    this.waiting = true;
    throw PENDING;
  }

  async askAndWait(question: Question, policy: string): Promise<Json> {
    const asked = this.pose(question);
    asked.policies.add(policy);
    if (asked.pending) await this.settle();
    return answerOf(asked);
  }

  /** Waits for the open questions, and fails those that are still open at the deadline. */
  async settle(): Promise<void> {
    const open = this.questions.filter(({ pending }) => pending);
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise(
      (resolve) => (timer = setTimeout(resolve, Math.min(this.deadline - performance.now(), 2 ** 30))),
    );
    await Promise.race([Promise.all(open.map(({ pending }) => pending)), late]);
    clearTimeout(timer);
    this.grantGrace();
    this.abandon(open, 'got no answer before the deadline');
  }

  abandon(questions: readonly Asked[], why: string): void {
    for (const asked of questions) finish(asked, { error: `${describe(asked.question)} ${why}` });
    this.waiting = false;
  }

  /** Only the first wait that ends late buys more time. */
  private grantGrace(): void {
    if (this.graced) return;
    const now = performance.now();
    this.cutOff = Math.max(this.deadline, now + GRACE_MS);
    this.graced = now > this.deadline;
  }

  private pose(question: Asked['question']): Asked {
    const key = stringifyJson(question);
    this.asked ??= new Map();
    const known = this.asked.get(key);
    if (known) return known;
    this.tooMany = this.asked.size >= MOST_QUESTIONS;
    if (this.tooMany) throw new Error(`one request may ask for at most ${MOST_QUESTIONS} facts`);
    if ('apiVersion' in question) this.readsSecrets ||= ['Secret', 'secrets'].includes(typeOf(question));

    const asked: Asked = { question, policies: new Set() };
    this.asked.set(key, asked);
    try {
      const answer = this.answer(question);
      if (!(answer instanceof Promise)) asked.answer = answer;
      else {
        asked.pending = answer.then(
          (arrived) => finish(asked, { answer: arrived }),
          (error: unknown) => finish(asked, { error: messageOf(error) }),
        );
      }
    } catch (error) {
      asked.error = messageOf(error);
    }
    return asked;
  }

  private answer(question: Asked['question']): Json | Promise<Json> {
    if (question.type !== 'replay') return this.facts.answer(question, this.deadline);
    if (!this.replay) throw new Error('only a rule with `validate` can call mutatedOldObject()');
    return this.replay();
  }
}

function answerOf({ answer, error }: Asked): Json {
  if (answer === undefined) throw new Error(error);
  return answer;
}

/** The first outcome stands: an answer that comes after the deadline changes nothing. */
function finish(asked: Asked, outcome: Pick<Asked, 'answer' | 'error'>): void {
  if (asked.pending) Object.assign(asked, outcome, { pending: undefined });
}

const typeOf = (type: ObjectType): string => ('kind' in type ? type.kind : type.resource);

function describe(question: Asked['question']): string {
  if (question.type === 'replay') return 'mutatedOldObject()';
  if (question.type === 'access') return 'an access review';
  return `the look-up of ${typeOf(question)}`;
}
