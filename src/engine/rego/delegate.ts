// Runs a module that `opa build -t wasm` made, for the rules that delegate to it.
import { valueAt, type Json } from '../../documents/json.js';
import type { Query, RegoSettings } from '../../formats/rego/settings.js';
import { NoAuthorError, type Delegate } from '../delegate.js';
import { reclaim } from '../garbage.js';
import { parseReview } from '../parse-review.js';
import { dataOf, inputOf } from './documents.js';
import { RegoInstance } from './instance.js';
import { runnableModule } from './module.js';
import { messagesOf, waives } from './results.js';
import { withinDeadline } from './time-limit.js';

/** One request's rules share one reading of it. */
const reviews = new WeakMap<Uint8Array, Json>();

/** Throws InputError for bytes that are not such a module, or that need a built-in which is not supplied. */
export function loadDelegate(bytes: Uint8Array): Delegate {
  const module = runnableModule(bytes);
  let idle: RegoInstance | undefined;

  function run(
    { query, waiver, conditional }: RegoSettings,
    input: Json,
    data: Json,
    now: Date,
    deadline: number,
  ): string[] {
    // It is put back only after it has finished: one that trapped or was interrupted is dropped.
    const instance = idle ?? new RegoInstance(module);
    idle = undefined;
    const valueOf = ({ entrypoint, path }: Query): Json | undefined =>
      valueAt(instance.evaluate(entrypoint, input, data, now), path);
    const value = withinDeadline(deadline, () =>
      waiver && waives(valueOf(waiver), waiver.name) ? [] : valueOf(query),
    );
    if (!instance.swollen) idle = instance;
    return conditional && value === undefined ? [] : messagesOf(value, query);
  }

  return {
    async judge(call) {
      const settings = call.settings as RegoSettings;
      if (call.authorless && settings.needsAuthor) throw new NoAuthorError('the Rego reads who made the request');
      const review = reviews.get(call.review) ?? parseReview(call.review, 'judged by Rego');
      reviews.set(call.review, review);
      const ask: typeof call.ask = (question) => call.ask(question);
      const [input, data] = await Promise.all([inputOf(settings, review, ask), dataOf(settings, review, ask)]);
      try {
        return run(settings, input, data, call.now, call.deadline).map((message) => ({ message }));
      } finally {
        if (!idle) reclaim();
      }
    },
  };
}
