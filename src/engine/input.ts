// A review as a module takes it.
import { MalformedReviewError } from './decision.js';
import { LARGEST_REVIEW_BYTES } from './limits.js';

/** The body of a request: an AdmissionReview, as JSON. */
export type ReviewBytes = Uint8Array | ArrayBuffer | string;

export function inputOf(review: ReviewBytes): ArrayBuffer {
  const bytes = typeof review === 'string' ? Buffer.from(review) : review;
  if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) {
    throw new MalformedReviewError('the review must be given as bytes or text, not parsed');
  }
  if (bytes.byteLength > LARGEST_REVIEW_BYTES) {
    throw new MalformedReviewError(`the body is larger than ${LARGEST_REVIEW_BYTES / 2 ** 20} MiB`);
  }
  return bytes instanceof ArrayBuffer ? bytes : arrayBufferOf(bytes);
}

/** opa-wasm takes bytes as they are only in an ArrayBuffer of their own. */
export function arrayBufferOf(bytes: Uint8Array): ArrayBuffer {
  const { buffer, byteOffset, byteLength } = bytes;
  if (buffer instanceof ArrayBuffer) {
    return byteLength === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + byteLength);
  }
  return new Uint8Array(bytes).buffer;
}
