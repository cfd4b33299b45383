// Bounds the looked-up objects that the requests under way hold. One Deployment can name a thousand large ConfigMaps.
import { stringifyJson, type Json } from '../documents/json.js';
import type { FactSource } from '../engine/facts.js';

const MIB = 2 ** 20;
const ONE_REQUEST_BYTES = 32 * MIB;
const ALL_REQUESTS_BYTES = 48 * MIB;
/** An answer of the usual size is not refused for what other requests hold. */
const USUAL_BYTES = 8 * 1024;

export class FactAllowance {
  readonly #facts: FactSource;
  /** Requests that share a call share its answer, which counts once. */
  readonly #held = new Map<Json, { bytes: number; holders: number }>();
  #bytes = 0;

  constructor(facts: FactSource) {
    this.#facts = facts;
  }

  /** Lends `decide` the facts, and counts those that it fetches until it has finished. */
  async lend<T>(decide: (facts: FactSource) => Promise<T>): Promise<T> {
    const taken: Json[] = [];
    let [bytes, isOver] = [0, false];
    const take = (answer: Json): Json => {
      if (isOver) return answer;
      const held = this.#held.get(answer) ?? { bytes: stringifyJson(answer).length, holders: 0 };
      if (bytes + held.bytes > ONE_REQUEST_BYTES) {
        throw new Error(`one request may look up at most ${ONE_REQUEST_BYTES / MIB} MiB`);
      }
      if (held.holders === 0 && held.bytes > USUAL_BYTES && this.#bytes + held.bytes > ALL_REQUESTS_BYTES) {
        throw new Error(`the requests under way have looked up ${ALL_REQUESTS_BYTES / MIB} MiB; try again`);
      }
      if (held.holders++ === 0) this.#bytes += held.bytes;
      bytes += held.bytes;
      this.#held.set(answer, held);
      taken.push(answer);
      return answer;
    };
    try {
      return await decide({
        answer: (question, deadline) => {
          const answer = this.#facts.answer(question, deadline);
          return answer instanceof Promise ? answer.then(take) : answer;
        },
      });
    } finally {
      isOver = true;
      for (const answer of taken) this.#release(answer);
    }
  }

  #release(answer: Json): void {
    const held = this.#held.get(answer);
    if (!held || --held.holders > 0) return;
    this.#held.delete(answer);
    this.#bytes -= held.bytes;
  }
}
