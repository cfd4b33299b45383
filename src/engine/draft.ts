// The request as the mutations have left it so far.
import { isObject, parseJson, stringifyJson, type JsonObject } from '../documents/json.js';
import type { Hearing } from './hearing.js';
import type { PolicyModule, Report } from './policy-module.js';

export class Draft {
  private review: { request: JsonObject } | undefined;
  private changed: JsonObject | undefined;
  private readonly reports = new Map<PolicyModule, Report[]>();
  /** How often the object has changed. */
  version = 0;

  constructor(
    public input: ArrayBuffer,
    private readonly hearing: Hearing,
  ) {}

  /** The host parses the request only once a rule wants to change it. A deletion has no object. */
  get original(): JsonObject | undefined {
    this.review ??= parseJson(Buffer.from(this.input).toString()) as { request: JsonObject };
    const { object } = this.review.request;
    return isObject(object) ? object : undefined;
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
    if (!reports) this.reports.set(module, (reports = await this.hearing.evaluate(module, this.input)));
    return reports;
  }
}

/** opa-wasm takes bytes as they are only in an ArrayBuffer of their own. */
export function arrayBufferOf(bytes: Uint8Array): ArrayBuffer {
  const { buffer, byteOffset, byteLength } = bytes;
  if (buffer instanceof ArrayBuffer) {
    return byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
  }
  return new Uint8Array(bytes).buffer;
}
