// The request as the mutations have left it so far.
import { isObject, stringifyJson, type JsonObject } from '../../documents/json.js';
import { LARGE_BYTES, reclaim } from '../garbage.js';
import type { Hearing } from '../hearing.js';
import { arrayBufferOf } from '../input.js';
import { isIdle, oldAmong } from '../old-findings.js';
import { parseReview } from '../parse-review.js';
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
    const text = stringifyJson(review);
    if (text.length > LARGE_BYTES) reclaim();
    this.input = arrayBufferOf(Buffer.from(text));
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
    this.review ??= parseReview(new Uint8Array(this.input), 'mutated');
    const value = this.review.request[field];
    return isObject(value) ? value : undefined;
  }
}
