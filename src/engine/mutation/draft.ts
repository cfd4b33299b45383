// The request as the mutations have left it so far.
import { isObject, parseJson, stringifyJson, type JsonObject } from '../../documents/json.js';
import { MalformedReviewError } from '../decision.js';
import type { Hearing } from '../hearing.js';
import { arrayBufferOf } from '../input.js';
import { MOST_VALUES_TO_MUTATE } from '../limits.js';
import { isIdle, oldAmong } from '../old-findings.js';
import type { PolicyModule } from '../policy-module.js';
import type { Report } from '../reports.js';

export class Draft {
  private review: { request: JsonObject } | undefined;
  private changed: JsonObject | undefined;
  private readonly reports = new Map<PolicyModule, Report[]>();
  /** How often the object has changed. */
  version = 0;
  /** The errors that the old object gives too, on an idle UPDATE. */
  readonly oldErrors = new Set<Report>();

  constructor(
    public input: ArrayBuffer,
    private readonly hearing: Hearing,
  ) {}

  /** A deletion has no object. */
  get original(): JsonObject | undefined {
    return this.sent('object');
  }

  get old(): JsonObject | undefined {
    return this.sent('oldObject');
  }

  get object(): JsonObject | undefined {
    return this.changed ?? this.original;
  }

  change(object: JsonObject): void {
    this.changed = object;
    const review = { ...this.review, request: { ...this.review?.request, object } };
    this.input = arrayBufferOf(Buffer.from(stringifyJson(review)));
    this.reports.clear();
    this.version++;
  }

  /** What all of a module's mutating rules say of the object as it now is. */
  async reportsOf(module: PolicyModule): Promise<Report[]> {
    let reports = this.reports.get(module);
    if (reports) return reports;
    this.reports.set(module, (reports = await this.hearing.evaluate(module, this.input)));
    if (reports.some(isIdle)) {
      for (const report of await oldAmong(reports, module, this.input, this.hearing)) this.oldErrors.add(report);
    }
    return reports;
  }

  /** The host parses the request only once a rule wants to change it. */
  private sent(field: 'object' | 'oldObject'): JsonObject | undefined {
    this.review ??= parseReview(Buffer.from(this.input));
    const value = this.review.request[field];
    return isObject(value) ? value : undefined;
  }
}

function parseReview(bytes: Buffer): { request: JsonObject } {
  if (bytes.length > MOST_VALUES_TO_MUTATE && countValues(bytes) > MOST_VALUES_TO_MUTATE) {
    throw new MalformedReviewError(`a review of more than ${MOST_VALUES_TO_MUTATE} values cannot be mutated`);
  }
  return parseJson(bytes.toString()) as { request: JsonObject };
}

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACKET, OPEN_BRACE] = Buffer.from('"\\,[{');

/** In valid JSON, a value is the first of its container or follows a comma. */
function countValues(json: Buffer): number {
  let count = 0;
  for (let offset = 0, inString = false; offset < json.length; offset++) {
    const byte = json[offset];
    if (byte === QUOTE) inString = !inString;
    else if (inString) offset += Number(byte === BACKSLASH);
    else if (byte === COMMA) count++;
    // `]` and `}` come two after their openers.
    else if (byte === OPEN_BRACKET || byte === OPEN_BRACE) count += Number(json[offset + 1] !== (byte ?? 0) + 2);
  }
  return count;
}
