/** A call to the API server that did not succeed. The message names the cause and never quotes an object. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  /** The HTTP status, or 0 when there was no answer. */
  readonly code: number;
  /** The `reason` of a Kubernetes Status, such as `NotFound`; `Timeout` or `Unreachable` when there was no answer. */
  readonly reason: string;
  /** How long the API server asked us to wait. */
  readonly retryAfterMs: number;

  constructor(message: string, code: number, reason: string, retryAfterMs = 0) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.retryAfterMs = retryAfterMs;
  }
}

export function hasCode(error: unknown, code: number): boolean {
  return error instanceof ApiError && error.code === code;
}

export function timedOut(): ApiError {
  return new ApiError('the API server did not answer before the deadline (timed out)', 0, 'Timeout');
}
