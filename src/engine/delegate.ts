import type { Json } from '../documents/json.js';
import type { Question } from './facts.js';

export interface DelegateCall {
  /** Already parsed once, and found well-formed. */
  review: Uint8Array;
  settings: Json;
  ask(question: Question): Promise<Json>;
  deadline: number;
  now: Date;
  authorless: boolean;
}

/** Runs a module that another compiler made. A throw is an error of the rule, which fails closed. */
export interface Delegate {
  judge(call: DelegateCall): Promise<{ message: string; warning?: boolean }[]>;
}

/** The rule needs the author of an authorless request, and is reported as skipped. */
export class NoAuthorError extends Error {
  override readonly name = 'NoAuthorError';
}

export async function loadDelegate(module: Uint8Array): Promise<Delegate> {
  return (await import('./rego/delegate.js')).loadDelegate(module);
}
