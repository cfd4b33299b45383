// The host reads a review only to mutate it or for Rego. That takes many times the module's memory, hence the limit.
import { isAscii } from 'node:buffer';
import { parseJson, type JsonObject } from '../documents/json.js';
import { MalformedReviewError } from './decision.js';
import { LARGE_BYTES, reclaim } from './garbage.js';
import { LARGEST_PARSED_BYTES, PARSED_VALUE_BYTES } from './limits.js';

const decoder = new TextDecoder();

/** A module has already found the bytes well formed. `purpose` completes "cannot be". */
export function parseReview(bytes: Uint8Array, purpose: string): { request: JsonObject } {
  if (bytes.length * PARSED_VALUE_BYTES > LARGEST_PARSED_BYTES && parsedSizeOf(bytes) > LARGEST_PARSED_BYTES) {
    const limit = `${LARGEST_PARSED_BYTES / 2 ** 20} MiB once parsed, at ${PARSED_VALUE_BYTES} bytes a value`;
    throw new MalformedReviewError(`a review of more than ${limit}, cannot be ${purpose}`);
  }
  const review = parseJson(decoder.decode(bytes)) as { request: JsonObject };
  if (bytes.length > LARGE_BYTES) reclaim();
  return review;
}

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACKET, OPEN_BRACE, U, ZERO] = Buffer.from('"\\,[{u0');

/** In valid JSON, a value is the first of its container or follows a comma. One wide character widens all. */
function parsedSizeOf(json: Uint8Array): number {
  let [values, characters, isWide] = [0, 0, !isAscii(json)];
  for (let offset = 0, inString = false; offset < json.length; offset++, characters++) {
    const byte = json[offset];
    if (byte === QUOTE) inString = !inString;
    else if (!inString) {
      // `]` and `}` come two after their openers.
      const opens = (byte === OPEN_BRACKET || byte === OPEN_BRACE) && json[offset + 1] !== (byte ?? 0) + 2;
      if (opens || byte === COMMA) values++;
    } else if (byte === BACKSLASH && json[++offset] === U) {
      isWide ||= json[offset + 1] !== ZERO || json[offset + 2] !== ZERO;
      offset += 4;
    }
  }
  return characters * (isWide ? 2 : 1) + values * PARSED_VALUE_BYTES;
}
