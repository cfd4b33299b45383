// What one request may take. The limits that are compiled into a module are in compiler/layout.ts.

/** An API server has been seen to send 28 MB. */
export const LARGEST_REVIEW_BYTES = 32 * 1024 * 1024;
/** Beyond a module's constants: room for the largest review and the nodes of two 3 MiB objects. */
export const LARGEST_MEMORY_BYTES = 128 * 1024 * 1024;
/** To mutate, and for Rego, the host parses the review and makes several copies. This bounds what one takes. */
export const LARGEST_PARSED_BYTES = 33 * 1024 * 1024;
/** What each value counts towards that, beside its text. */
export const PARSED_VALUE_BYTES = 80;
/** The API server's default for a webhook. */
export const DEFAULT_TIME_MS = 10_000;
/** What a request still gets after it has waited until its deadline, to say which fact was late. */
export const GRACE_MS = 100;
/** How often facts may lead to more facts. */
export const MOST_FACT_ROUNDS = 16;
export const MOST_QUESTIONS = 1000;
export const MOST_MUTATION_PASSES = 3;
